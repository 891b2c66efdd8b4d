---Chooses a map's axes and slices, and works out what each panel of its phase diagram shows.
local Space = require "meniscus.map.space"
local check_options = require("meniscus.options").check
local draw_phases = require "meniscus.plot.phases"
local fail = require "meniscus.fail"
local indices = require "meniscus.indices"
local tensor = require "meniscus.tensor"

---@class mn.DiagramOptions: mn.plot.Options
---@field x? string a setting; by default the one that the advice changes most, or else the most influential
---@field y? string by default the next such
---@field slices? table<string, any> a value, or a list with one for each panel, for some of the other settings
---@field advice? mn.Advice|mn.Advice[] drawn as arrows; a list is numbered

local MOST_PANELS, MOST_LEVELS, GRID_LEVELS = 24, 4, 12
local LATTICE, SLICE_REACHES, WORTH_SLICING = 9000, 0.6, 0.05

---The settings, with those first that the advice changes most, and then those with most influence.
---@param map mn.Map
---@param advice mn.Advice[]
---@return mn.Setting[]
local function ranked(map, advice)
  local scores = {}
  for index, setting in ipairs(map.settings) do
    scores[index] = setting.influence - (setting.tie and 1e3 or 0)
  end
  for _, change in ipairs(#advice == 1 and advice[1].changes or {}) do
    local index = map.space:find(change.name).index
    scores[index] = scores[index] + 1 + 10 * math.abs(change.share)
  end
  return tensor(scores):argsort(1, true):lookup(map.settings)
end

---Tested values that are spread evenly through the data.
---@param map mn.Map
---@param setting mn.Setting
---@param count integer
---@return (number|string)[]
local function spread(map, setting, count)
  if count > 1 and #setting.levels <= (setting.low and MOST_LEVELS or 6) then
    return setting.levels
  end
  local sorted, values = map.groups.points:transpose()[setting.index]:sort(), {}
  for part = 1, count do
    local position = sorted[math.ceil(#sorted * (part - 0.5) / count)]
    local value = setting.levels[math.floor(position + 0.5)]
    if setting.low then
      local exact = setting.low + position * (setting.high - setting.low)
      local fine = #setting.levels <= GRID_LEVELS and (setting.high - setting.low) * 1e-4
        or (setting.log and exact or setting.high - setting.low) / 20
      local unit = 10 ^ math.floor(math.log(fine, 10))
      value = math.floor(exact / unit + 0.5) * unit
    end
    values[#values + 1] = value ~= values[#values] and value or nil
  end
  return values
end

---Each panel's value for every setting off the axes.
---@param map mn.Map
---@param others mn.Setting[] ranked
---@param given table<string, any>?
---@param advice mn.Advice[]
---@return table<integer, number|string>[] slices
---@return integer columns of panels
local function choose_slices(map, others, given, advice)
  local chosen, slices, columns, room = {}, { {} }, nil, (advice[1] or given) and 0 or 2
  map.space:each(given, function(setting, values)
    chosen[setting.index] = {}
    for index, value in ipairs(type(values) == "table" and values or { values }) do
      chosen[setting.index][index] = Space.value(setting, value)
    end
  end)
  if #advice == 1 and advice[1].to and not given then
    slices[2] = {}
  end
  for _, setting in ipairs(others) do
    local values, longer = chosen[setting.index], {}
    if not values and not advice[1] then
      local sliced = room > 0 and (room == 2 or setting.influence >= WORTH_SLICING)
      values, room = spread(map, setting, sliced and 3 or 1), room - 1
    end
    if #slices * #(values or { 1 }) > MOST_PANELS and chosen[setting.index] then
      fail("a diagram has at most %d panels; give fewer slices", MOST_PANELS)
    end
    values = values and (#slices * #values > MOST_PANELS and spread(map, setting, 1) or values)
    for _, value in ipairs(values or { false }) do
      for index, slice in ipairs(slices) do
        local copy = table.move(slice, 1, #map.settings, 1, {})
        copy[setting.index] = value or (index < #slices and advice[1].from or advice[1].to or advice[1].from)[setting.name]
        longer[#longer + 1] = copy
      end
    end
    columns = columns or #slices > 1 and #longer > #slices and #slices or nil
    slices, chosen[setting.index] = longer, nil
  end
  if next(chosen) then
    fail("a setting that is on an axis, or follows another, cannot be sliced")
  end
  return slices, columns or math.ceil(#slices / math.ceil(#slices / (#slices == 4 and 2 or 4)))
end

---The slice's settings in words: those that differ between panels, and those that do not.
---@param others mn.Setting[]
---@param slices table<integer, number|string>[]
---@return string[] titles
---@return string common
local function describe(others, slices)
  local titles, common = {}, {}
  for _, setting in ipairs(others) do
    local words, varies = {}, false
    for index, slice in ipairs(slices) do
      local unit = setting.unit and " " .. setting.unit or ""
      words[index] = ("%s = %s%s"):format(setting.name, Space.show(slice[setting.index]), unit)
      varies = varies or words[index] ~= words[1]
    end
    for index = 1, varies and #slices or 0 do
      titles[index] = titles[index] and titles[index] .. ", " .. words[index] or words[index]
    end
    common[#common + 1] = not varies and words[1] or nil
  end
  return titles, table.concat(common, ", ")
end

---Positions along an axis at which to ask the map.
---@param setting mn.Setting?
---@param count integer
---@return mn.Tensor
local function lattice(setting, count)
  if not setting or not setting.low then
    return tensor.range(setting and #setting.levels or 1)
  end
  local even, ratio = tensor.linspace(0, 1, count), setting.log and setting.high / setting.low
  return ratio and ((even * math.log(ratio)):exp() - 1) / (ratio - 1) or even
end

---The tested points that belong on a slice: at its level of each gridded setting, and near it in the others.
---@param map mn.Map
---@param others mn.Setting[]
---@param point mn.Tensor on the slice
---@return mn.Indices shown
---@return mn.Indices nearby those that can count as evidence
local function points_on(map, others, point)
  local features, owners = map.space:features(point)
  local gaps = ((map.evidence.tested - features * map.evidence.scales) ^ 2):matmul(indices(owners):one_hot(#map.space))
  local level, scattered, total = tensor.ones(#gaps), tensor.zeros(#gaps), tensor.zeros(#gaps)
  for _, setting in ipairs(others) do
    local gap = gaps:slice(2, setting.index, setting.index):reshape(-1)
    total = total + gap
    if #setting.levels <= GRID_LEVELS or not setting.low then
      level = level * gap:le(gap:min() + 1e-6)
    else
      scattered = scattered + gap
    end
  end
  return (level * scattered:le(SLICE_REACHES ^ 2)):nonzero(), total:le(4):nonzero()
end

---@param map mn.Map
---@param axes mn.Setting[]
---@param others mn.Setting[]
---@param slice table<integer, number|string>
---@param side integer points along an axis of numbers
---@return mn.plot.Panel
local function panel_of(map, axes, others, slice, side)
  local xs, ys, columns = lattice(axes[1], side), lattice(axes[2], side), {}
  local blank = tensor.zeros(#ys, #xs)
  for _, setting in ipairs(others) do
    columns[setting.index] = blank + Space.position(setting, slice[setting.index])
  end
  for index, setting in ipairs(axes) do
    columns[setting.index] = blank + (index == 1 and xs or ys:reshape(-1, 1))
  end
  for index, setting in ipairs(map.settings) do
    local tie = setting.tie
    if tie then
      local leader = columns[tie.leader.index] or tie.factor > 0 and columns[index] or 1 - columns[index]
      columns[index] = columns[index] or tie.factor > 0 and leader or 1 - leader
    end
  end
  local points = tensor.stack(columns, 3):reshape(-1, #columns)
  local shown, nearby = points_on(map, others, points:slice(1, 1, 1))
  local measured, classes = map.groups.points:take(shown):transpose(), map.groups.classes:take(shown)
  return {
    probabilities = map:probabilities(points):transpose():reshape(-1, #ys, #xs),
    evidence = ((1.6 - map.evidence:distance(points, nearby)) / 0.8):clamp(0, 1):reshape(#ys, #xs),
    x = measured[axes[1].index],
    y = axes[2] and measured[axes[2].index] or classes:totensor(),
    classes = classes,
  }
end

---@param map mn.Map
---@param axes mn.Setting[]
---@param advice mn.Advice[]
---@return mn.plot.Arrow[]
local function arrows_of(map, axes, advice)
  local function place(values, class)
    local y = axes[2] and Space.position(axes[2], values[axes[2].name])
    return { Space.position(axes[1], values[axes[1].name]), y or Space.position({ levels = map.classes }, class) }
  end
  local arrows = {}
  for index, one in ipairs(advice) do
    arrows[index] = { from = place(one.from, one.present.class), to = one.to and place(one.to, one.want) }
  end
  return arrows
end

---@param map mn.Map
---@param options? mn.DiagramOptions
---@return mn.Figure
local function diagram(map, options)
  options = check_options(options, { "x", "y", "slices", "advice", "title", "width", "height" })
  local advice = options.advice and options.advice.from and { options.advice } or options.advice or {}
  local x, y, others = options.x and map.space:find(options.x), options.y and map.space:find(options.y), {}
  if x and x == y then
    fail("x and y are both %s; choose two different settings", x.name)
  end
  for _, setting in ipairs(ranked(map, advice)) do
    local taken = setting == x or setting == y or setting.tie ~= nil
    if not taken and not (x and y) then
      x, y = x or setting, x and setting or y
    elseif not taken then
      others[#others + 1] = setting
    end
  end
  local axes, panels = { x, y }, {}
  local slices, columns = choose_slices(map, others, options.slices, advice)
  local titles, common = describe(others, slices)
  local stages = #advice == 1 and #slices == 2 and not options.slices and { "now", "advised" }
  if stages and not titles[1] then
    slices, columns, stages = { slices[1] }, 1, nil
  end
  for index, slice in ipairs(slices) do
    panels[index] = panel_of(map, axes, others, slice, math.floor(math.max(math.sqrt(LATTICE / #slices), 40)))
    panels[index].title = stages and stages[index] .. ": " .. titles[index] or titles[index]
    panels[index].stage = stages and stages[index]
  end
  return draw_phases({
    x = x,
    y = y or { label = map.outcome or "class", levels = map.classes },
    classes = map.classes,
    heading = map.outcome,
    subtitle = common ~= "" and "at " .. common or nil,
    panels = panels,
    columns = columns,
    arrows = arrows_of(map, axes, advice),
  }, options)
end

return diagram
