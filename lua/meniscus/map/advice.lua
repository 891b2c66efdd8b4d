local Search = require "meniscus.map.search"
local Space = require "meniscus.map.space"
local fail = require "meniscus.fail"
local knobs = require "meniscus.map.knobs"
local lists = require "meniscus.lists"
local option = require "meniscus.options"
local report = require "meniscus.map.report"
local tensor = require "meniscus.tensor"
local text = require "meniscus.text"

---@class mn.AdviceOptions
---@field hold? string[] settings that must stay as they are
---@field step? table<string, number> settings that change only by whole steps of this size
---@field tie? string[] settings that follow others, such as "echo = -dwell" or "fall = 2*rise + 1"
---@field margin? number the drift that must be harmless, as a share of each range; by default 0.03 to 0.08
---@field probability? number the least that counts as safe; by default 0.95, or down to 0.7 where none is that high

---A change of settings, or why there is none.
---@class mn.Advice
---@field want string
---@field safe boolean whether an allowed change gets safely inside the class's region
---@field from table<string, number|string>
---@field present { class: string, probability: number } the likeliest class now, and the wanted one's probability
---@field to? table<string, number|string> the advised settings, if `safe`
---@field probability? number of the wanted class at `to`
---@field change? number the length of the change, in shares of the tested ranges
---@field changes? { name: string, from: number|string, to: number|string, share: number }[] the settings that move
---@field reason? string why no allowed change is safe
---@field nearest? { settings: table<string, number|string>, probability: number } the best of the unsafe changes
---@field notes string[]
local Advice = {}
Advice.__index = Advice

