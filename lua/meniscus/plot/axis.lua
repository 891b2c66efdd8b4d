-- Axes of numbers and of categories: their ranges, and labels that fit their length.
local fail = require "meniscus.fail"
local style = require "meniscus.plot.style"
local text = require "meniscus.plot.text"
local ticks = require "meniscus.plot.ticks"

local axis = {}

---@class mn.plot.Axis
---@field low number
---@field high number
---@field log? boolean
---@field whole? boolean whether ticks keep to whole numbers
---@field names? any[] of the categories at 1, 2, 3...
---@field slots? boolean whether it holds categories
---@field bare? boolean whether it has no ticks at all
---@field empty? boolean whether no data gave it a range
---@field from number where `low` lies on the canvas
---@field to number where `high` lies
---@field ticks mn.plot.Tick[]
---@field depth number how far the labels reach from the axis
---@field slanted? boolean
local Axis = {}
Axis.__index = Axis

local FONT = style.SMALL

local function given_range(range, name, log)
  if range == nil then
    return nil, nil
  end
  local function sound(bound)
    return bound == nil or type(bound) == "number" and math.abs(bound) <= 1e300 and (bound >= 1e-300 or not log)
  end
  if type(range) ~= "table" or not (sound(range[1]) and sound(range[2])) then
    fail("%s must be { low, high }: finite numbers%s, or nil to fit the data", name, log and " above 0" or "")
  elseif range[1] and range[2] and range[1] >= range[2] then
    fail("%s must run from low to high, not from %s to %s", name, range[1], range[2])
  end
  return range[1], range[2]
end

local function scaled(value, log)
  return log and math.log(value, 10) or value + 0.0
end

---An axis that holds all the values in `columns`.
---@param columns mn.host.Column[]
---@param options table the user's, from which PREFIXrange and PREFIXlog are read
---@param prefix string such as "x_"
---@param shape? { zero: boolean?, tight: boolean?, whole: boolean? } whether it reaches 0, has no margins, may count
---@return mn.plot.Axis
function axis.numbers(columns, options, prefix, shape)
  shape = shape or {}
  local log = options[prefix .. "log"]
  local least, most, whole = math.huge, -math.huge, shape.whole
  for _, values in ipairs(columns) do
    local low, high, all_whole = values:extent(log)
    least, most, whole = math.min(least, low), math.max(most, high), whole and all_whole
  end
  local empty = least > most
  if empty then
    least, most = log and 1 or 0, log and 10 or 1
  elseif shape.zero then
    least, most = log and least / 2 or math.min(least, 0), math.max(most, 0)
  end

  local first, last = given_range(options[prefix .. "range"], prefix .. "range", log)
  local low = scaled(first or math.min(least, last or least), log)
  local high = scaled(last or math.max(most, first or most), log)
  local margin = shape.tight and 0 or (high - low) * 0.04
  if high - low <= math.max(math.abs(low) * 1e-13, log and 1e-13 or 1e-300) then
    margin = (log or math.abs(low) < 1e-290) and 1 or math.max(math.abs(low) / 10, whole and 1 or 0)
    first, last = not last and first or nil, not first and last or nil
  end
  low = (first or shape.zero and not log and low == 0) and low or low - margin
  high = (last or shape.zero and not log and high == 0 and low < 0) and high or high + margin
  if log then
    low, high = 10 ^ math.max(low, -320), 10 ^ math.min(high, 308)
  end
  whole = whole and not empty and high - low >= 1
  return setmetatable({ low = low, high = high, log = log, whole = whole, empty = empty }, Axis)
end

---An axis with a slot for each category; without names they are numbered.
---@param count integer
---@param names? any[]
---@return mn.plot.Axis
function axis.categories(count, names)
  return setmetatable({ low = 0.5, high = math.max(count, 1) + 0.5, names = names, whole = true, slots = true }, Axis)
end

