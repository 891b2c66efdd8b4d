local Sheet = require "meniscus.tables.sheet"
local fail = require "meniscus.fail"

---One line of an import, as the user wrote it.
---@class mn.LabelRow
---@field file string
---@field label string
---@field place? string where it was written, for messages

---Without a header, a table of two columns is taken as file and label.
---@param sheet mn.Sheet
---@return integer first_row
---@return integer file_column
---@return integer label_column
---@return integer width
local function find_layout(sheet)
  for row = 1, math.min(#sheet.cells, Sheet.TOP_ROWS) do
    local file, label = sheet:column_of(row, "file"), sheet:column_of(row, "label")
    if file and label then
      return row + 1, file, label, #sheet.cells:row(row)
    end
  end
  local first, line = sheet.cells:row(1)
  if #first ~= 2 or not first[1]:find("[.%d]") then
    fail('%s line %d: the header must name the columns "file" and "label"', sheet.name, line)
  end
  return 1, 1, 2, 2
end

---Reads a table of labels.
---@param path string or "-" for standard input
---@return mn.LabelRow[]
local function read_labels(path)
  local sheet, rows = Sheet.read(path), {}
  if #sheet.cells == 0 then
    fail('%s is empty; it needs the columns "file" and "label"', sheet.name)
  end
  local first, file_column, label_column, width = find_layout(sheet)
  for row = first, #sheet.cells do
    local cells, line = sheet.cells:row(row)
    local place = ("%s line %d"):format(sheet.name, line)
    if #cells > width then
      fail("%s has more cells than the header; quote a name that holds %q", place, sheet.delimiter)
    end
    rows[#rows + 1] = {
      file = Sheet.unescape(cells[file_column] or ""),
      label = Sheet.unescape(cells[label_column] or ""),
      place = place,
    }
  end
  return rows
end

return read_labels
