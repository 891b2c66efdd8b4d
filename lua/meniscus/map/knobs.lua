---The changes that advice may make. A knob is a setting that can be turned, along with the settings tied to it.
local Space = require "meniscus.map.space"
local fail = require "meniscus.fail"
local report = require "meniscus.map.report"

local knobs = {}

---@class mn.map.Knob
---@field setting mn.Setting
---@field stops table<integer, number|string>[] where it can stand, in order: values by setting
---@field home integer the stop nearest to the present value

local MOST_STOPS, SLACK = 400, 1e-9

---Without the dust that sums of decimal fractions leave.
---@param setting mn.Setting
---@param number number
---@return number
local function clean(setting, number)
  local unit = 10 ^ (math.floor(math.log(setting.log and setting.low or setting.high - setting.low, 10)) - 10)
  return assert(tonumber(("%.15g"):format(math.floor(number / unit + 0.5) * unit)))
end

---Reads "echo = -dwell", "fall = 2*rise + 1", "half = width/2" or "water = 100 - glycol".
---@param space mn.map.Space
---@param words string
---@return mn.Setting follower
---@return mn.Tie
local function parse_tie(space, words)
  local name, right = tostring(words):match("^([^=]+)=%s*(.-)%s*$")
  if not name or right == "" then
    fail('cannot read the tie "%s"; write it as echo=-dwell or fall=2*rise+1', tostring(words))
  end
  local constant, term = right:match("^([+-]?[%d.]+) *([+-].*)$")
  local sign, rest = (constant and term .. constant:gsub("^[%d.]", "+%0") or right):match("^([+-]?) *(.*)$")
  local function strip(pattern)
    local number = tonumber(((rest:match(pattern) or ""):gsub(" ", "")))
    rest = number and rest:gsub(pattern, "") or rest
    return number
  end
  local offset = strip("[+-] *[%d.]+$") or 0
  local factor = (strip("^([%d.]+) *%*") or 1) / (strip("/ *([%d.]+) *$") or 1)
  local follower, leader = space:find(name), space:find(rest)
  if follower == leader or not (follower.low and leader.low and factor > 0 and factor < math.huge) then
    fail('the tie "%s" must join two different settings that are numbers', words)
  end
  return follower, { leader = leader, factor = sign == "-" and -factor or factor, offset = offset }
end

---The user's ties, and those that held in every row unless the user's overrule them.
---@param space mn.map.Space
---@param given string[]
---@return table<integer, mn.Tie> ties by follower, each to a leader that follows nothing
function knobs.ties(space, given)
  local ties = {}
  local function root(setting)
    return ties[setting.index] and root(ties[setting.index].leader) or setting
  end
  for _, words in ipairs(given) do
    local follower, tie = parse_tie(space, words)
    if ties[follower.index] or root(tie.leader) == follower then
      fail('the tie "%s" ties %s a second time', words, follower.name)
    end
    ties[follower.index] = tie
  end
  for index, setting in ipairs(space) do
    ties[index] = ties[index] or setting.tie and root(setting.tie.leader) ~= setting and setting.tie or nil
  end
  for index = 1, #space do
    while ties[index] and ties[ties[index].leader.index] do
      local own, above = ties[index], ties[ties[index].leader.index]
      local offset = own.factor * above.offset + own.offset
      ties[index] = { leader = above.leader, factor = own.factor * above.factor, offset = offset }
    end
  end
  return ties
end

