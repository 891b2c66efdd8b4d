---Kernel ridge regression on one-hot labels, steadied by the pool's own class means, with calibrated confidence.
local Space = require "meniscus.learning.space"
local indices = require "meniscus.indices"
local json = require "meniscus.host.json"
local lazy = require "meniscus.learning.lazy"
local native = require "meniscus.native.model"
local random = require "meniscus.random"
local tensor = require "meniscus.tensor"

---@class mn.RidgeClassifier: mn.Classifier
---@field situation mn.Situation
---@field weights mn.Tensor the regression's, a row for each labelled row of the shortlist
---@field regressed mn.Tensor its scores, a row for each row of the shortlist
---@field linear mn.Tensor what the class means add: a row for each dimension of a focused position, then a constant
---@field held_out mn.Tensor each label's regressed scores, had it been left out with the rest of its group
---@field items mn.Indices the item of each row of `held_out`
---@field labels mn.Indices
---@field testable mn.Tensor 0 for a label whose class is unknown without it
---@field package fitted mn.RidgeFit
---@field package groups? mn.Indices
---@field package balance mn.Tensor
---@field package at_landmarks mn.Tensor the regressed scores
local Classifier = {}

Classifier.NOISE = 0.03
Classifier.USUAL_SHARPNESS = 10

local BALANCE = 0.3
local CHUNK = 2048
local MEAN_ROUNDS, GUESS_SHARPNESS, LABEL_WEIGHT = 3, 15, 2
local SHARPNESS_SPREAD = 0.3

-- Plain measurements separate classes less surely than embeddings do.
local MEASURES_SHARPNESS = 5

