local fail = require "meniscus.fail"
local indices = require "meniscus.indices"
local lazy = require "meniscus.learning.lazy"
local option = require "meniscus.options"
local posteriors = require "meniscus.learning.posterior"
local tensor = require "meniscus.tensor"
local text = require "meniscus.text"

---What a strategy knows when it chooses. Images are numbered from 1 to `round.size`: all of a small pool, or a seeded
---sample of a large one with its labelled images. Fields are computed on first use.
---@class mn.Round
---@field size integer the number of images in this round
---@field items mn.Indices each image's item in the pool
---@field random mn.Random the seeded source of any chance that a strategy needs
---@field classes string[] the classes that have a label so far
---@field labelled mn.Indices the images that have a label, oldest first
---@field labels mn.Indices their classes
---@field answered mn.Indices those, and the images that were asked about but got no class
---@field open mn.Tensor 1 for each image that may be asked about, else 0
---@field weights mn.Tensor how many of the pool's images each one stands for; all 1 in a small pool
---@field features mn.Tensor a row for each image, scaled so that a typical pair is 1 apart
---@field distances mn.Tensor the squared distance between each two images
---@field kernel mn.Tensor how alike the classifier finds each two images, from 0 to 1
---@field neighbours mn.Graph each image's 10 nearest by Manhattan distance, in both directions
---@field density mn.Tensor how close each image is to its neighbours, from 0 for the loneliest to 1
---@field oddness mn.Tensor the mean square of each image's standardised raw features; 1 on average
---@field probabilities mn.Tensor a row for each image and a column for each class; one column until there is a label
---@field predicted mn.Indices each image's likeliest class
---@field margin mn.Tensor the largest probability minus the second largest; 0 until two classes are known
---@field entropy mn.Tensor of each image's probabilities
---@field uncertainty mn.Tensor from 0 to 1, by the margin against the pool's median; `doubt` below two classes
---@field doubt mn.Tensor from 0 to 1: high where classes compete, and where no label reaches; 0 for an answered image
---@field variance mn.Tensor how unlike all answered images each one is, from 0 to 1
---@field package _situation mn.Situation
---@field package _fit fun(): mn.Classifier
---@field package _classifier mn.Classifier
local Round = {}

-- Squared distances. Frames of a still scene fall below the first, and rounding errors below the second.
local NEAR, SAME = 0.02, 1e-5
local LOWEST = -3e38

---@type table<string, fun(round: mn.Round): any>
local fields = {}

