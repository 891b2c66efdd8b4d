local Ensemble = require "meniscus.map.ensemble"
local Evidence = require "meniscus.map.evidence"
local Space = require "meniscus.map.space"
local fail = require "meniscus.fail"
local indices = require "meniscus.indices"
local report = require "meniscus.map.report"
local tensor = require "meniscus.tensor"
local text = require "meniscus.text"

---Which class each combination of settings gives. Printing it shows how far it can be trusted.
---@class mn.Map
---@field settings mn.Setting[] those that vary
---@field classes string[]
---@field notes string[] what was left out, and what deserves care
---@field outcome? string what the classes are of, such as their column's heading
---@field space mn.map.Space
---@field labels mn.Indices each row's class
---@field groups mn.map.Groups
---@field ensemble mn.map.Ensemble
---@field evidence mn.map.Evidence
local Map = {}
Map.__index = Map

---Rows that have the same settings.
---@class mn.map.Groups
---@field of_row mn.Indices
---@field points mn.Tensor
---@field classes mn.Indices each one's commonest class

local MOST_CLASSES, FEWEST_GROUPS, TINY_CLASS = 50, 5, 5

---@param name any
---@return string key the same for 1 and 1.0, and for Crack and crack
---@return number? number
local function class_key(name)
  local key = text.key(tostring(name))
  local number = key:find("^%-?%d+[.,]?0*$") and tonumber(key:match("^%-?%d+"))
  return number and tostring(number) or key, number or nil
end

