local csv = require "meniscus.host.csv"
local fail = require "meniscus.fail"
local text = require "meniscus.text"

---A CSV file split into cells, whichever way a spreadsheet saved it.
---@class mn.Sheet
---@field name string for messages
---@field cells mn.host.Cells
---@field delimiter string
local Sheet = {}
Sheet.__index = Sheet

local MOST_BYTES = 1 << 30
local SAMPLE_BYTES = 1 << 20

---A header is looked for this far down, below titles and notes.
Sheet.TOP_ROWS = 50

---@param path string
---@param name string
---@return string
local function read_text(path, name)
  local file, problem = io.stdin, nil ---@type file*?, string?
  if path ~= "-" then
    file, problem = io.open(path, "rb")
  end
  if not file then
    return fail("cannot open %s", problem)
  end
  local _ <close> = path ~= "-" and file or nil
  local parts, size = {}, 0
  local start = file:seek()
  if start and file:read(0) then
    size = file:seek("end") - start
    file:seek("set", start)
  end
  local total = 0
  while math.max(size, total) <= MOST_BYTES do
    local part, cause = file:read(SAMPLE_BYTES)
    if not part then
      return cause and fail("cannot read %s: %s", name, cause) or table.concat(parts)
    end
    parts[#parts + 1], total = part, total + #part
  end
  return fail("%s is over the limit of 1 GB for CSV; a table of features can be .npy instead", name)
end

---@param bytes string
---@param name string
local function check_encoding(bytes, name)
  local _, wrong = utf8.len(bytes)
  wrong = wrong or bytes:find("\0", 1, true)
  if wrong then
    local _, breaks = bytes:sub(1, wrong):gsub("\n", "")
    fail('%s line %d is not UTF-8 text; save the file as "CSV UTF-8"', name, breaks + 1)
  end
end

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
  local name = path == "-" and "standard input" or path
  return Sheet.parse(read_text(path, name), name)
end

---@param bytes string
---@param name string for messages
---@return mn.Sheet
function Sheet.parse(bytes, name)
  check_encoding(bytes, name)
  if bytes:sub(1, 3) == "\u{FEFF}" then
    bytes = bytes:sub(4)
  end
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
