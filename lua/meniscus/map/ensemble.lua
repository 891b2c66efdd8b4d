---The classifier behind a map. No one model suits every process: networks follow smooth, slanted boundaries, and
---trees follow thresholds and ragged ones. Each kind is cross-validated, and weighted by how well it did.
local forest = require "meniscus.native.forest"
local indices = require "meniscus.indices"
local mlp = require "meniscus.mlp"
local new_random = require "meniscus.random"
local tensor = require "meniscus.tensor"

---@class mn.map.Ensemble
---@field folds mn.Indices each row's fold
---@field held_out mn.Tensor each row's probabilities, from models that saw no row with its settings
---@field gains mn.Tensor how much each feature tells of the class
---@field package members (fun(features: mn.Tensor): mn.Tensor)[][] by fold and kind
---@field package blend mn.map.Blend
local Ensemble = {}
Ensemble.__index = Ensemble

---@alias mn.map.Blend { weights: mn.Tensor, power: number }

local TREES, TREE_SAMPLE = 40, 12000
local FEW_SETTINGS, BLEND_SAMPLE = 600, 5000
local BATCH = 200
local SLIGHT = 0.02
local POWERS = { 1, 0.5, 0.7, 0.85, 1.2, 1.5, 2, 2.5, 3 }

-- From supple to stiff. `focus` says how far the features that the trees found idle are shrunk, since a network is
-- easily misled by them. `penalty` is the precision of the weights' prior.
local NETWORKS = {
  few = {
    { width = 32, focus = 0.5, spread = 3.5, steps = 500, rate = 0.02, penalty = 0.01 },
    { width = 32, focus = 1, spread = 3.5, steps = 300, rate = 0.02, penalty = 0.2 },
    { width = 32, focus = 0, spread = 3.5, steps = 400, rate = 0.01, penalty = 0.4 },
  },
  many = {
    { width = 64, focus = 0.25, spread = 5, steps = 1500, most_steps = 4500, rate = 0.005, penalty = 0.05 },
    { width = 32, focus = 0.5, spread = 3.5, steps = 1500, rate = 0.01, penalty = 0.2 },
    { width = 16, focus = 0.5, spread = 3.5, steps = 600, rate = 0.01, penalty = 2 },
  },
}

