---Chooses a map's axes and slices, and works out what each panel of its phase diagram shows.
local Space = require "meniscus.map.space"
local draw_phases = require "meniscus.plot.phases"
local fail = require "meniscus.fail"
local indices = require "meniscus.indices"
local option = require "meniscus.options"
local tensor = require "meniscus.tensor"

---@class mn.DiagramOptions: mn.plot.Options
---@field x? string a setting; by default the one that the advice changes most, or else the most influential
---@field y? string by default the next such
---@field slices? table<string, any> a value, or a list with one for each panel, for some of the other settings
---@field advice? mn.Advice|mn.Advice[] drawn as arrows; a list is numbered

---A value for each setting that is not on an axis, by the setting's index.
---@alias mn.map.Slice table<integer, number|string>

local MOST_PANELS, FEW_LEVELS, GRID_LEVELS = 24, 4, 12
local LATTICE, SLICE_REACHES, WORTH_SLICING, STAND_INS = 9000, 0.6, 0.05, 30

---The settings, with those first that the advice changes most, and then those with most influence.
---One with few levels makes a poor axis and a good slice.
---@param map mn.Map
---@param advice mn.Advice[]
---@return mn.Setting[]
local function ranked(map, advice)
  local scores = {}
  for index, setting in ipairs(map.settings) do
    scores[index] = setting.influence * (#setting.levels > FEW_LEVELS and 1 or 0.2) - (setting.tie and 1e3 or 0)
  end
  for _, change in ipairs(#advice == 1 and advice[1].changes or {}) do
    local index = map.space:find(change.name).index
    scores[index] = scores[index] + 1 + 10 * math.abs(change.share)
  end
  return tensor(scores):argsort(1, true):lookup(map.settings)
end

---Round values at even quantiles of the data, so that a level that was hardly tested gets no panel.
---@param map mn.Map
---@param setting mn.Setting
---@param count integer
---@return (number|string)[]
local function spread(map, setting, count)
  local sorted, values = map.groups.points:transpose()[setting.index]:sort(), {}
  for part = 1, count do
    local position = sorted[math.ceil(#sorted * (part - 0.5) / count)]
    local value = setting.levels[math.floor(position + 0.5)]
    if setting.low then
      local exact = setting.low + position * (setting.high - setting.low)
      local scale = setting.log and exact or setting.high - setting.low
      local unit = 10 ^ math.floor(math.log(scale / (#setting.levels <= GRID_LEVELS and 1e4 or 20), 10))
      value = math.floor(exact / unit + 0.5) * unit
    end
    values[#values + 1] = value ~= values[#values] and value or nil
  end
  return values
end

---@param others mn.Setting[]
---@param values table<string, number|string>
---@return mn.map.Slice
local function slice_through(others, values)
  local slice = {}
  for _, setting in ipairs(others) do
    slice[setting.index] = values[setting.name]
  end
  return slice
end

---Which slice lies nearest to another, and how far off it is.
---@param others mn.Setting[]
---@param slices mn.map.Slice[]
---@param sought mn.map.Slice
---@return integer index
---@return number distance
local function nearest_slice(others, slices, sought)
  local distances = tensor.zeros(#slices)
  for index, slice in ipairs(slices) do
    for _, setting in ipairs(others) do
      local gap = Space.position(setting, slice[setting.index]) - Space.position(setting, sought[setting.index])
      distances[index] = distances[index] + math.min(math.abs(gap), 1)
    end
  end
  return distances:argmin(), distances:min()
end

---The slices that the ends of the arrows lie in.
---@param others mn.Setting[]
---@param advice mn.Advice[]
---@return mn.map.Slice[]
local function slices_along(others, advice)
  local slices = {}
  for _, one in ipairs(advice) do
    for _, values in ipairs { one.from, one.to } do
      local slice = slice_through(others, values)
      local fresh = not slices[1] or #slices < MOST_PANELS and select(2, nearest_slice(others, slices, slice)) > 0
      slices[#slices + 1] = fresh and slice or nil
    end
  end
  return slices
end

---For each other setting, the values to cut it at: the user's, or else several for the first one or two.
---@param map mn.Map
---@param others mn.Setting[] ranked
---@param given table<string, any>?
---@param advice? mn.Advice
---@return (number|string)[][]
local function cuts_of(map, others, given, advice)
  local cuts, places = {}, {}
  for place, setting in ipairs(others) do
    local sliced = not given and (place == 1 or place == 2 and setting.influence >= WORTH_SLICING)
    local count = not sliced and 1 or #setting.levels <= FEW_LEVELS and 12 or setting.low and 3 or FEW_LEVELS
    cuts[place] = advice and { (advice.to or advice.from)[setting.name] } or spread(map, setting, count)
    places[setting] = place
  end
  map.space:each(given, function(setting, values)
    local place = places[setting] or fail("%s is on an axis or follows another, so it cannot be sliced", setting.name)
    for index, value in ipairs(type(values) == "table" and values or { values }) do
      cuts[place][index] = Space.value(setting, value)
    end
  end, true)
  return cuts
end

---Every combination of the cuts.
---@param others mn.Setting[]
---@param cuts (number|string)[][]
---@return mn.map.Slice[] slices
---@return integer? columns of panels, if more than one setting is cut several times
local function combine(others, cuts)
  local total, columns, slices = 1, nil, {}
  for _, values in ipairs(cuts) do
    columns, total = columns or total > 1 and #values > 1 and total or nil, total * #values
    if total > MOST_PANELS then
      fail("a diagram has at most %d panels; give fewer slices", MOST_PANELS)
    end
  end
  for index = 1, total do
    local rest = index - 1
    slices[index] = {}
    for place, values in ipairs(cuts) do
      slices[index][others[place].index], rest = values[rest % #values + 1], rest // #values
    end
  end
  return slices, columns
end

---The slice's settings in words: those that differ between panels, and those that do not.
---@param settings mn.Setting[]
---@param slices mn.map.Slice[]
---@return string[] titles
---@return string common
local function describe(settings, slices)
  local titles, common = {}, {}
  for _, setting in ipairs(settings) do
    local words, varies = {}, false
    for index, slice in ipairs(slices[1][setting.index] and slices or {}) do
      local unit = setting.unit and " " .. setting.unit or ""
      words[index] = ("%s = %s%s"):format(setting.name, Space.show(slice[setting.index]), unit):gsub(" ", "\u{A0}")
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
---Among many settings hardly any do, and then those that are nearest in the influential ones stand in.
---@param map mn.Map
---@param others mn.Setting[]
---@param point mn.Tensor on the slice
---@return mn.Indices shown
---@return mn.Indices nearby those that can count as evidence
local function points_on(map, others, point)
  local _, owners = map.space:features(point)
  local gaps = ((map.evidence.tested - map.evidence:place(point)) ^ 2):matmul(indices(owners):one_hot(#map.space))
  local level, scattered = tensor.ones(#gaps), tensor.zeros(#gaps)
  local total, weighted = scattered, scattered ---@type mn.Tensor, mn.Tensor
  for _, setting in ipairs(others) do
    local gap = gaps:slice(2, setting.index, setting.index):reshape(-1)
    total, weighted = total + gap, weighted + gap * setting.influence
    if #setting.levels <= GRID_LEVELS or not setting.low then
      level = level * gap:le(gap:min() + 1e-6)
    else
      scattered = scattered + gap
    end
  end
  local shown, near = (level * scattered:le(SLICE_REACHES ^ 2)):nonzero(), total:lt(1.5):nonzero()
  if #shown < STAND_INS / 2 and #others > 3 and #near > #shown then
    shown = near:take(weighted:take(near):argsort():slice(1, math.min(#near, STAND_INS)))
  end
  return shown, total:le(4):nonzero()
end

---@param map mn.Map
---@param axes mn.Setting[]
---@param others mn.Setting[]
---@param slice mn.map.Slice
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
      local known = columns[tie.leader.index] or columns[index]
      local other = tie.factor > 0 and known or 1 - known
      columns[index], columns[tie.leader.index] = columns[index] or other, columns[tie.leader.index] or other
    end
  end
  local points = tensor.stack(columns, 3):reshape(-1, #columns)
  local shown, nearby = points_on(map, others, points:slice(1, 1, 1))
  local measured, classes = map.groups.points:take(shown):transpose(), map.groups.classes:take(shown)
  return {
    probabilities = map:probabilities(points):transpose():reshape(-1, #ys, #xs),
    evidence = ((2 - map.evidence:distance(points, nearby)) / 0.8):clamp(0, 1):reshape(#ys, #xs),
    x = measured[axes[1].index],
    y = axes[2] and measured[axes[2].index] or classes:totensor(),
    classes = classes,
    arrows = {},
  }
end

---Puts each arrow on the panel where it ends, and the first one's start on the panel where that lies.
---@param scales (mn.Setting|mn.plot.Scale)[] the second has no name if it lists the classes
---@param advice mn.Advice[]
---@param panel_at fun(values: table<string, number|string>): mn.plot.Panel
local function add_arrows(scales, advice, panel_at)
  local function place(values, class)
    local x, y = table.unpack(scales --[[@as mn.Setting[] ]])
    return { Space.position(x, values[x.name]), Space.position(y, y.name and values[y.name] or class) }
  end
  for index, one in ipairs(advice) do
    local from, start = place(one.from, one.present.class), panel_at(one.from)
    if one.to then
      table.insert(panel_at(one.to).arrows, { from = from, to = place(one.to, one.want), number = advice[2] and index })
    end
    if index == 1 then
      table.insert(start.arrows, { from = from })
    end
  end
end

---@param map mn.Map
---@param options? mn.DiagramOptions
---@return mn.Figure
local function diagram(map, options)
  options = option.check(options, { "x", "y", "slices", "advice", "title", "width", "height" })
  local advice = options.advice and options.advice.from and { options.advice } or options.advice or {}
  local x, y, others = options.x and map.space:find(options.x), options.y and map.space:find(options.y), {}
  if x and x == y then
    fail("x and y are both %s; choose two different settings", x.name)
  end
  local function drawn(setting, along)
    return along and (along == setting or along.tie and along.tie.leader == setting)
  end
  for _, setting in ipairs(ranked(map, advice)) do
    local taken = drawn(setting, x) or drawn(setting, y) or setting.tie
    if not taken and not (x and y) then
      x, y = x or setting, x and setting or y
    elseif not taken then
      others[#others + 1] = setting
    end
  end
  x, y = x or y, x and y
  local slices, columns = slices_along(others, advice), nil
  if options.slices or not advice[1] then
    slices, columns = combine(others, cuts_of(map, others, options.slices, advice[1]))
  end

  local titles, common = describe(map.settings, slices)
  local staged, panels = not options.slices and #advice == 1 and titles[1] and { "now: ", "advised: " }, {}
  for index, slice in ipairs(slices) do
    panels[index] = panel_of(map, { x, y }, others, slice, math.floor(math.max(math.sqrt(LATTICE / #slices), 40)))
    panels[index].title = staged and staged[index] .. titles[index] or titles[index]
  end
  local scales = { x, y or { label = map.outcome or "class", levels = map.classes } }
  add_arrows(scales, advice, function(values)
    return panels[nearest_slice(others, slices, slice_through(others, values))]
  end)
  return draw_phases({
    x = scales[1],
    y = scales[2],
    classes = map.classes,
    heading = map.outcome,
    subtitle = common ~= "" and "at " .. common or nil,
    panels = panels,
    columns = columns or math.ceil(#slices / math.ceil(#slices / (#slices == 4 and 2 or 4))),
  }, options)
end

return diagram
