local csv = require "meniscus.host.csv"
local fail = require "meniscus.fail"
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

local MOST_MEGABYTES = 1024
local SAMPLE_BYTES = 1 << 20

---A header is looked for this far down, below titles and notes.
Sheet.TOP_ROWS = 50

-- What R, pandas and failed formulas leave where there is no value. The case counts, since "Na" is sodium.
local GAPS = lists.set "NA NaN nan <NA> #N/A #NV #REF! #VALUE! #NAME? #DIV/0! #NUM! #NULL!"

---The delimiter that splits most of the first rows alike, and soonest. Commas come last: they may be decimal marks.
---@param sample string
---@return string
local function find_delimiter(sample)
  local best, most, soonest = ",", 0, 0
  for _, delimiter in ipairs { "\t", ";", "," } do
    local cells, rows_by_width = csv.parse(sample, delimiter), {}
    for row = 1, math.min(#cells, Sheet.TOP_ROWS) do
      local width = #cells:row(row)
      rows_by_width[width] = (rows_by_width[width] or 0) + 1
      if width > 1 and (rows_by_width[width] > most or rows_by_width[width] == most and row < soonest) then
        best, most, soonest = delimiter, rows_by_width[width], row
      end
    end
  end
  return best
end

---@param path string or "-" for standard input
---@return mn.Sheet
function Sheet.read(path)
  local bytes = text_file.read(path, MOST_MEGABYTES, "CSV; a table of features can be .npy instead")
  return Sheet.parse(bytes, text_file.name(path))
end

---@param bytes string
---@param name string for messages
---@return mn.Sheet
function Sheet.parse(bytes, name)
  text_file.check(bytes, name, "CSV UTF-8")
  local delimiter = find_delimiter(bytes:sub(1, SAMPLE_BYTES))
  local cells, line = csv.parse(bytes, delimiter)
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

---The same for classes or groups, where a missing value must not become one of them.
---@param column integer
---@param first integer
---@return string[]
function Sheet:categories(column, first)
  local cells, told = self:texts(column, first), {}
  for index, cell in ipairs(cells) do
    if GAPS[cell] and not told[cell] then
      notify('%s: "%s" stands for a missing value, so it counts as an empty cell', self:place(first + index - 1), cell)
      told[cell] = true
    end
    cells[index] = GAPS[cell] and "" or cell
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