---@param kernel mn.Tensor
---@param ridge number
---@return mn.Tensor
local function with_ridge(kernel, ridge)
  return kernel + ridge * tensor.identity(#kernel)
end

---A ridge fit, with what it takes to hold labels out of it without fitting again.
---@class mn.RidgeFit
---@field weights mn.Tensor
---@field items mn.Indices those that can be held out
---@field labels mn.Indices theirs
---@field residuals mn.Tensor their targets less their fitted scores
---@field slack mn.Tensor the identity less the hat matrix, among them

---@param kernel mn.Tensor among the labelled
---@param answers mn.Answers
---@return mn.RidgeFit
local function fit_exactly(kernel, answers)
  local inverse, labels = with_ridge(kernel, Classifier.NOISE):inverse { assume = "positive" }, indices(answers.labels)
  local weights = inverse:matmul(labels:one_hot(#answers.classes))
  local residuals, slack = Classifier.NOISE * weights, Classifier.NOISE * inverse
  return { weights = weights, items = indices(answers.items), labels = labels, residuals = residuals, slack = slack }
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
  for first = 1, #items, CHUNK do
    local last = math.min(first + CHUNK - 1, #items)
    local points = space:place(learner.features(items:slice(first, last)))
    local distances = (points.positions * space.focus):squared_distances(positions)
    local likeness = space:kernel(distances, Space.linked(points, links))
    local rows = likeness:matmul(whitening, { transpose = "right" })
    gram = gram + rows:matmul(rows, { transpose = "left" })
    moments = moments + rows:matmul(labels:slice(first, last):one_hot(classes), { transpose = "left" })
    sample = sample or rows
  end

  local inverse = with_ridge(gram, Classifier.NOISE):inverse { assume = "positive" }
  local solution = inverse:matmul(moments)
  return {
    weights = whitening:matmul(solution, { transpose = "left" }),
    items = items:slice(1, #sample),
    labels = labels:slice(1, #sample),
    residuals = labels:slice(1, #sample):one_hot(classes) - sample:matmul(solution),
    slack = tensor.identity(#sample) - sample:matmul(inverse):matmul(sample, { transpose = "right" }),
  }
end

---Each label's scores, had it been left out with the rest of its group.
---@param fit mn.RidgeFit
---@param groups? mn.Indices
---@return mn.Tensor held_out
---@return mn.Tensor testable 0 for a label whose class would then be unknown, so that it could not be right
local function hold_out(fit, groups)
  local targets = fit.labels:one_hot(fit.weights:size(2))
  local errors, left_out = fit.residuals / fit.slack:diagonal():reshape(-1, 1), targets
  if groups then
    local together = groups:totensor():eq(groups:totensor():reshape(-1, 1))
    errors, left_out = (fit.slack * together):solve(fit.residuals), together:matmul(targets)
  end
  return targets - errors, ((targets:sum(1) - left_out) * targets):any(2)
end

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

---@param scores mn.Tensor
---@return number deviation of the differences between classes
local function spread_of(scores)
  return (scores - scores:mean(2, true)):std()
end

---@param positions mn.Tensor
---@param linear mn.Tensor
---@return mn.Tensor
local function apply(positions, linear)
  return positions:matmul(linear:slice(1, 1, -2)) + linear[#linear]
end

---@type table<string, fun(self: mn.RidgeClassifier): any>
local fields = {}

---A few labels lie anywhere in their class, but the many images that they claim show where its middle is. Nearness to
---those means counts as much as the regression, and the two together claim the images for the next round.
function fields.linear(self)
  local situation, regressed = self.situation, self.at_landmarks
  local space, given = situation.shortlist.space, LABEL_WEIGHT * situation.labels:one_hot(#self.classes)
  local landmarks, scores, linear = space.parts.landmarks * space.focus, regressed, nil
  local sums = situation.shortlist.focused:take(situation.labelled):matmul(given, { transpose = "left" })
  for _ = 1, MEAN_ROUNDS do
    local claims = (scores * GUESS_SHARPNESS):softmax()
    local means = (landmarks:matmul(claims, { transpose = "left" }) + sums) / (claims:sum(1) + given:sum(1) + 1e-6)
    linear = tensor.concat { means, -0.5 * (means * means):sum(1, true) }
    linear = linear - linear:mean(2, true)
    local nearness = apply(landmarks, linear)
    local scale = spread_of(regressed) / math.max(nearness:std(), 1e-6)
    linear, scores = linear * scale, (regressed + nearness * scale) / 2
  end
  return linear
end

function fields.regressed(self)
  local shortlist = self.situation.shortlist
  return shortlist.points.anchors and shortlist.kernel:take(self.situation.labelled, 2):matmul(self.weights)
    or self.at_landmarks
end

function fields.scores(self)
  return (self.regressed + apply(self.situation.shortlist.focused, self.linear)) / 2
end

function fields.backing(self)
  return self.regressed:max(2)
end

function fields.held_out(self)
  return hold_out(self.fitted, self.groups or nil) * self.balance
end

function fields.testable(self)
  return (select(2, hold_out(self.fitted, self.groups or nil)))
end

function fields.sharpness(self)
  local usual = self.situation.shortlist.space.parts.lengths:any() and Classifier.USUAL_SHARPNESS or MEASURES_SHARPNESS
  return calibrate(self.held_out, self.labels, self.testable, usual)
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
    space:kernel(positions:squared_distances(space.parts.landmarks * space.focus), shortlist.links:take(labelled))
end

---@param learner mn.Learner
---@param answers mn.Answers
---@param situation mn.Situation
---@return mn.RidgeClassifier
function Classifier.fit(learner, answers, situation)
  local among, to_landmarks = likeness_of(situation)
  local solve = #situation.labels == #answers.labels and fit_exactly or fit_through_basis
  local fit = solve(among, answers, learner, situation)

  -- A class that claims little of the pool is given some benefit of the doubt.
  local scores = to_landmarks:matmul(fit.weights, { transpose = "left" })
  local shares = scores:maximum(0):mean(1) + 1e-6
  local balance = (shares / shares:mean()) ^ -BALANCE
  return setmetatable({
    situation = situation,
    classes = answers.classes,
    weights = fit.weights * balance,
    items = fit.items,
    labels = fit.labels,
    fitted = fit,
    groups = learner.groups(fit.items) or false,
    balance = balance,
    at_landmarks = scores * balance,
  }, CLASSIFIER)
end

---The native model of a kernel regression.
---@param shortlist mn.Shortlist
---@param rows mn.Indices those that have weights
---@param weights mn.Tensor
---@param classes string[]
---@param ... table<string, string|mn.Tensor>? its other parts
---@return mn.native.Model
function Classifier.model_of(shortlist, rows, weights, classes, ...)
  local space = shortlist.space
  local parts = {
    classes = json.encode(classes),
    focus = space.focus,
    support = shortlist.focused:take(rows):transpose(),
    weights = weights * (1 - space.graph_share),
    landmark_scores = shortlist.links:take(rows):matmul(weights * space.graph_share, { transpose = "left" }),
    linear = tensor.zeros(#space.focus + 1, #classes),
  }
  for _, source in ipairs { space.parts, ... } do
    for name, part in pairs(source) do
      parts[name] = part
    end
  end
  return native.new(parts)
end

---The native model, through which every prediction goes.
---@param extra? table<string, string|mn.Tensor> how its features are made
---@return mn.native.Model
function Classifier:model(extra)
  local situation, weights = self.situation, self.weights * self.sharpness / 2
  local own = { linear = self.linear * self.sharpness / 2 }
  own.ceiling = tensor { (#self.labels + 1) / (#self.labels + 2) }
  return Classifier.model_of(situation.shortlist, situation.labelled, weights, self.classes, own, extra)
end

return Classifier
