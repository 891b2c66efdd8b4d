---Kernel ridge regression on one-hot labels.
local Space = require "meniscus.learning.space"
local indices = require "meniscus.indices"
local lists = require "meniscus.lists"
local random = require "meniscus.random"
local tensor = require "meniscus.tensor"

local ridge = {}

ridge.NOISE = 0.03

local CHUNK = 2048

---@param kernel mn.Tensor
---@param noise number
---@return mn.Tensor
local function with_ridge(kernel, noise)
  return kernel + noise * tensor.identity(#kernel)
end

---A ridge fit, with what it takes to hold labels out of it without fitting again.
---@class mn.RidgeFit
---@field weights mn.Tensor
---@field items mn.Indices those that can be held out
---@field labels mn.Indices theirs
---@field positions mn.Tensor theirs, focused
---@field residuals mn.Tensor their targets less their fitted scores
---@field slack mn.Tensor the identity less the hat matrix, among them

---@param kernel mn.Tensor among the labelled
---@param answers mn.Answers
---@param situation mn.Situation
---@return mn.RidgeFit
local function fit_exactly(kernel, answers, situation)
  local inverse, labels = with_ridge(kernel, ridge.NOISE):inverse { assume = "positive" }, indices(answers.labels)
  local weights = inverse:matmul(labels:one_hot(#answers.classes))
  return {
    weights = weights,
    items = indices(answers.items),
    labels = labels,
    positions = situation.shortlist.focused:take(situation.labelled),
    residuals = ridge.NOISE * weights,
    slack = ridge.NOISE * inverse,
  }
end

---With more labels than a shortlist holds, all of them count, but only the shortlist's carry weights (Nyström).
---The first chunk of a shuffle, which keeps groups together, can be held out.
---@param kernel mn.Tensor among the shortlist's labelled rows
---@param answers mn.Answers
---@param learner mn.Learner
---@param situation mn.Situation
---@return mn.RidgeFit
local function fit_through_basis(kernel, answers, learner, situation)
  local shortlist, basis, classes = situation.shortlist, situation.labelled, #answers.classes
  local space, positions, links = shortlist.space, shortlist.focused:take(basis), shortlist.links:take(basis)
  local whitening = with_ridge(kernel, 1e-3):cholesky():inverse { assume = "lower" }
  local items = indices(answers.items)
  local order = random(0):uniform(#items):take(learner.groups(items) or indices.range(#items)):argsort()
  local labels = indices(answers.labels):take(order)
  items = items:take(order)

  local gram, moments, sample = tensor.zeros(#basis, #basis), tensor.zeros(#basis, classes), nil
  for chunk in lists.chunks(#items, CHUNK) do
    local points = space:place(learner.features(items:take(chunk)))
    local distances = (points.positions * space.focus):squared_distances(positions)
    local likeness = space:kernel(distances, Space.linked(points, links))
    local rows = likeness:matmul(whitening, { transpose = "right" })
    gram = gram + rows:matmul(rows, { transpose = "left" })
    moments = moments + rows:matmul(labels:take(chunk):one_hot(classes), { transpose = "left" })
    sample = sample or rows
  end

  local inverse = with_ridge(gram, ridge.NOISE):inverse { assume = "positive" }
  local solution = inverse:matmul(moments)
  return {
    weights = whitening:matmul(solution, { transpose = "left" }),
    items = items:slice(1, #sample),
    labels = labels:slice(1, #sample),
    positions = space:place(learner.features(items:slice(1, #sample))).positions * space.focus,
    residuals = labels:slice(1, #sample):one_hot(classes) - sample:matmul(solution),
    slack = tensor.identity(#sample) - sample:matmul(inverse):matmul(sample, { transpose = "right" }),
  }
end

---@param kernel mn.Tensor among the shortlist's labelled rows
---@param answers mn.Answers
---@param learner mn.Learner
---@param situation mn.Situation
---@return mn.RidgeFit
function ridge.fit(kernel, answers, learner, situation)
  return #situation.labels == #answers.labels and fit_exactly(kernel, answers, situation)
    or fit_through_basis(kernel, answers, learner, situation)
end

---Each label's scores, had it been left out with the rest of its group.
---@param fit mn.RidgeFit
---@param groups? mn.Indices
---@return mn.Tensor held_out
---@return mn.Tensor testable 0 for a label whose class would then be unknown, so that it could not be right
function ridge.hold_out(fit, groups)
  local targets = fit.labels:one_hot(fit.weights:size(2))
  local errors, left_out = fit.residuals / fit.slack:diagonal():reshape(-1, 1), targets
  if groups then
    local together = groups:totensor():eq(groups:totensor():reshape(-1, 1))
    errors, left_out = (fit.slack * together):solve(fit.residuals), together:matmul(targets)
  end
  return targets - errors, ((targets:sum(1) - left_out) * targets):any(2)
end

return ridge
