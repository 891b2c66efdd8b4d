local Sheet = require "meniscus.tables.sheet"
local Space = require "meniscus.map.space"
local cells = require "meniscus.map.cells"
local fail = require "meniscus.fail"
local spelling = require "meniscus.spelling"
local text = require "meniscus.text"

---A CSV whose columns go by their headings, with or without the units.
---@class mn.map.Table: mn.CellSource
---@field name string for messages
---@field headings string[]
---@field package sheet mn.Sheet
---@field package header integer
local Table = {}
Table.__index = Table

local MOST_ROWS = 1000000

---@param headings string[]
---@param name string
---@return integer[] columns those with just this heading, or else those with this name and a unit
local function matches(headings, name)
  local whole, bare, key = {}, {}, Space.key(name)
  for column, heading in ipairs(headings) do
    whole[#whole + 1] = Space.key(heading) == key and column or nil
    bare[#bare + 1] = Space.key((cells.split_heading(heading))) == key and column or nil
  end
  return whole[1] and whole or bare
end

---The header is the first row that has most of the names, or else the first of the widest.
---@param path string
---@param names string[] columns that are expected
---@return mn.map.Table
function Table.read(path, names)
  local sheet = Sheet.read(path, MOST_ROWS)
  local self = setmetatable({ sheet = sheet, name = sheet.name, delimiter = sheet.delimiter, header = 0 }, Table)
  local best = 0
  for row = 1, math.min(#sheet.cells, Sheet.TOP_ROWS) do
    local headings, found = sheet.cells:row(row), 0
    for column, heading in ipairs(headings) do
      headings[column] = Sheet.unescape(text.tidy(heading))
    end
    for _, name in ipairs(#headings > 1 and names or {}) do
      found = found + (matches(headings, name)[1] and 1 or 0)
    end
    local merit = found > 0 and found or #headings / (#headings + 1)
    if merit > best then
      self.header, self.headings, best = row, headings, merit
    end
  end
  if self.header == #sheet.cells then
    fail("%s needs a line of headings, and rows under it", sheet.name)
  elseif #sheet.cells - self.header > MOST_ROWS then
    fail("%s has over %d rows, which is the limit for a map", sheet.name, MOST_ROWS)
  end
  function self.place(row)
    return sheet:place(self.header + row)
  end
  sheet:check_width(self.header + 1, #self.headings)
  return self
end

---@param name string
---@return integer column
function Table:find(name)
  local found = matches(self.headings, name)
  if found[2] then
    fail('%s has two columns "%s"', self.name, name)
  end
  return found[1] or fail('%s has no column "%s"%s', self.name, name, spelling.hint(name, self.headings))
end

---@param column integer
---@return mn.map.Cells
function Table:column(column)
  return { heading = self.headings[column], cells = self.sheet:categories(column, self.header + 1) }
end

---@param names string[]
---@param taken integer the column of the classes or the files, which cannot be a setting
---@return mn.map.Cells[]
function Table:columns(names, taken)
  local columns, used = {}, { [taken] = true }
  for index, name in ipairs(names) do
    local column = self:find(name)
    columns[index] = used[column] and fail('the column "%s" is named twice', name) or self:column(column)
    used[column] = true
  end
  return columns
end

return Table