---Deals the groups out class by class, so that each fold gets its share of the rare ones.
---@param groups mn.map.Groups
---@param count integer
---@return mn.Indices folds of the rows
local function deal(groups, count)
  local order = (groups.classes:totensor() + new_random(0):uniform(#groups.classes) / 2):argsort()
  local turns, folds = order:totensor():argsort(), {}
  for turn = 1, #order do
    folds[turn] = (turn - 1) % count + 1
  end
  return indices(folds):take(turns):take(groups.of_row)
end

---Trains one fold's models.
---@param features mn.Tensor
---@param labels mn.Indices
---@param classes integer
---@param networks table[]
---@param random mn.Random
---@return (fun(features: mn.Tensor): mn.Tensor)[] members
---@return mn.Tensor gains
local function train(features, labels, classes, networks, random)
  local trees = forest.fit(features, labels, random, { classes = classes, trees = TREES, sample = TREE_SAMPLE })
  local gains, batches = trees:gains() + 1e-6, math.ceil(#features / BATCH)
  local shares = labels:counts(classes) / #labels
  local members = {
    -- Where the settings explain little, the weight goes to this one, which knows only how common each class is.
    function(queries)
      return tensor.zeros(#queries, 1) + shares
    end,
    function(queries)
      return trees:probabilities(queries)
    end,
  }
  for _, recipe in ipairs(networks) do
    local scales = recipe.spread * (gains / gains:max()) ^ recipe.focus
    local steps = math.max(recipe.steps, math.min(#features, recipe.most_steps or 0))
    local network = mlp.fit((features - 0.5) * scales, labels, {
      classes = classes,
      hidden = { recipe.width, recipe.width },
      epochs = math.ceil(steps / batches),
      batch = math.ceil(#features / batches),
      rate = recipe.rate,
      penalty = recipe.penalty / batches,
      random = random,
    })
    members[#members + 1] = function(queries)
      return network:probabilities((queries - 0.5) * scales)
    end
  end
  return members, gains / gains:sum()
end

---@param blend mn.map.Blend
---@param opinion fun(kind: integer): mn.Tensor
---@return mn.Tensor probabilities
local function mix(blend, opinion)
  local sum = 1e-6 ---@type any
  for kind = 1, #blend.weights do
    sum = blend.weights[kind] > 0 and opinion(kind) * blend.weights[kind] + sum or sum
  end
  return (sum:log() * blend.power):softmax()
end

---The weights, and the power that sharpens or softens their mixture, under which the true classes are likeliest.
---@param opinions mn.Tensor[] held-out probabilities, by kind
---@param truth mn.Tensor one-hot
---@param rows mn.Indices the ones to learn from
---@return mn.map.Blend
local function fit_blend(opinions, truth, rows)
  rows = rows:take(new_random(0):sample(#rows, math.min(#rows, BLEND_SAMPLE)))
  local taken, likelihoods = {}, {}
  truth = truth:take(rows)
  for kind, opinion in ipairs(opinions) do
    taken[kind] = opinion:take(rows)
    likelihoods[kind] = (taken[kind] * truth):sum(2) + 1e-4
  end
  local each, weights = tensor.stack(likelihoods, 2), tensor.ones(#opinions)
  -- One imagined row favours the first member, so that a small table never makes the map certain.
  local doubt = indices({ 1 }):counts(#opinions)
  for _ = 1, 60 do
    local credit = each * weights
    weights = ((credit / credit:sum(2, true)):sum(1) + doubt) / (#rows + 1)
  end
  weights = weights * weights:gt(SLIGHT):maximum(doubt)

  local best, most = nil, -math.huge
  for _, power in ipairs(POWERS) do
    local blend = { weights = weights, power = power }
    local mixed = mix(blend, function(kind)
      return taken[kind]
    end)
    -- The prior keeps a few easy rows from making the map sure of everything.
    local score = ((mixed * truth):sum(2) + 1e-4):log():sum() - 4 * math.log(power) ^ 2
    if score > most then
      best, most = blend, score
    end
  end
  return best --[[@as mn.map.Blend]]
end

---@param features mn.Tensor
---@param labels mn.Indices
---@param classes integer
---@param groups mn.map.Groups
---@return mn.map.Ensemble
function Ensemble.fit(features, labels, classes, groups)
  local few = #groups.classes <= FEW_SETTINGS
  local count, networks = math.min(#groups.classes, few and 10 or 5), few and NETWORKS.few or NETWORKS.many
  local self = setmetatable({ folds = deal(groups, count), members = {}, gains = 0 }, Ensemble)
  local folds, opinions = self.folds:totensor(), {}
  for fold = 1, count do
    local taught, held = folds:ne(fold):nonzero(), folds:eq(fold):nonzero()
    local members, gains = train(features:take(taught), labels:take(taught), classes, networks, new_random(0, fold))
    self.members[fold], self.gains = members, self.gains + gains / count
    for kind, member in ipairs(members) do
      opinions[kind] = opinions[kind] or tensor.zeros(#labels, classes)
      opinions[kind][held] = member(features:take(held))
    end
  end

  -- A fold's score must owe nothing to its own labels, so its blend is fitted on the other folds.
  local truth = labels:one_hot(classes)
  self.blend, self.held_out = fit_blend(opinions, truth, indices.range(#labels)), tensor.zeros(#labels, classes)
  for fold = 1, count do
    local held = folds:eq(fold):nonzero()
    self.held_out[held] = mix(fit_blend(opinions, truth, folds:ne(fold):nonzero()), function(kind)
      return opinions[kind]:take(held)
    end)
  end
  return self
end

---The mean over the folds' models, which between them have seen every row.
---@param features mn.Tensor
---@return mn.Tensor probabilities
function Ensemble:probabilities(features)
  return mix(self.blend, function(kind)
    local sum = 0 ---@type any
    for _, members in ipairs(self.members) do
      sum = members[kind](features) + sum
    end
    return sum / #self.members
  end)
end

return Ensemble
