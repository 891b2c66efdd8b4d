local fail = require "meniscus.fail"

---Where cells came from, and how numbers are written there.
---@class mn.CellSource
---@field place fun(row: integer): string for messages
---@field delimiter? string of a CSV
---@field marks? table<string, string> for each decimal mark, the first cell that had it

---Refuses a number whose mark may just as well set off thousands.
---@param source mn.CellSource
---@param name string
---@param entries { cell: any, digits: string, row: integer }[] a column's numbers
local function check_marks(source, name, entries)
  local doubtful, certain = nil, false
  source.marks = source.marks or {}
  for _, entry in ipairs(entries) do
    local mark = entry.digits:match("[.,]")
    if mark then
      source.marks[mark] = source.marks[mark] or ('"%s" (%s)'):format(entry.cell, source.place(entry.row))
      local unusual = mark == (source.delimiter == ";" and "." or ",")
      local grouped = unusual and entry.digits:find("^[+-]?[1-9]%d?%d?[.,]%d%d%d$")
      doubtful, certain = doubtful or grouped and entry, certain or not grouped
    end
  end
  if source.marks["."] and source.marks[","] then
    local point, comma = source.marks["."], source.marks[","]
    fail("%s and %s have different decimal marks; use one, and no thousands separator", point, comma)
  elseif doubtful and not certain then
    local place = source.place(doubtful.row)
    fail('%s, column %s: the mark in "%s" may be a decimal one or set off thousands; write the numbers without a '
      .. "thousands separator, or with another number of decimals", place, name, doubtful.cell)
  end
end

return check_marks
