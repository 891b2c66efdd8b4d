local Answers = require "meniscus.learning.answers"
local agree = require "meniscus.labels.agree"
local fail = require "meniscus.fail"
local gather = require "meniscus.project.gather"
local given_labels = require "meniscus.labels.given"
local groups = require "meniscus.pool.groups"
local import = require "meniscus.project.import"
local indices = require "meniscus.indices"
local notify = require "meniscus.notify"
local settings = require "meniscus.project.settings"
local tensor = require "meniscus.tensor"
local text = require "meniscus.text"

---A pool whose true classes are known, so that it can answer in place of a person.
---@class mn.LabelledSet
---@field pool mn.Pool
---@field items mn.Indices those with a class, ascending
---@field truth mn.Indices their classes
---@field classes string[]
---@field groups? mn.Indices their groups, if any two share one
---@field graphs? mn.PixelGraph[] the items', if each split is to tune a GCN
---@field group_sizes? mn.Tensor how many of each class (columns) each group (rows) has

---@param set mn.LabelledSet
---@return mn.LabelledSet
local function with_groups(set)
  local numbers, count = set.pool:groups(set.items)
  if numbers and count > 1 then
    local truth, sizes = set.truth:totensor(), {}
    for class = 1, #set.classes do
      sizes[class] = numbers:take(truth:eq(class):nonzero()):counts(count)
    end
    set.groups, set.group_sizes = numbers, tensor.stack(sizes, 2)
  elseif numbers then
    notify("%s is all one group, so it is split by image, and the scores will flatter", set.pool.path)
  end
  return set
end

---@param answers mn.Answers
---@return mn.Assignment[]
local function assignments_of(answers)
  local assignments = {}
  for index, item in ipairs(answers.items) do
    assignments[index] = { item = item, file = "", label = answers.classes[answers.labels[index]] }
  end
  return assignments
end

---The folders' names answer, unless the project's labels show that the folders are something other than classes.
---@param pool mn.Pool
---@param store? mn.Store
---@return mn.Assignment[]
local function true_labels(pool, store)
  local given, is_class = {}, {}
  for _, assignment in ipairs(agree(given_labels(pool))) do
    given[#given + 1] = import.meaning(assignment.label) == "training" and assignment or nil
    is_class[text.key(assignment.label)] = true
  end
  local taught = store and gather(store, pool) or Answers.new()
  for _, class in ipairs(not pool.table and taught.classes or {}) do
    if is_class[text.key(class)] then
      return given
    end
  end
  return taught.items[1] and assignments_of(taught) or given
end

---@param source string|mn.Pool|mn.Project class folders, a table with a `label` column, or a pool with taught labels
---@param given mn.EpisodeOptions|mn.SimulateOptions whose encoder and precision serve for a path
---@return mn.LabelledSet
local function labelled_set(source, given)
  local pool, store = source --[[@as mn.Pool]], nil ---@type mn.Pool, mn.Store?
  local project = type(source) == "table" and rawget(source, "pool") and source --[[@as mn.Project]]
  if project or type(source) == "string" then
    pool, store = settings.peek(project and project.pool.path or tostring(source), {
      project = project and project:folder() or nil,
      encoder = given.encoder --[[@as any]],
      precision = given.precision,
      group = given.group,
    }, true)
  elseif type(pool) ~= "table" or not pool.native then
    fail("a labelled set is a path, a pool or a project, not a %s", type(source))
  elseif pool.tuned then
    fail("the GCN of %s has seen labels that a test would use; give the path instead of the project's pool", pool.path)
  elseif given.group then
    groups.assign(pool, given.group)
  end
  local assignments = (store or given_labels(pool)[1]) and true_labels(pool:encode(), store) or {}
  if not assignments[1] then
    fail('%s has no labels to answer with: a subfolder for each class, a "label" column or taught ones', pool.path)
  end
  table.sort(assignments, function(a, b)
    return a.item < b.item
  end)
  local known = Answers.new()
  for _, assignment in ipairs(assignments) do
    known:add(assignment.item, assignment.label)
  end
  if #known.classes < 2 or #known.items < 2 * #known.classes then
    local found = ("%s in %s"):format(text.count(#known.items, "label"), text.count(#known.classes, "class"))
    fail("%s has %s; a simulation needs two classes or more, and two labels a class", pool.path, found)
  elseif #known.items < #pool then
    notify("%d of %d have no class and take no part", #pool - #known.items, #pool)
  end
  local items, truth = indices(known.items), indices(known.labels)
  local graphs = given.tune and require "meniscus.learning.tuned".graphs(pool, items) or nil
  return with_groups { pool = pool, items = items, truth = truth, classes = known.classes, graphs = graphs }
end

return labelled_set
