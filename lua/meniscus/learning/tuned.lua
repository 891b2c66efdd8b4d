---Tunes a pool's GCN on a few of its labels.
local fail = require "meniscus.fail"
local graph = require "meniscus.graph"
local tensor = require "meniscus.tensor"

local tuned = {}

local LABELS_A_CLASS = 5

---@param pool mn.Pool
---@param items mn.Indices
---@return mn.PixelGraph[]
function tuned.graphs(pool, items)
  if pool.table or not pool:encode().encoder:gcn() then
    fail("only a GCN can be tuned: give a folder of images, with --encoder gcn or gcn-geometry")
  end
  local graphs = {}
  for index, item in ipairs(items) do
    local image <close> = pool:image(item)
    graphs[index] = graph.pixels(image, { view = pool.view })
  end
  return graphs
end

---Draws about `each` of every class. Where a class has fewer, the others make up the number.
---@param labels mn.Indices
---@param classes integer
---@param each integer
---@param random mn.Random
---@return mn.Indices positions among the labels
function tuned.draw(labels, classes, each, random)
  local turns = tensor.zeros(#labels)
  for class = 1, classes do
    local members = labels:totensor():eq(class):nonzero()
    turns[members] = random:permutation(#members):totensor()
  end
  return turns:argsort():slice(1, math.min(#labels, each * classes))
end

---A set's pool as a GCN sees it that was tuned on training images alone.
---@param set mn.LabelledSet
---@param training mn.Indices positions in the set
---@param random mn.Random
---@return mn.Pool pool with only `features`, `blocks` and `groups`, for the set's items
---@return mn.Indices tuned_on positions among the training images
function tuned.for_split(set, training, random)
  local chosen, graphs = tuned.draw(set.truth:take(training), #set.classes, LABELS_A_CLASS, random), {}
  for index, position in ipairs(training:take(chosen)) do
    graphs[index] = set.graphs[position]
  end
  local untuned = set.pool.encoder:gcn() --[[@as mn.Gcn]]
  local embedded = untuned:tune(graphs, set.truth:take(training:take(chosen)), { random = random }):embed(set.graphs)
  local rows = tensor.zeros(#set.pool, embedded:size(2) + 2)
  rows[set.items] = tensor.concat({ embedded, set.pool:features(set.items):slice(2, -2) }, 2)
  local pool = {}
  function pool.features(_, items)
    return rows:take(items)
  end
  function pool.blocks()
    return set.pool:blocks()
  end
  function pool.groups(_, items)
    return set.pool:groups(items)
  end
  return pool --[[@as mn.Pool]], chosen
end

return tuned
