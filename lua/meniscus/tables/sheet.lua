local csv = require "meniscus.host.csv"
local fail = require "meniscus.fail"
local lfs = require "lfs"
local lists = require "meniscus.lists"
local notify = require "meniscus.notify"
local text = require "meniscus.text"
local text_file = require "meniscus.disk.text_file"

---A CSV file split into cells, whichever way a spreadsheet saved it.
---@class mn.Sheet
---@field name string for messages
---@field cells mn.host.Cells
---@field delimiter string
local Sheet = {}
Sheet.__index = Sheet

local MOST_MEGABYTES, MOST_COLUMNS = 1024, 20000
local SAMPLE_BYTES = 1 << 20

---A header is looked for this far down, below titles and notes.
Sheet.TOP_ROWS = 50

-- What R, pandas and failed formulas leave where there is no value. The case counts, since "Na" is sodium.
local GAPS = lists.set "NA NaN nan <NA> #N/A #NV #REF! #VALUE! #NAME? #DIV/0! #NUM! #NULL!"

---The delimiter that splits most of the first rows alike, and soonest. Commas come last: they may be decimal marks.
---Refuses a table that is too wide.
---@param sample string
---@param name string
---@return string
local function find_delimiter(sample, name)
  local best, most, soonest, widest = ",", 0, 0, {}
  for _, delimiter in ipairs { "\t", ";", "," } do
    local cells, rows_by_width = csv.parse(sample, delimiter, Sheet.TOP_ROWS), {}
    for row = 1, #cells do
      local width = #cells:row(row)
      rows_by_width[width], widest[delimiter] = (rows_by_width[width] or 0) + 1, math.max(width, widest[delimiter] or 0)
      if width > 1 and (rows_by_width[width] > most or rows_by_width[width] == most and row < soonest) then
        best, most, soonest = delimiter, rows_by_width[width], row
      end
    end
  end
  if (widest[best] or 0) > MOST_COLUMNS then
    fail("%s is over the limit of %d columns; each item needs a row, not a column", name, MOST_COLUMNS)
  end
  return best
end

---@param path string or "-" for standard input
---@param most_rows? integer see `parse`
---@return mn.Sheet
function Sheet.read(path, most_rows)
  local large <close> = (lfs.attributes(path, "size") or 0) > SAMPLE_BYTES and io.open(path, "rb")
  if large then -- its width shows without reading it all
    find_delimiter((large:read(SAMPLE_BYTES) or ""):match("^[^\0]*"), path)
  end
  local bytes = text_file.read(path, MOST_MEGABYTES, "CSV; a table of features can be .npy instead")
  return Sheet.parse(bytes, text_file.name(path), most_rows)
end

---@param bytes string
---@param name string for messages
---@param most_rows? integer under the header; parsing stops once there are surely more, for the caller to refuse
---@return mn.Sheet
function Sheet.parse(bytes, name, most_rows)
  text_file.check(bytes, name, "CSV UTF-8")
  local delimiter = find_delimiter(bytes:sub(1, SAMPLE_BYTES), name)
  local cells, line = csv.parse(bytes, delimiter, most_rows and most_rows + Sheet.TOP_ROWS + 1)
  if line then
    fail('%s line %d: a quote is out of place; write a cell that holds one as "a ""b"" c"', name, line)
  end
  return setmetatable({ name = name, cells = cells, delimiter = delimiter }, Sheet)
end

---Takes off the apostrophe that keeps a spreadsheet from running a cell as a formula.
---@param cell string
---@return string
function Sheet.unescape(cell)
  return (cell:gsub("^'('*[=+@\t\r-])", "%1"))
end

---Whether a cell is a program's word for a missing value.
---@param cell string
---@return boolean
function Sheet.is_gap(cell)
  return GAPS[cell] or false
end

---@param row integer
---@return string place for messages
function Sheet:place(row)
  return ("%s line %d"):format(self.name, select(2, self.cells:row(row)))
end

---The cells of a column from one row down, as they were meant.
---@param column integer
---@param first integer
---@return string[]
function Sheet:texts(column, first)
  local cells = first <= #self.cells and self.cells:column(column, first) or {}
  for index, cell in ipairs(cells) do
    cells[index] = cell:find("^'") and Sheet.unescape(cell) or cell
  end
  return cells
end

---@param cells string[]
---@return boolean
local function holds_only_numbers(cells)
  local any = false
  for _, cell in ipairs(cells) do
    if cell ~= "" and not GAPS[cell] then
      if not tonumber(cell) and cell:find("[%a\128-\255]") then
        return false
      end
      any = any or cell:find("%d") ~= nil
    end
  end
  return any
end

---The same for classes, groups or other names, where a missing value must not become one, nor a name go missing.
---Quotes make a name of a word such as NA. A bare NA is missing where text is quoted, as R does, or among numbers.
---@param column integer
---@param first integer
---@return string[]
function Sheet:categories(column, first)
  local cells, told = self:texts(column, first), {}
  for index, cell in ipairs(cells) do
    local row = first + index - 1
    if GAPS[cell] and not (cell:find("^%a") and self.cells:is_quoted(row, column)) then
      if not told[cell] then
        if cell == "NA" and not self.cells:is_quoted(math.max(first - 1, 1), column) and not holds_only_numbers(cells)
        then
          fail('%s, column %d: NA may be a name or a missing value. Write a name as "NA", with the quotes, or as Na; '
            .. 'leave a missing value empty (in R, save with na = "")', self:place(row), column)
        end
        notify('%s: "%s" stands for a missing value, so it counts as an empty cell', self:place(row), cell)
      end
      cells[index], told[cell] = "", true
    end
  end
  return cells
end

---Refuses a row whose cells have shifted, because one of them holds the delimiter.
---@param first integer
---@param width integer
function Sheet:check_width(first, width)
  for row = first, #self.cells do
    if #self.cells:row(row) > width then
      fail("%s has more cells than the header; quote a cell that holds %q", self:place(row), self.delimiter)
    end
  end
end

---The column under a heading, whatever its letter case.
---@param row integer
---@param heading string
---@return integer?
function Sheet:column_of(row, heading)
  local found
  local cells, line = self.cells:row(row)
  for column, cell in ipairs(cells) do
    if text.key(cell) == heading then
      found = found and fail('%s line %d: there are two columns "%s"', self.name, line, heading) or column
    end
  end
  return found
end

return Sheet
