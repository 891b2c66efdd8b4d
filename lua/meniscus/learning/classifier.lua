---Kernel ridge regression on one-hot labels, with calibrated confidence.
local Space = require "meniscus.learning.space"
local indices = require "meniscus.indices"
local json = require "meniscus.host.json"
local native = require "meniscus.native.model"
local tensor = require "meniscus.tensor"

---@class mn.Classifier
---@field situation mn.Situation
---@field classes string[]
---@field weights mn.Tensor a row for each labelled row of the shortlist
---@field scores mn.Tensor a row for each row of the shortlist
---@field held_out mn.Tensor each label's scores, had it been left out
---@field labels mn.Indices
---@field sharpness number multiplies the scores before the softmax
local Classifier = {}
Classifier.__index = Classifier

Classifier.NOISE = 0.03

local BALANCE = 0.3
local CHUNK = 4096
local USUAL_SHARPNESS, SHARPNESS_SPREAD = 7, 0.25

---@param kernel mn.Tensor
---@param ridge number
---@return mn.Tensor
local function with_ridge(kernel, ridge)
  return kernel + ridge * tensor.identity(#kernel)
end

---@param kernel mn.Tensor among the labelled
---@param targets mn.Tensor
---@return mn.Tensor weights
---@return mn.Tensor held_out
local function solve_exactly(kernel, targets)
  local inverse = with_ridge(kernel, Classifier.NOISE):inverse { assume = "positive" }
  local weights = inverse:matmul(targets)
  return weights, targets - weights / inverse:diagonal():reshape(-1, 1)
end

---With more labels than a shortlist holds, all of them count, but only the shortlist's carry weights (Nyström).
---@param learner mn.Learner
---@param answers mn.Answers
---@param situation mn.Situation
---@param kernel mn.Tensor among the shortlist's labelled rows
---@return mn.Tensor weights
---@return mn.Tensor held_out for the first few thousand of a shuffle of the labels
---@return mn.Indices labels of those
local function solve_through_basis(learner, answers, situation, kernel)
  local shortlist, basis = situation.shortlist, situation.labelled
  local positions, links = shortlist.points.positions:take(basis), shortlist.links:take(basis)
  local whitening = with_ridge(kernel, 1e-3):cholesky():inverse { assume = "lower" }
  local order = require "meniscus.random"(0):permutation(#answers.items)
  local items, labels = indices(answers.items):take(order), indices(answers.labels):take(order)

  local gram, moments = tensor.zeros(#basis, #basis), tensor.zeros(#basis, #answers.classes)
  local sample, sample_labels
  for first = 1, #items, CHUNK do
    local last = math.min(first + CHUNK - 1, #items)
    local points = learner.space:place(learner.features(items:slice(first, last)))
    local likeness = Space.kernel(points, points.positions:squared_distances(positions), links)
    local rows = likeness:matmul(whitening, { transpose = "right" })
    gram = gram + rows:matmul(rows, { transpose = "left" })
    moments = moments + rows:matmul(labels:slice(first, last):one_hot(#answers.classes), { transpose = "left" })
    sample, sample_labels = sample or rows, sample_labels or labels:slice(first, last)
  end

  local inverse = with_ridge(gram, Classifier.NOISE):inverse { assume = "positive" }
  local solution = inverse:matmul(moments)
  local leverage = (sample:matmul(inverse) * sample):sum(2, true):clamp(0, 0.99)
  local held_out = (sample:matmul(solution) - leverage * sample_labels:one_hot(#answers.classes)) / (1 - leverage)
  return whitening:matmul(solution, { transpose = "left" }), held_out, sample_labels
end

---The sharpness that best explains the held-out scores, drawn towards the usual one while labels are few.
---A class's only label says nothing here: held out, it cannot be right.
---@param held_out mn.Tensor
---@param labels mn.Indices
---@return number
local function calibrate(held_out, labels)
  local targets = labels:one_hot(held_out:size(2))
  local counted = targets:sum(1):gt(1):take(labels)
  local best, least = USUAL_SHARPNESS, math.huge
  for step = -20, 20 do
    local logarithm = step * 0.05
    local sharpness = USUAL_SHARPNESS * math.exp(logarithm)
    local chances = ((held_out * sharpness):softmax() * targets):sum(2)
    local surprise = -(chances + 1e-3):log():dot(counted) + (logarithm / SHARPNESS_SPREAD) ^ 2 / 2
    if surprise < least then
      best, least = sharpness, surprise
    end
  end
  return best
end

---@param learner mn.Learner
---@param answers mn.Answers
---@param situation mn.Situation
---@return mn.Classifier
function Classifier.fit(learner, answers, situation)
  local likeness = situation.shortlist.kernel:take(situation.labelled)
  local kernel, labels = likeness:take(situation.labelled, 2), situation.labels
  local weights, held_out
  if #labels == #answers.labels then
    weights, held_out = solve_exactly(kernel, labels:one_hot(#answers.classes))
  else
    weights, held_out, labels = solve_through_basis(learner, answers, situation, kernel)
  end

  -- A class that claims little of the pool is given some benefit of the doubt.
  local scores = likeness:matmul(weights, { transpose = "left" })
  local shares = scores:maximum(0):mean(1) + 1e-6
  local balance = (shares / shares:mean()) ^ -BALANCE
  held_out = held_out * balance
  return setmetatable({
    situation = situation,
    classes = answers.classes,
    weights = weights * balance,
    scores = scores * balance,
    held_out = held_out,
    labels = labels,
    sharpness = calibrate(held_out, labels),
  }, Classifier)
end

---The native model, through which every prediction goes.
---@param texts? table<string, string> how its features are made
---@return mn.native.Model
function Classifier:model(texts)
  local shortlist, labelled = self.situation.shortlist, self.situation.labelled
  local weights = self.weights * self.sharpness
  local parts = {
    classes = json.encode(self.classes),
    support = shortlist.points.positions:take(labelled):transpose(),
    weights = weights * (1 - Space.GRAPH_SHARE),
    landmark_scores = shortlist.links:take(labelled):matmul(weights * Space.GRAPH_SHARE, { transpose = "left" }),
    ceiling = tensor { (#self.labels + 1) / (#self.labels + 2) },
  }
  for _, source in ipairs { shortlist.space.parts, texts } do
    for name, part in pairs(source) do
      parts[name] = part
    end
  end
  return native.new(parts)
end

return Classifier