---The fewer settings were tested, the less is known of where a region ends.
---@param map mn.Map
---@return number
local function default_margin(map)
  return math.min(math.max(math.floor(50 / math.sqrt(#map.groups.points) + 0.5), 3), 8) / 100
end

---Never 0% or 100%, which no table can justify.
---@param probability number
---@return string
local function chance(probability)
  return probability > 0.99 and "over 99%" or probability < 0.01 and "under 1%" or ("%.0f%%"):format(100 * probability)
end

---@param name string
---@param value any
---@param high number
---@return number?
local function share_option(name, value, high)
  local sound = value == nil or type(value) == "number" and value >= 0 and value <= high
  return not sound and fail("%s must be a number from 0 to %g, not %s", name, high, tostring(value)) or value
end

---@param value any
---@return any[]
local function listed(value)
  return type(value) == "table" and value or { value }
end

---@param space mn.map.Space
---@param from table<string, number|string>
---@param options mn.AdviceOptions
---@return mn.map.Limits
local function read_limits(space, from, options)
  local limits = { held = {}, steps = {}, ties = knobs.ties(space, listed(options.tie)) }
  limits.present = space:values(from, limits.ties)
  for _, name in ipairs(listed(options.hold)) do
    if not space:constant(name) then
      limits.held[space:find(name).index] = true
    end
  end
  space:each(options.step, function(setting, given)
    local step = tonumber(given) or 0
    if not (setting.low and step > 1e-9 * (setting.high - setting.low) and step < math.huge) then
      fail('%s cannot go in steps of "%s"; a step is a number above 0', setting.name, tostring(given))
    end
    limits.steps[setting.index] = step
  end)
  return limits
end

---What the user should know about the present settings.
---@param space mn.map.Space
---@param from table<string, number|string>
---@param present (number|string)[]
---@return string[]
local function notes_on(space, from, present)
  local notes = {}
  for name, value in pairs(from) do
    local constant = space:constant(name)
    if constant and text.key(Space.show(constant)) ~= text.key(Space.show(tonumber(value) or value)) then
      notes[#notes + 1] = ("%s was only tested at %s, and the map holds only there"):format(name, Space.show(constant))
    end
  end
  table.sort(notes)
  for index, setting in ipairs(space) do
    if setting.low and (present[index] < setting.low or present[index] > setting.high) then
      local low, high = Space.show(setting.low), Space.show(setting.high)
      notes[#notes + 1] = ("%s is now outside the tested range, %s to %s"):format(setting.name, low, high)
    end
  end
  return notes
end

---@param best mn.map.Candidate
---@param sure number
---@param margin number
---@return string
local function reason_against(best, sure, margin)
  return best.probability < sure and ("its probability stays under %.0f%%"):format(100 * sure)
    or not best.near and "it was never seen near the settings where it seems likely"
    or ("its region is too narrow for a drift of %g%% of a range"):format(100 * margin)
end

---@param map mn.Map
---@param from table<string, number|string>
---@param label integer
---@param options? mn.AdviceOptions
---@return mn.Advice
local function advise(map, from, label, options)
  options = option.check(options, { "hold", "step", "tie", "margin", "probability" })
  local space, margin = map.space, share_option("margin", options.margin, 0.5) or default_margin(map)
  local limits = read_limits(space, from, options)
  local search = Search.new(map, label, knobs.of(space, limits), limits.present)
  local best, safe, sure = search:run(margin, share_option("probability", options.probability, 1))

  local trusted = report.beats_guessing(report.summary(map))
  safe = safe and trusted

  local values, before, after, changes = {}, {}, {}, {}
  for index, knob in ipairs(search.knobs) do
    lists.merge(values, knob.stops[best.stops[index]])
  end
  for index, setting in ipairs(space) do
    local old, new = limits.present[index], values[index]
    local share = setting.low and (new - old) / (setting.high - setting.low) or new ~= old and 1 or 0
    before[setting.name], after[setting.name] = old, new
    if math.abs(share) > 1e-9 then
      changes[#changes + 1] = { name = setting.name, from = old, to = new, share = share }
    end
  end
  local now = map:probabilities(tensor { search.present:totable() })[1]
  local advice = {
    want = map.classes[label],
    safe = safe,
    from = before,
    present = { class = map.classes[now:argmax()], probability = now[label] },
    notes = notes_on(space, from, limits.present),
  }
  if safe then
    advice.to, advice.probability, advice.changes = after, best.probability, changes
    advice.change = search:length(best.stops)
  else
    advice.reason = trusted and reason_against(best, sure, margin) or "the map is hardly better than guessing"
    advice.nearest = { settings = after, probability = best.probability }
  end
  return setmetatable(advice, Advice)
end

---@param self mn.Advice
---@return string[][] rows
local function refusal(self)
  local settings = {}
  for name, value in pairs(self.nearest.settings) do
    settings[#settings + 1] = value ~= self.from[name] and ("%s = %s"):format(name, Space.show(value)) or nil
  end
  table.sort(settings)
  local best = settings[1] and "with " .. table.concat(settings, ", ") or "as things are"
  local odds = self.nearest.probability
  return {
    { ('No allowed change gets safely to "%s": %s.'):format(self.want, self.reason) },
    odds >= 0.1 and { ("The best chance is %s, %s."):format(chance(odds), best) } or nil,
  }
end

---@return string
function Advice:__tostring()
  local now = 'The present settings most likely give "%s"; the probability of "%s" is %s.'
  local lines = { { now:format(self.present.class, self.want, chance(self.present.probability)) } }
  for _, note in ipairs(self.notes) do
    lines[#lines + 1] = { "Note: " .. note .. "." }
  end
  if not self.safe then
    return text.columns(lines, "l") .. "\n" .. text.columns(refusal(self), "l")
  elseif not self.changes[1] then
    return text.columns(lines, "l") .. "\nThat is safely inside its region: no change is needed."
  end
  local odds = chance(self.probability)
  lines[#lines + 1] = { ('This change gives "%s" with a probability of %s:'):format(self.want, odds) }
  local rows = { { "setting", "now", "advised", "share of tested range" } }
  for index, change in ipairs(self.changes) do
    local share = type(change.to) == "number" and ("%+.0f%%"):format(100 * change.share) or ""
    rows[index + 1] = { change.name, Space.show(change.from), Space.show(change.to), share }
  end
  return text.columns(lines, "l") .. "\n\n" .. text.columns(rows, "lr")
end

return advise
