local fail = require "meniscus.fail"
local indices = require "meniscus.indices"
local spelling = require "meniscus.spelling"
local tensor = require "meniscus.tensor"
local text = require "meniscus.text"

---One column of settings, as it was read.
---@class mn.map.Column
---@field name string
---@field unit? string
---@field values (number|string)[] all of one type

---A process setting, and the values that were tested.
---@class mn.Setting
---@field name string
---@field unit? string
---@field label string the name with its unit
---@field levels (number|string)[] the distinct values, in order
---@field low? number absent if the values are text
---@field high? number
---@field log? boolean whether the values were spread by ratio, as 1, 10, 100
---@field influence number its share of what decides the class
---@field tie? mn.Tie if it moved with another setting in every row
---@field index integer its place among the settings

---A setting that is always `factor * leader + offset`.
---@class mn.Tie
---@field leader mn.Setting
---@field factor number
---@field offset number

---The settings that vary. A point has a position for each: a share of the tested range, or the number of a text.
---@class mn.map.Space
---@field [integer] mn.Setting
---@field constants table<string, number|string> the columns that never vary, by key
local Space = {}
Space.__index = Space

local MOST_FEATURES = 100

---The form in which two spellings of a setting's name are equal.
---@param name string
---@return string
function Space.key(name)
  return text.key((name:gsub("_", " ")))
end

---@param value number|string
---@return string
function Space.show(value)
  return type(value) == "number" and ("%.12g"):format(value + 0.0) or value --[[@as string]]
end

