-- Reads what users pass as data: lists, tensors and series of them.
local column = require "meniscus.host.column"
local counted = require "meniscus.text".count
local fail = require "meniscus.fail"
local option = require "meniscus.options"

local data = {}

local MOST_SERIES = 1000

---@param value any
---@return string name such as "mn.Tensor" or "number"
function data.kind(value)
  local metatable = getmetatable(value)
  return type(metatable) == "table" and rawget(metatable, "__name") or type(value)
end

---Checks options against the keys that every figure takes, and those of one kind.
---@param given table?
---@param keys string separated by spaces
---@return table
function data.options(given, keys)
  local list = {}
  for key in ("title width height " .. keys):gmatch("%S+") do
    list[#list + 1] = key
  end
  return option.check(given, list)
end

---@param values any a list of numbers, a tensor with one long axis, or indices
---@param what string for messages
---@return mn.host.Column
function data.column(values, what)
  local kind = data.kind(values)
  if kind ~= "table" and kind ~= "mn.Tensor" and kind ~= "mn.Indices" then
    fail("%s must be a list of numbers or a tensor, not %s", what, kind)
  end
  local result, position = column.new(values)
  if not result then
    fail("%s must hold numbers (0/0 for a missing one), but item %d is %s", what, position, data.kind(values[position]))
  elseif kind == "mn.Tensor" and #result > math.max(1, table.unpack(values:shape())) then
    fail("%s must be a vector, not a tensor of %s", what, table.concat(values:shape(), " × "))
  end
  return result --[[@as mn.host.Column]]
end

---@param matrix any a tensor with two axes, or a list of rows
---@param what string
---@return integer rows
---@return integer columns
function data.matrix_shape(matrix, what)
  if data.kind(matrix) == "mn.Tensor" and #matrix:shape() == 2 then
    return matrix:size(1), matrix:size(2)
  elseif data.kind(matrix) ~= "table" then
    fail("%s must be a tensor with two axes or a list of rows", what)
  end
  local width = 0
  for i = 1, #matrix do
    local length = #data.column(matrix[i], ("row %d of %s"):format(i, what))
    if i > 1 and length ~= width then
      fail("row %d of %s has %s, but row 1 has %d", i, what, counted(length, "value"), width)
    end
    width = length
  end
  return #matrix, width
end

---@param matrix any whose shape has been checked
---@return mn.host.Column cells row by row
function data.cells(matrix)
  local cells = type(matrix) == "table" and {} or matrix
  for _, row in ipairs(type(matrix) == "table" and matrix or {}) do
    table.move(row, 1, #row, #cells + 1, cells)
  end
  return (assert(column.new(cells)))
end

---@param names any
---@param what string
---@param count? integer how many there must be
---@return any[]?
function data.names(names, what, count)
  if names ~= nil and data.kind(names) ~= "table" then
    fail("%s must be a list of names, not %s", what, data.kind(names))
  elseif names and count and #names ~= count then
    fail("%s has %s, but the data needs %d", what, counted(#names, "name"), count)
  end
  return names
end

local NUMERIC = { x = true, y = true, low = true, high = true, values = true, classes = true }

local function is_bare(given)
  return data.kind(given) ~= "table" or type(given[1]) == "number" or type(given[1]) == "string" or next(given) == nil
end

local function one_series(given, keys, where)
  local main, series = keys[1], {}
  given = is_bare(given) and { [main] = given } or option.check(given, keys)
  for _, key in ipairs(keys) do
    series[key] = given[key]
    if NUMERIC[key] and (key == main or given[key] ~= nil) then
      series[key] = data.column(given[key], key .. where)
      if #series[key] ~= #series[main] then
        fail("%s%s has %s, but %s has %d", key, where, counted(#series[key], "value"), main, #series[main])
      end
    end
  end
  if (series.low == nil) ~= (series.high == nil) then
    fail("low and high%s must be given together", where)
  end
  return series
end

---Reads a list of series, one series, or just the numbers of one.
---@param given any
---@param keys string[] that a series may have; the first is the one that it must
---@return table[] series with columns in place of their numbers
function data.series(given, keys)
  if is_bare(given) or given[1] == nil then
    return { one_series(given, keys, "") }
  elseif #given > MOST_SERIES then
    fail("a figure holds at most %d series, not %d", MOST_SERIES, #given)
  end
  local list = {}
  for i = 1, #given do
    list[i] = one_series(given[i], keys, " of series " .. i)
  end
  return list
end

---The columns that all the series have under some keys.
---@param series table[]
---@param ... string
---@return mn.host.Column[] columns
---@return integer values in them all
function data.columns(series, ...)
  local columns, total = {}, 0
  for _, one in ipairs(series) do
    for _, key in ipairs { ... } do
      columns[#columns + 1], total = one[key], total + #(one[key] or {})
    end
  end
  return columns, total
end

---Interpolates linearly between the two nearest values.
---@param sorted mn.host.Column not empty
---@param share number
---@return number
function data.quantile(sorted, share)
  local position = 1 + share * (#sorted - 1)
  local before, after = sorted:at(math.floor(position)), sorted:at(math.ceil(position))
  return before + (after - before) * (position % 1)
end

---How many values lie below a bound.
---@param sorted mn.host.Column
---@param bound number
---@param or_equal? boolean
---@return integer
function data.rank(sorted, bound, or_equal)
  local low, high = 0, #sorted
  while low < high do
    local middle = (low + high + 1) // 2
    if sorted:at(middle) < bound or or_equal and sorted:at(middle) == bound then
      low = middle
    else
      high = middle - 1
    end
  end
  return low
end

---Legend entries for the series that have names.
---@param series table[]
---@param draw fun(canvas: mn.host.Canvas, x: number, y: number, index: integer)
---@return mn.plot.Entry[]
function data.entries(series, draw)
  local entries = {}
  for i, one in ipairs(series) do
    if one.name ~= nil then
      entries[#entries + 1] = { name = one.name, draw = function(canvas, x, y) draw(canvas, x, y, i) end }
    end
  end
  return entries
end

return data