---Round numbers that cover the tested range finely, and whole ones if only such were tested.
---@param setting mn.Setting
---@return number[]
local function round_values(setting)
  local whole, values, value = true, {}, setting.low
  for _, level in ipairs(setting.levels) do
    whole = whole and level % 1 == 0
  end
  while value < setting.high and #values < 10 * MOST_STOPS do
    local fine = setting.log and value / 10 or (setting.high - setting.low) / 30
    local step = math.max(10 ^ math.floor(math.log(fine, 10) + SLACK), whole and 1 or 0)
    values[#values + 1], value = value, clean(setting, (math.floor(value / step + 1e-6) + 1) * step)
  end
  values[#values + 1] = setting.high
  return values
end

---The values that are whole steps from the present one.
---@param setting mn.Setting
---@param present number
---@param step number
---@return number[]
local function stepped_values(setting, present, step)
  step = step * math.ceil((setting.high - setting.low) / step / MOST_STOPS)
  local values = {}
  for count = math.ceil((setting.low - present) / step - SLACK), (setting.high - present) / step + SLACK do
    values[#values + 1] = clean(setting, present + count * step)
  end
  return values
end

---@class mn.map.Limits
---@field present (number|string)[]
---@field held table<integer, boolean>
---@field steps table<integer, number>
---@field ties table<integer, mn.Tie>

---@param setting mn.Setting
---@param value number|string
---@param limits mn.map.Limits
---@return boolean
local function allows(setting, value, limits)
  local present, step = limits.present[setting.index], limits.steps[setting.index]
  if not setting.low then
    return value == present or not limits.held[setting.index]
  end
  local position, moved = Space.position(setting, value), (value - present) / (step or setting.high - setting.low)
  return math.abs(position - 0.5) <= 0.5 + SLACK
    and not (limits.held[setting.index] and math.abs(moved) > SLACK)
    and not (step and math.abs((moved + 0.5) % 1 - 0.5) > 1e-6)
end

---The values worth trying for a leader: its followers' steps bind it as its own does.
---@param leader mn.Setting
---@param family mn.Setting[] the leader and its followers
---@param limits mn.map.Limits
---@return (number|string)[]
local function values_of(leader, family, limits)
  if not leader.low then
    return leader.levels
  end
  local values = round_values(leader)
  values[#values + 1] = limits.present[leader.index] --[[@as number]]
  for _, member in ipairs(family) do
    local tie, step = limits.ties[member.index] or { factor = 1, offset = 0 }, limits.steps[member.index]
    local present = clean(leader, (limits.present[member.index] - tie.offset) / tie.factor)
    if limits.held[member.index] then
      return { present }
    end
    values = step and stepped_values(leader, present, step / math.abs(tie.factor)) or values
  end
  table.sort(values)
  return values
end

---@param space mn.map.Space
---@param leader mn.Setting
---@param limits mn.map.Limits
---@return mn.map.Knob
local function knob_of(space, leader, limits)
  local family, rules = { leader }, {}
  for index, setting in ipairs(space) do
    if limits.ties[index] and limits.ties[index].leader == leader then
      family[#family + 1], rules[#rules + 1] = setting, " and keeps " .. report.tie(setting, limits.ties[index])
    end
  end
  local knob, nearest = { setting = leader, stops = {} }, math.huge
  for _, value in ipairs(values_of(leader, family, limits)) do
    local stop, allowed = {}, true
    for _, member in ipairs(family) do
      local tie = limits.ties[member.index]
      stop[member.index] = tie and clean(member, tie.factor * value + tie.offset) or value
      allowed = allowed and allows(member, stop[member.index], limits)
    end
    local distance = math.abs(Space.position(leader, value) - Space.position(leader, limits.present[leader.index]))
    knob.stops[#knob.stops + 1] = allowed and stop or nil
    if allowed and distance < nearest then
      knob.home, nearest = #knob.stops, distance
    end
  end
  if not knob.home then
    local low, high = Space.show(leader.low), Space.show(leader.high)
    fail("no allowed value of %s is within what was tested (%s to %s)%s", leader.name, low, high, table.concat(rules))
  end
  return knob
end

---@param space mn.map.Space
---@param limits mn.map.Limits
---@return mn.map.Knob[]
function knobs.of(space, limits)
  local list = {}
  for index, setting in ipairs(space) do
    list[#list + 1] = not limits.ties[index] and knob_of(space, setting, limits) or nil
  end
  return list
end

return knobs