---How far along the axis a value lies, from 0 to 1.
---@param value number
---@return number
function Axis:share(value)
  local low = scaled(self.low, self.log)
  return (scaled(self.log and math.max(value, 0) or value, self.log) - low) / (scaled(self.high, self.log) - low)
end

---Where a value lies on the canvas. One far outside is brought near.
---@param value number
---@return number
function Axis:at(value)
  return self.from + math.min(math.max(self:share(value), -0.1), 1.1) * (self.to - self.from)
end

---Where all of a column's values lie on the canvas, or between two other ends.
---@param values mn.host.Column
---@param from? number
---@param to? number
---@return mn.host.Column
function Axis:place(values, from, to)
  local low, high = scaled(self.low, self.log), scaled(self.high, self.log)
  return values:placed(low, ((to or self.to) - (from or self.from)) / (high - low), from or self.from, self.log)
end

local function crowded(self, across)
  local reached = -math.huge
  for _, tick in ipairs(self.ticks) do
    if tick.lines then
      local size = across and text.width(tick.lines, FONT) + 10 or text.height(tick.lines, FONT)
      local middle = self:share(tick.value) * math.abs(self.to - self.from)
      if middle - size / 2 < reached then
        return true
      end
      reached = middle + size / 2
    end
  end
  return false
end

local function fit_numbers(self, length, across)
  local parts = math.max(length / (across and 55 or 36), 3)
  repeat
    self.ticks = self.log and ticks.logarithmic(self.low, self.high, parts)
      or ticks.linear(self.low, self.high, parts, self.whole)
    for _, tick in ipairs(self.ticks) do
      tick.lines = tick.label and { tick.label }
    end
    parts = parts * 0.8
  until not crowded(self, across)
end

local function name_ticks(self, stride, width, most_lines)
  local all_whole = true
  self.ticks = {}
  for i = 1, #self.names, stride do
    local lines, whole = text.wrap(self.names[i], FONT, width, most_lines)
    self.ticks[#self.ticks + 1], all_whole = { value = i, lines = lines }, all_whole and whole
  end
  return all_whole
end

---Whether names can stand side by side, unshortened, along this length.
---@param length number
---@return boolean
function Axis:fits_across(length)
  local slot = length / math.max(#(self.names or {}), 1)
  return not self.names or slot > 2 * FONT.size and name_ticks(self, 1, slot - 8, 2)
end

---Lays the axis on the canvas, and chooses ticks whose labels do not touch.
---@param from number
---@param to number
---@param across boolean whether it is horizontal
---@param room number how far names may reach from it
function Axis:fit(from, to, across, room)
  self.from, self.to, self.slanted, self.ticks = from, to, false, {}
  local length, line = math.abs(to - from), text.height({ "" }, FONT)
  if self.names then
    local slot = length / math.max(#self.names, 1)
    if not across then
      name_ticks(self, math.ceil(line / slot), room, slot >= 2 * line and 2 or 1)
    elseif not self:fits_across(length) then
      self.slanted = true
      name_ticks(self, math.ceil(line * 1.25 / slot), room, 1)
    end
  elseif not self.bare then
    fit_numbers(self, length, across)
  end
  self.depth = 0
  for _, tick in ipairs(self.ticks) do
    local width, height = text.width(tick.lines or {}, FONT), text.height(tick.lines or {}, FONT)
    self.depth = math.max(self.depth, self.slanted and (width + height) * 0.71 or across and height or width)
  end
end

---How far the labels of a horizontal axis stick out past its ends.
---@return number left
---@return number right
function Axis:overhang()
  local left, right = 0, 0
  for _, tick in ipairs(self.ticks) do
    local width, at = text.width(tick.lines or {}, FONT), self:at(tick.value)
    left = math.max(left, self.from - at + width * (self.slanted and 0.71 or 0.5))
    right = math.max(right, at - self.to + (self.slanted and 0 or width / 2))
  end
  return left, right
end

return axis
