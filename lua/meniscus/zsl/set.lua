---Labelled examples for zero-shot experiments, from class folders, a table or a folder of .mat files.
local indices = require "meniscus.indices"
local labelled_set = require "meniscus.simulate.labelled_set"
local lfs = require "lfs"
local new_random = require "meniscus.random"
local pools = require "meniscus.pool"
local tensor = require "meniscus.tensor"

---@class mn.ZslSet: mn.LabelledSet
---@field features mn.Tensor a row for each of `truth`
---@field benchmark? mn.Benchmark

local sets = {}

local MOST_COMPONENTS = 128

---@param source string|mn.Pool
---@return boolean
function sets.is_benchmark(source)
  return type(source) == "string"
    and (lfs.attributes(source .. "/att_splits.mat") or lfs.attributes(source .. "/res101.mat")) ~= nil
end

---@param source string|mn.Pool
---@return boolean
function sets.has_images(source)
  if type(source) ~= "string" then
    return type(source) == "table" and not source.table
  end
  return not sets.is_benchmark(source) and not pools.is_table(source)
end

---Standardises features and keeps their principal components, since tuning fits on them thousands of times.
---No label takes part.
---@param features mn.Tensor
---@return mn.Tensor
function sets.condense(features)
  local deviations = features:std(1)
  local rows = (features - features:mean(1)) / (deviations + 0.1 * deviations:mean() + 1e-20)
  if rows:size(2) <= MOST_COMPONENTS then
    return rows
  end
  rows = rows:normalise()
  if #rows > rows:size(2) then
    return rows:matmul(select(2, rows:matmul(rows, { transpose = "left" }):eigen(MOST_COMPONENTS)))
  end
  local values, vectors = rows:matmul(rows, { transpose = "right" }):eigen(MOST_COMPONENTS)
  return vectors * values:maximum(0):sqrt()
end

---The first block of an encoder's features, which is its own summary of an image.
---@param features mn.Tensor
---@param encoder mn.Encoder
---@return mn.Tensor
function sets.summary(features, encoder)
  return features:slice(2, 1, encoder:blocks()[1].width)
end

---@param set mn.LabelledSet
local function sort_classes(set)
  local sorted, places = table.move(set.classes, 1, #set.classes, 1, {}), {}
  table.sort(sorted)
  for place, class in ipairs(sorted) do
    places[class] = place
  end
  local renumbered = {}
  for index, class in ipairs(set.classes) do
    renumbered[index] = places[class]
  end
  set.classes, set.truth = sorted, indices(renumbered):take(set.truth)
end

---@param source string|mn.Pool
---@param given { most: integer, encoder: string?, group: string? } `most` examples of a class are kept
---@return mn.ZslSet set whose features are as the source has them
function sets.open(source, given)
  local benchmark = sets.is_benchmark(source) and require "meniscus.zsl".benchmark(source --[[@as string]]) or nil
  if benchmark then
    source = pools.open(benchmark.features, { labels = benchmark.labels:lookup(benchmark.classes) })
  end
  local set = labelled_set(source, { encoder = given.encoder, group = given.group }) --[[@as mn.ZslSet]]
  sort_classes(set)
  local kept, random = tensor.zeros(#set.truth), new_random(1)
  for class = 1, #set.classes do
    local members = set.truth:totensor():eq(class):nonzero()
    kept[members:take(random:sample(#members, math.min(#members, given.most)))] = 1
  end
  local rows = kept:nonzero()
  set.items, set.truth, set.benchmark = set.items:take(rows), set.truth:take(rows), benchmark
  if set.groups then
    set.groups = set.groups:take(rows)
    local members = set.groups:one_hot(#set.group_sizes)
    set.group_sizes = members:matmul(set.truth:one_hot(#set.classes), { transpose = "left" })
  end
  set.features = set.pool:features(set.items)
  set.features = set.pool.encoder and sets.summary(set.features, set.pool.encoder) or set.features
  return set
end

return sets
