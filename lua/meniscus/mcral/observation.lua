local indices = require "meniscus.indices"
local lazy = require "meniscus.learning.lazy"
local statistics = require "meniscus.statistics"

---How things stand at one moment of an episode. The scores are the classifier's on the validation set.
---Fields are computed on first use.
---@class mn.Observation
---@field size integer the number of images
---@field features mn.Tensor a row for each image
---@field labelled mn.Tensor 1 for each image that has a label in this episode, else 0
---@field open mn.Tensor 1 for each image that may be asked about, else 0
---@field counts mn.Tensor the labels of each class
---@field density mn.Tensor each image's graph density, less that of each neighbour which was asked about
---@field probabilities mn.Tensor a row for each image and a column for each class
---@field margin mn.Tensor each image's largest probability minus its second largest
---@field cross_entropy number
---@field accuracy number
---@field f1 mn.Tensor of each class
---@field macro_f1 number
---@field weighted_f1 number
---@field minimum_f1 number of the worst class
---@field package _problem mn.Problem
---@field package _known mn.Tensor
---@field package _open mn.Tensor
---@field package _density mn.Tensor
---@field package _fit mn.Fit
---@field package _scores mn.Scores
local Observation = {}

---@type table<string, fun(now: mn.Observation): any>
local fields = {}

function fields._fit(now)
  return now._problem:fit(now._known)
end

function fields._scores(now)
  return statistics.scores(now._problem.validation.labels, now._fit.validation:argmax(2), now._problem.classes)
end

-- These four are copies, so that a script which changes one cannot affect a later step.
function fields.features(now)
  return now._problem.features:copy()
end

function fields.open(now)
  return now._open:copy()
end

function fields.density(now)
  return now._density:copy()
end

function fields.probabilities(now)
  return now._fit.pool:copy()
end

function fields.labelled(now)
  return now._known:gt(0)
end

function fields.counts(now)
  return indices(now._known[now._known:gt(0)]:totable()):counts(now._problem.classes)
end

function fields.margin(now)
  return now._fit.pool:top(2):matmul { 1, -1 }
end

function fields.cross_entropy(now)
  return statistics.cross_entropy(now._problem.validation.labels, now._fit.validation)
end

function fields.accuracy(now)
  return now._scores.accuracy
end

function fields.f1(now)
  return now._scores.f1
end

function fields.macro_f1(now)
  return now._scores.macro_f1
end

function fields.weighted_f1(now)
  return now._scores.weighted_f1
end

function fields.minimum_f1(now)
  return now._scores.minimum_f1
end

local OBSERVATION = { __name = "mn.Observation", __index = lazy("an observation", Observation, fields) }

---@param problem mn.Problem
---@param known mn.Tensor each image's class, or 0
---@param open mn.Tensor
---@param density mn.Tensor
---@return mn.Observation
local function observe(problem, known, open, density)
  local self = { size = problem.size, _problem = problem, _known = known, _open = open, _density = density }
  return setmetatable(self, OBSERVATION)
end

---How things would stand with one more label.
---@param image integer
---@param class integer
---@return mn.Observation
function Observation:with(image, class)
  local known, open, density = self._known:copy(), self._open:copy(), self._density:copy()
  local neighbours = self._problem.neighbours:neighbours(image)
  known[image], open[image], density[neighbours] = class, 0, density[neighbours] - density[image]
  return observe(self._problem, known, open, density)
end

return observe
