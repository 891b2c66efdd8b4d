---The default classifier: kernel ridge regression, steadied by the pool's own class means, with calibrated confidence.
local class_means = require "meniscus.learning.class_means"
local lazy = require "meniscus.learning.lazy"
local native = require "meniscus.native.model"
local novelty = require "meniscus.learning.novelty"
local parts_of = require "meniscus.learning.parts"
local ridge = require "meniscus.learning.ridge"
local tensor = require "meniscus.tensor"

---All but the regression itself is computed on first use.
---@class mn.RidgeClassifier: mn.Classifier
---@field situation mn.Situation
---@field fitted mn.RidgeFit
---@field weights mn.Tensor the regression's, a row for each labelled row of the shortlist
---@field regressed mn.Tensor its scores, a row for each row of the shortlist
---@field means mn.ClassMeans
---@field landmark_scores mn.Tensor
---@field held_out mn.Tensor each label's regressed scores, had it been left out with the rest of its group
---@field testable mn.Tensor 0 for a label whose class is unknown without it
---@field novelty_threshold number the most raw novelty that is usual
---@field package groups_of fun(items: mn.Indices): mn.Indices?
---@field package trial { scores: mn.Tensor, testable: mn.Tensor } of holding each label out
---@field package balance mn.Tensor
---@field package at_landmarks mn.Tensor the regressed scores
local Classifier = {}

Classifier.USUAL_SHARPNESS = 9

local BALANCE = 0.3
local SHARPNESS_SPREAD, USUAL_DISCORD, DISCORD_POWER, UNMET = 0.3, 0.1, -0.4, 0.3

---The sharpness that best explains the held-out scores, drawn towards the usual one while labels are few.
---The pull is Student's, with heavy tails, so that enough labels can take it far away.
---@param held_out mn.Tensor
---@param labels mn.Indices
---@param testable mn.Tensor
---@param usual number
---@return number
local function calibrate(held_out, labels, testable, usual)
  local targets, best, least = labels:one_hot(held_out:size(2)), usual, math.huge
  for logarithm = -2, 1.5, 0.125 do
    local sharpness = usual * math.exp(logarithm)
    local chances = ((held_out * sharpness):softmax() * targets):sum(2)
    local surprise = 2 * math.log(1 + (logarithm / SHARPNESS_SPREAD) ^ 2) - (chances + 1e-3):log():dot(testable)
    if surprise < least then
      best, least = sharpness, surprise
    end
  end
  return best
end

local fields = {}

---@param self mn.RidgeClassifier
function fields.means(self)
  return class_means(self.situation, self.at_landmarks)
end

---@param self mn.RidgeClassifier
function fields.regressed(self)
  local shortlist = self.situation.shortlist
  return shortlist.points.anchors and shortlist.kernel:take(self.situation.labelled, 2):matmul(self.weights)
    or self.at_landmarks
end

---@param self mn.RidgeClassifier
function fields.scores(self)
  return self.means:blend(self.regressed, self.situation.shortlist.focused)
end

---@param self mn.RidgeClassifier
function fields.backing(self)
  return self.regressed:max(2)
end

---@param self mn.RidgeClassifier
function fields.landmark_scores(self)
  return self.means:blend(self.at_landmarks, self.situation.shortlist.landmarks)
end

---@param self mn.RidgeClassifier
function fields.trial(self)
  local scores, testable = ridge.hold_out(self.fitted, self.groups_of(self.fitted.items))
  return { scores = scores, testable = testable }
end

---@param self mn.RidgeClassifier
function fields.held_out(self)
  return self.trial.scores * self.balance
end

---@param self mn.RidgeClassifier
function fields.testable(self)
  return self.trial.testable
end

---Where the regression and the means often name different classes, the classes are poorly separated. Held-out labels
---are scored with half of the means' share, since the means were not fitted again without them.
---@param self mn.RidgeClassifier
function fields.sharpness(self)
  local usual = Classifier.USUAL_SHARPNESS * ((self.means.discord + 0.01) / USUAL_DISCORD) ^ DISCORD_POWER
  local held_out = (self.held_out + self.means:blend(self.held_out, self.fitted.positions)) / 2
  return calibrate(held_out, self.fitted.labels, self.testable, usual)
end

---@param self mn.RidgeClassifier
function fields.novelty_threshold(self)
  local shortlist, fitted = self.situation.shortlist, self.fitted
  local support = shortlist.focused:take(self.situation.labelled)
  local tested = self.testable:nonzero()
  local labels = { positions = fitted.positions:take(tested), backing = self.held_out:max(2):take(tested) }
  return novelty.threshold(support, labels, { positions = shortlist.landmarks, backing = self.at_landmarks:max(2) })
end

local CLASSIFIER = { __index = lazy("a classifier", Classifier, fields) }

---The kernel from the labelled rows to each other and to the landmarks. The other rows play no part in it, so the
---model is the same whichever they are.
---@param situation mn.Situation
---@return mn.Tensor among
---@return mn.Tensor to_landmarks
local function likeness_of(situation)
  local shortlist, labelled = situation.shortlist, situation.labelled
  if not shortlist.points.anchors then
    local to_landmarks = shortlist.kernel:take(labelled)
    return to_landmarks:take(labelled, 2), to_landmarks
  end
  local space, positions = shortlist.space, shortlist.focused:take(labelled)
  return space:kernel(positions:squared_distances(), shortlist:linked_among(labelled)),
    space:kernel(positions:squared_distances(shortlist.landmarks), shortlist.links:take(labelled))
end

---@param learner mn.Learner
---@param answers mn.Answers
---@param situation mn.Situation
---@return mn.RidgeClassifier
function Classifier.fit(learner, answers, situation)
  local among, to_landmarks = likeness_of(situation)
  local fit = ridge.fit(among, answers, learner, situation)

  -- A class that claims little of the pool is given some benefit of the doubt.
  local scores = to_landmarks:matmul(fit.weights, { transpose = "left" })
  local shares = scores:maximum(0):mean(1) + 1e-6
  local balance = (shares / shares:mean()) ^ -BALANCE
  return setmetatable({
    situation = situation,
    classes = answers.classes,
    weights = fit.weights * balance,
    fitted = fit,
    groups_of = learner.groups,
    balance = balance,
    at_landmarks = scores * balance,
  }, CLASSIFIER)
end

---The native model, through which every prediction goes.
---@param extra? table<string, string|mn.Tensor> how its features are made
---@return mn.native.Model
function Classifier:model(extra)
  local situation, scale = self.situation, self.sharpness * (1 - self.means.share)
  return native.new(parts_of(situation.shortlist, situation.labelled, self.weights * scale, self.classes, {
    linear = self.means.linear * (self.sharpness * self.means.share),
    novelty = tensor { 1, 1 / scale, 1 } / self.novelty_threshold,
    ceiling = tensor { 1 - UNMET / (#self.fitted.labels + 2) },
  }, extra))
end

---Spares the work of calibrating it, for a caller that needs only its likeliest classes.
---@return mn.RidgeClassifier self
function Classifier:uncalibrated()
  self.sharpness, self.novelty_threshold = 1, 1
  return self
end

return Classifier
