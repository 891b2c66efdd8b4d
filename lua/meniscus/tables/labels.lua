local Sheet = require "meniscus.tables.sheet"
local fail = require "meniscus.fail"
local text = require "meniscus.text"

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
    fail('%s line %d: the header must name the columns "file" and "label", in the first %d rows', sheet.name, line,
      Sheet.TOP_ROWS)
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
  sheet:check_width(first, width)
  local labels = sheet:categories(label_column, first)
  for index, file in ipairs(sheet:texts(file_column, first)) do
    -- Tables that were joined end to end repeat their header.
    if text.key(file) ~= "file" or text.key(labels[index]) ~= "label" then
      rows[#rows + 1] = { file = file, label = labels[index], place = sheet:place(first + index - 1) }
    end
  end
  return rows
end

return read_labels
