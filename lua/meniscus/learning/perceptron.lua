---The MLP as a learner's classifier. It reads the images' positions in the space, and starts afresh at each fit.
local indices = require "meniscus.indices"
local lists = require "meniscus.lists"
local mlp = require "meniscus.mlp"
local native = require "meniscus.native.model"
local parts_of = require "meniscus.learning.parts"
local tensor = require "meniscus.tensor"

---@class mn.Perceptron: mn.Classifier
---@field situation mn.Situation
---@field layers mn.Tensor[] that take positions as they are
---@field labelled integer
local Perceptron = {}
Perceptron.__index = Perceptron

local CHUNK = 2048

---@param learner mn.Learner
---@param items mn.Indices
---@return mn.Tensor
local function positions_of(learner, items)
  local chunks = {}
  for chunk in lists.chunks(#items, CHUNK) do
    chunks[#chunks + 1] = native.project(learner.space.parts, learner.features(items:take(chunk)))
  end
  return tensor.concat(chunks)
end

---@param learner mn.Learner
---@param answers mn.Answers
---@param situation mn.Situation
---@return mn.Perceptron
function Perceptron.fit(learner, answers, situation)
  local positions = positions_of(learner, indices(answers.items))
  -- Positions have a variance of about a half in all, and the network's first weights expect 1 for each input.
  local gain = math.sqrt(2 * positions:size(2))
  local network <close> = mlp.fit(positions * gain, answers.labels, { classes = #answers.classes })
  local layers = network:layers()
  layers[1] = tensor.concat { layers[1]:slice(1, 1, -2) * gain, layers[1]:slice(1, -1) }
  local probabilities = network:probabilities(situation.shortlist.points.positions * gain)
  return setmetatable({
    classes = answers.classes,
    scores = probabilities:maximum(1e-30):log(),
    backing = probabilities:max(2),
    sharpness = 1,
    situation = situation,
    layers = layers,
    labelled = #answers.labels,
  }, Perceptron)
end

---@param extra? table<string, string|mn.Tensor> how its features are made
---@return mn.native.Model
function Perceptron:model(extra)
  local situation, weights = self.situation, tensor.zeros(#self.situation.labelled, #self.classes)
  local parts = parts_of(situation.shortlist, situation.labelled, weights, self.classes, extra)
  parts.ceiling = tensor { (self.labelled + 1) / (self.labelled + 2) }
  for index, layer in ipairs(self.layers) do
    parts["mlp." .. index] = layer
  end
  parts.landmarks, parts.landmark_scores = nil, nil
  return native.new(parts)
end

return Perceptron