---@param scores mn.Tensor
---@return mn.Tensor
local function top_gap(scores)
  if scores:size(2) < 2 then
    return tensor.zeros(#scores)
  end
  return scores:top(2):matmul { 1, -1 }
end

---@param values mn.Tensor
---@param weights mn.Tensor
---@return number
local function weighted_median(values, weights)
  local order = values:argsort()
  return values[order[weights:take(order):cumsum():ge(weights:sum() / 2):argmax()]]
end

function fields._classifier(round)
  return round._fit()
end

function fields.answered(round)
  return indices.concat { round._situation.labelled, round._situation.skipped }
end

function fields.open(round)
  local open = tensor.ones(round.size)
  open[indices.concat { round.answered, round._situation.withheld }] = 0
  return open
end

-- These five are copies, so that a script which changes one cannot affect a later round.
function fields.weights(round)
  return round._situation.weights:copy()
end

function fields.features(round)
  return round._situation.shortlist.focused:copy()
end

function fields.distances(round)
  return round._situation.shortlist.distances:copy()
end

function fields.kernel(round)
  return round._situation.shortlist.kernel:copy()
end

function fields.oddness(round)
  return round._situation.shortlist.oddness:copy()
end

function fields.neighbours(round)
  return round._situation.shortlist.neighbours
end

function fields.density(round)
  local density = round.neighbours:density()
  local low, high = density:min(), density:max()
  return high > low and (density - low) / (high - low) or tensor.ones(round.size)
end

function fields.probabilities(round)
  if #round.classes < 2 then
    return tensor.ones(round.size, 1)
  end
  return (round._classifier.scores * round._classifier.sharpness):softmax()
end

function fields.predicted(round)
  return round.probabilities:argmax(2)
end

function fields.margin(round)
  return top_gap(round.probabilities)
end

function fields.entropy(round)
  return -(round.probabilities * round.probabilities:maximum(1e-30):log()):sum(2)
end

function fields.uncertainty(round)
  if #round.classes < 2 then
    return round.doubt:copy()
  end
  local gap = top_gap(round._classifier.scores)
  return (gap / -math.max(weighted_median(gap, round._situation.weights) / 2, 1e-6)):exp() * round.open
end

function fields.doubt(round)
  return round.classes[1] and (1 - round._classifier.backing):clamp(0.01, 1) ^ 2 * round.open or round.open:copy()
end

function fields.variance(round)
  return posteriors.variance(round._situation.shortlist.kernel, round.answered)
end

---What is still unknown about the images, for a strategy that plans a batch.
---@param importance? mn.Tensor how much each image matters; all the same by default
---@return mn.Posterior
function Round:posterior(importance)
  local situation = self._situation
  importance = importance or tensor.ones(self.size)
  return posteriors.new(situation.shortlist.kernel, self.answered, importance, situation.weights)
end

---@param scores any
---@param size integer
---@return mn.Tensor
local function check_scores(scores, size)
  local made, vector = pcall(tensor --[[@as function]], scores)
  if not made or vector:size() ~= size or #vector ~= size then
    local found = made and "a tensor of " .. table.concat(vector:shape(), " x ") or "a " .. type(scores)
    fail("the scores must be one number for each of the round's %d images, not %s", size, found)
  end
  return vector:reshape(-1)
end

---1 for each image that is a near duplicate of none of the given ones. In a still scene only what is as close as the
---scene's own noise counts as a duplicate, so that the one frame in which something small happens is not passed over.
---@param distances mn.Tensor a row for each given image
---@return mn.Tensor
local function unlike(distances)
  local noise = -(-distances):top(3):min(2, true)
  return distances:gt((9 * noise):clamp(SAME, NEAR)):all(1)
end

---Picks images one at a time, each with the highest score, and asks for new scores after each pick.
---It passes over answered images, and over near duplicates of answered or picked ones while there are others.
---@param count integer
---@param score fun(last: integer?): mn.Tensor is given the last pick, or nothing at first
---@return integer[] images
function Round:greedy(count, score)
  count = option.count("the number of images to pick", count, 0)
  local distances = self._situation.shortlist.distances
  local open, picks = self.open:copy(), {}
  local fresh = #self.answered > 0 and unlike(distances:take(self.answered)) * open or open:copy()
  local tie_order = self.random:permutation(self.size)
  while #picks < count and open:any() do
    local scores = check_scores(score(picks[#picks]), self.size)
    local faulty = scores:isnan() * open
    if faulty:any() then
      fail("the score of image %d is NaN; look for 0 / 0, or the log or root of a negative number", faulty:argmax())
    end
    local allowed = (fresh:any() and fresh or open):where(scores:maximum(LOWEST), -math.huge)
    local pick = tie_order[allowed:take(tie_order):argmax()]
    picks[#picks + 1], open[pick] = pick, 0
    fresh = fresh * unlike(distances:take { pick }) * open
  end
  return picks
end

---The images with the highest scores, passing over answered ones and near duplicates. Ties are broken at random.
---```lua
---local episode = mn.episode(mn.droplets.pool(40))
---local round = episode:round()
---print(table.unpack(round:best(round.uncertainty * round.density, 3)))
---```
---@param scores mn.Tensor one for each image
---@param count integer
---@return integer[] images
function Round:best(scores, count)
  return self:greedy(count, function()
    return scores
  end)
end

local ROUND = { __name = "mn.Round", __index = lazy("a round", Round, fields) }

---@param self mn.Round
---@return string
function ROUND.__tostring(self)
  local images, classes = text.count(self.size, "image"), text.count(#self.classes, "class")
  return ("a round of %s, %d labelled in %s"):format(images, #self.labelled, classes)
end

---@param learner mn.Learner
---@param answers mn.Answers
---@param random mn.Random
---@param sample? mn.Sample
---@return mn.Round
local function new_round(learner, answers, random, sample)
  local situation = learner:situation(answers, random, sample)
  answers = learner.shortlisted(answers)
  return setmetatable({
    size = #situation.shortlist.items,
    items = situation.shortlist.items,
    random = random,
    classes = table.move(answers.classes, 1, #answers.classes, 1, {}),
    labelled = situation.labelled,
    labels = situation.labels,
    _situation = situation,
    _fit = function()
      return learner:classifier(answers, situation)
    end,
  }, ROUND)
end

return new_round