---@param column mn.map.Column
---@return mn.Setting
local function describe(column)
  local seen, levels = {}, {}
  for _, value in ipairs(column.values) do
    if not seen[value] then
      seen[value], levels[#levels + 1] = true, value
    end
  end
  table.sort(levels, type(levels[1]) == "string" and function(a, b)
    return text.key(a) < text.key(b)
  end or nil)
  local label = column.unit and ("%s (%s)"):format(column.name, column.unit) or column.name
  local setting = { name = column.name, unit = column.unit, label = label, levels = levels }
  if type(levels[1]) == "number" then
    local low, high, middle = levels[1] + 0.0, levels[#levels] + 0.0, levels[#levels // 2 + 1]
    setting.low, setting.high = low, high
    setting.log = low > 0 and high >= 30 * low and middle - low < (high - low) / 5 or nil
  end
  return setting
end

---@param setting mn.Setting
---@param value number|string
---@return number
function Space.position(setting, value)
  if setting.low then
    return (value - setting.low) / (setting.high - setting.low)
  end
  for index, level in ipairs(setting.levels) do
    if level == value then
      return index
    end
  end
  return 0
end

---Finds the settings that are a linear function of an earlier one, as an echo voltage often is.
---@param self mn.map.Space
---@param points mn.Tensor
local function find_ties(self, points)
  for index, setting in ipairs(self) do
    local own = points:slice(2, index, index)
    for other = 1, setting.low and #setting.levels > 2 and index - 1 or 0 do
      local leader, theirs = self[other], points:slice(2, other, other)
      local sign = own:allclose(theirs, 0, 1e-4) and 1 or own:allclose(1 - theirs, 0, 1e-4) and -1
      if sign and leader.low and not setting.tie then
        local factor = sign * (setting.high - setting.low) / (leader.high - leader.low)
        local offset = (sign > 0 and setting.low or setting.high) - factor * leader.low
        setting.tie = { leader = leader, factor = factor, offset = offset }
      end
    end
  end
end

---@param columns mn.map.Column[]
---@return mn.map.Space
---@return mn.Tensor points a row of positions for each row of the columns
---@return string[] constant such as "V1 = -98"
function Space.of(columns)
  local self, parts, constant = setmetatable({ constants = {} }, Space), {}, {}
  local uses, width = {}, 0
  for _, column in ipairs(columns) do
    uses[Space.key(column.name)] = (uses[Space.key(column.name)] or 0) + 1
  end
  for _, column in ipairs(columns) do
    local setting, positions = describe(column), {}
    if uses[Space.key(column.name)] > 1 then -- as in "zone (1)" and "zone (2)"
      setting.name, setting.unit = setting.label, nil
    end
    width = width + (setting.low and 1 or #setting.levels)
    if width > MOST_FEATURES then
      fail("the settings have over %d texts between them; choose fewer with --settings", MOST_FEATURES)
    end
    if #setting.levels == 1 then
      self.constants[Space.key(setting.name)] = setting.levels[1]
      constant[#constant + 1] = ("%s = %s"):format(setting.name, Space.show(setting.levels[1]))
    else
      for row, value in ipairs(column.values) do
        positions[row] = Space.position(setting, value)
      end
      setting.index = #self + 1
      self[setting.index], parts[setting.index] = setting, tensor(positions)
    end
  end
  if #self == 0 then
    fail("no setting varies (%s), so there is nothing to map", table.concat(constant, ", "))
  end
  local points = tensor.stack(parts, 2)
  find_ties(self, points)
  return self, points, constant
end

---@param name string
---@return number|string? value if the column of this name never varies
function Space:constant(name)
  return self.constants[Space.key(tostring(name))]
end

---The setting of this name or label.
---@param name string
---@return mn.Setting
function Space:find(name)
  local key, names = Space.key(tostring(name)), {}
  for index, setting in ipairs(self) do
    if Space.key(setting.name) == key or Space.key(setting.label) == key then
      return setting
    end
    names[index] = setting.name
  end
  local constant = self:constant(name)
  if constant then
    fail("%s is %s in every row, so the map knows nothing of its effect", name, Space.show(constant))
  end
  return fail('there is no setting "%s"%s', name, spelling.hint(tostring(name), names))
end

---Checks a value that the user gave for a setting.
---@param setting mn.Setting
---@param given any
---@return number|string
function Space.value(setting, given)
  if setting.low then
    local number = tonumber(given)
    return number and math.abs(number - setting.low) < 1e6 * (setting.high - setting.low) and number
      or fail('%s must be a number such as %s, not "%s"', setting.name, Space.show(setting.low), tostring(given))
  end
  for _, level in ipairs(setting.levels) do
    if text.key(level --[[@as string]]) == text.key(tostring(given)) then
      return level
    end
  end
  return fail('%s was never "%s"%s', setting.name, tostring(given), spelling.hint(tostring(given), setting.levels))
end

---Goes through a table that the user keyed by name, in a fixed order and without the constant columns.
---@param given table<string, any>?
---@param visit fun(setting: mn.Setting, value: any)
---@param strict? boolean refuses a constant column instead
function Space:each(given, visit, strict)
  local names = {}
  for name in pairs(type(given or {}) == "table" and (given or {}) or { given }) do
    names[#names + 1] = type(name) == "string" and name or fail("give settings by name, as { %s = ... }", self[1].name)
  end
  table.sort(names)
  for _, name in ipairs(names) do
    if strict or not self:constant(name) then
      visit(self:find(name), assert(given)[name])
    end
  end
end

---Checks a value for every setting. One that is tied may be left out.
---@param given table<string, any>
---@param ties? table<integer, mn.Tie> by setting, beside those of the data
---@return (number|string)[] values
function Space:values(given, ties)
  local values, missing = {}, {}
  self:each(given, function(setting, value)
    values[setting.index] = Space.value(setting, value)
  end)
  for index, setting in ipairs(self) do
    local tie = ties and ties[index] or setting.tie
    if tie and values[tie.leader.index] then
      values[index] = values[index] or tie.factor * values[tie.leader.index] + tie.offset
    end
    missing[#missing + 1] = not values[index] and setting.name or nil
  end
  return missing[1] and fail("give a value for %s too", table.concat(missing, ", ")) or values
end

---@param values (number|string)[]
---@return number[] point
function Space:point(values)
  local point = {}
  for index, setting in ipairs(self) do
    point[index] = Space.position(setting, values[index])
  end
  return point
end

---Positions on the scale on which the tested values are spread evenly: logarithmic, if they were so.
---@param setting mn.Setting
---@param positions mn.Tensor
---@return mn.Tensor
function Space.even(setting, positions)
  local ratio = setting.log and setting.high / setting.low
  return ratio and (positions * (ratio - 1) + 1):maximum(1e-6):log() / math.log(ratio) or positions
end

---Points as the models see them: numbers from 0 to 1 on their even scale, and a column for each text.
---@param points mn.Tensor
---@return mn.Tensor features
---@return integer[] owners the setting of each column
function Space:features(points)
  local parts, owners = {}, {}
  for index, setting in ipairs(self) do
    local positions = points:slice(2, index, index)
    parts[index] = setting.low and Space.even(setting, positions)
      or positions:eq(indices.range(#setting.levels):totensor())
    for _ = 1, parts[index]:size(2) do
      owners[#owners + 1] = index
    end
  end
  return tensor.concat(parts, 2), owners
end

return Space