---@param outcomes any[]
---@return string[] classes numbers first and in order, then the rest by name
---@return mn.Indices labels
local function number_classes(outcomes)
  local found, by_key, by_spelling, classes, labels = {}, {}, {}, {}, {}
  for _, outcome in ipairs(outcomes) do
    if not by_spelling[outcome] then
      local key, number = class_key(outcome)
      if not by_key[key] then
        by_key[key] = { key = key, rank = number or math.huge, name = number and key or text.tidy(tostring(outcome)) }
        found[#found + 1] = by_key[key]
      end
      by_spelling[outcome] = by_key[key]
    end
    if #found > MOST_CLASSES then
      fail("there are over %d classes; if the outcome is a measurement, sort it into a few bands first", MOST_CLASSES)
    end
  end
  table.sort(found, function(a, b)
    return a.rank < b.rank or a.rank == b.rank and a.key < b.key
  end)
  for label, class in ipairs(found) do
    classes[label], class.label = class.name, label
  end
  for row, outcome in ipairs(outcomes) do
    labels[row] = by_spelling[outcome].label
  end
  return classes, indices(labels)
end

---@param points mn.Tensor
---@param labels mn.Indices
---@param classes integer
---@return mn.map.Groups
---@return mn.Tensor counts of rows, by group and class
local function group(points, labels, classes)
  local order = indices.range(#points)
  for column = 1, points:size(2) do
    order = order:take(points:slice(2, column, column):reshape(-1):take(order):argsort())
  end
  local sorted = points:take(order)
  local differs = sorted:slice(1, 2):ne(sorted:slice(1, 1, -2)):any(2)
  local starts, ends = tensor.concat { { 1 }, differs }, tensor.concat { differs, { 1 } }
  local running = tensor.concat { tensor.zeros(1, classes), labels:take(order):one_hot(classes):cumsum(1)[ends] }
  local counts = running:slice(1, 2) - running:slice(1, 1, -2)
  local of_row = indices(starts:cumsum():take(order:totensor():argsort()):totable())
  return { of_row = of_row, points = sorted[starts], classes = counts:argmax(2) }, counts
end

---@param self mn.Map
---@param counts mn.Tensor
---@param constant string[]
local function add_notes(self, counts, constant)
  local notes, tiny, tested = self.notes, {}, counts:gt(0):sum(1)
  if constant[1] then
    notes[#notes + 1] = "constant, so left out: " .. table.concat(constant, ", ")
  end
  for _, setting in ipairs(self.settings) do
    if setting.tie then
      notes[#notes + 1] = ("%s in every row, so their effects cannot be told apart, and advice keeps them so"):format(
        report.tie(setting, setting.tie)
      )
    end
  end
  for label, class in ipairs(self.classes) do
    tiny[#tiny + 1] = tested[label] < TINY_CLASS and ('"%s" (at %.0f)'):format(class, tested[label]) or nil
  end
  if tiny[1] then
    notes[#notes + 1] = ("tiny classes, seen at under %d settings and so too rare to map well: %s"):format(
      TINY_CLASS,
      table.concat(tiny, ", ")
    )
  end
end

---@param columns mn.map.Column[]
---@param outcomes any[] each row's class
---@param notes string[]
---@param outcome? string
---@return mn.Map
local function fit(columns, outcomes, notes, outcome)
  local classes, labels = number_classes(outcomes)
  if #classes < 2 then
    local cause = classes[1] and ('all rows are "%s"'):format(classes[1]) or "no row has a class and every setting"
    fail("a map needs two classes or more, but %s", cause)
  end
  local space, points, constant = Space.of(columns)
  local groups, counts = group(points, labels, #classes)
  if #groups.points < FEWEST_GROUPS then
    fail("a map needs at least %d different combinations of settings, not %d", FEWEST_GROUPS, #groups.points)
  end
  local features, owners = space:features(points)
  local self = setmetatable({
    settings = table.move(space, 1, #space, 1, {}),
    classes = classes,
    notes = notes,
    outcome = outcome,
    space = space,
    labels = labels,
    groups = groups,
    ensemble = Ensemble.fit(features, labels, #classes, groups),
    evidence = Evidence.of(space, groups.points),
  }, Map)
  local influences = self.ensemble.gains:matmul(indices(owners):one_hot(#space))
  for index, setting in ipairs(self.settings) do
    setting.influence = influences[index]
  end
  add_notes(self, counts, constant)
  return self
end

---The probability of each class at some settings.
---@param settings table<string, number|string> a value for each
---@return table<string, number> probabilities by class
---@return string likeliest
function Map:at(settings)
  local row, by_class = self:probabilities(tensor { self.space:point(self.space:values(settings)) })[1], {}
  for label, class in ipairs(self.classes) do
    by_class[class] = row[label]
  end
  return by_class, self.classes[row:argmax()]
end

---The probabilities at many points, with a row for each and a column for each class.
---@param points mn.Tensor a column for each setting: a share of its tested range, or the number of one of its texts
---@return mn.Tensor
function Map:probabilities(points)
  return self.ensemble:probabilities((self.space:features(points)))
end

---The smallest change of settings that lands safely inside a class's region.
---```lua
---local speed, outcome = {}, {}
---for run = 1, 30 do
---  speed[run], outcome[run] = run, run > 20 and "satellites" or "clean"
---end
---print(mn.map.fit({ speed = speed }, outcome):advise({ speed = 25 }, "clean", { step = { speed = 2 } }))
---```
---@param from table<string, number|string> the present value of each setting
---@param want string|integer a class
---@param options? mn.AdviceOptions
---@return mn.Advice
function Map:advise(from, want, options)
  for label, class in ipairs(self.classes) do
    if class_key(class) == class_key(want) then
      return require "meniscus.map.advice"(self, from, label, options)
    end
  end
  return fail('there is no class "%s"%s', want, require "meniscus.spelling".hint(tostring(want), self.classes))
end

---Draws phase diagrams over two settings, with a panel for each slice through the others.
---@param options? mn.DiagramOptions
---@return mn.Figure
function Map:plot(options)
  return require "meniscus.map.diagram"(self, options)
end

---What printing the map shows, as plain data.
---@return mn.MapSummary
function Map:summary()
  return report.summary(self)
end

---@return string
function Map:__tostring()
  return report.text(self)
end

return fit
