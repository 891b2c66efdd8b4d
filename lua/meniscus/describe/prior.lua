---The classifier of a project with descriptions. docs/descriptions.md has the method.
---
---The descriptions guess a class for each unlabelled image, and those guesses join the labels in one kernel ridge
---regression as very noisy labels. So they count where no label reaches, and fade as labels cover the pool.
local Classifier = require "meniscus.learning.classifier"
local descriptions = require "meniscus.describe.descriptions"
local indices = require "meniscus.indices"
local json = require "meniscus.host.json"
local native = require "meniscus.native.model"
local notify = require "meniscus.notify"
local parts_of = require "meniscus.learning.parts"
local random = require "meniscus.random"
local ridge = require "meniscus.learning.ridge"
local spelling = require "meniscus.spelling"
local tensor = require "meniscus.tensor"

---What descriptions of either kind are read for.
---@class mn.DescribingTask
---@field described mn.Descriptions
---@field pool mn.Pool
---@field situation mn.Situation
---@field classes string[] those with labels come first
---@field by_class table<integer, integer> the place of each one's description, if it has one

---Descriptions as directions among vectors that stand for the images.
---@class mn.Reading
---@field values mn.Tensor a vector for each row of the shortlist
---@field classes mn.Tensor a direction for each description
---@field attributes? mn.Tensor a direction for each attribute
---@field parts table<string, mn.Tensor|string> whatever else a model needs

---@class mn.Prior: mn.Classifier
---@field situation mn.Situation
---@field labelled integer the first so many classes have labels
---@field private task mn.DescribingTask
---@field private weights mn.Tensor a row for each row of the shortlist
---@field private parts table<string, mn.Tensor|string>
local Prior = {}
Prior.__index = Prior

-- The noise of a guess is the number of guesses over this, since they are wrong together.
local GUESSES, LEAST_NOISE, NOISE_RISE = 80, 0.5, 2
local TELLING_LABELS, TELLING_IN_CLASS = 10, 5
local HALVING_LABELS, FAIR_SHORTFALL = 10, 1.3
local ROUNDS, AGREEMENT, BALANCE = 5, 6, 0.6
local DIRECT_SHARE = 0.03
local STEADYING_IMAGES = 3
local MOST_UNTOLD = 2

---Linear scores with a mean of 0 over the weighted rows and a deviation of 1, in the form that a model keeps them.
---@param directions mn.Tensor
---@param values mn.Tensor
---@param weights mn.Tensor for the rows
---@param shares? mn.Tensor for the directions, which then lose what they have in common and keep their proportions
---@return mn.Tensor layer each direction, then its constant
---@return mn.Tensor scores
local function standardise(directions, values, weights, shares)
  weights, shares = weights / weights:sum(), shares and shares / shares:sum()
  directions = shares and directions - shares:matmul(directions) or directions
  local scores = values:matmul(directions, { transpose = "right" })
  local means = weights:matmul(scores)
  local variances = weights:matmul((scores - means) ^ 2)
  variances = shares and tensor.full({ #shares }, variances:dot(shares)) or variances
  local scales = variances:gt(1e-12):where(variances ^ -0.5, 0)
  local layer = tensor.concat({ directions, -means:reshape(-1, 1) }, 2) * scales:reshape(-1, 1)
  return layer, (scores - means) * scales
end

---A few labels leave parts of their classes uncovered, which an absent class would take, so guesses are then doubted
---most. With many, whatever is uncovered is more likely to be something new.
---@param unlabelled number
---@param counts mn.Tensor each class's labels
---@param trust mn.Tensor in each class's description
---@return number
local function noise_of_a_guess(unlabelled, counts, trust)
  local told = math.min(counts:minimum(TELLING_IN_CLASS):sum() / TELLING_LABELS, 1)
  local fewness = told > 0 and trust[counts:gt(0)]:mean() or 0
  return math.max(unlabelled / GUESSES, LEAST_NOISE) * (1 + NOISE_RISE * told ^ 2 * fewness)
end

---Where the unlabelled images are as well covered as a label that is held out, the labels are a fair sample of the
---pool. A class with most of them is then common, and the guesses should know it.
---@param taught mn.RidgeClassifier
---@param open mn.Tensor
---@param counts mn.Tensor
---@return mn.Tensor log_odds for each class
local function commonness(taught, open, counts)
  local covered = taught.regressed:sum(2):dot(open) / math.max(open:sum(), 1)
  local fair = 1 - covered < FAIR_SHORTFALL * (1 - taught.held_out:sum(2):mean())
  local common = counts:ge(TELLING_IN_CLASS) * counts:gt(counts:sum() / 2)
  return fair and 2 * (1 + counts):log() * common or counts * 0
end

---Lets guesses and their smoothed scores correct each other, so that images which look alike come to agree.
---@param standard mn.Tensor the descriptions' scores
---@param trust mn.Tensor in each class's description
---@param open mn.Tensor a column with 1 for each unlabelled row
---@param smooth fun(guesses: mn.Tensor): mn.Tensor
---@return mn.Tensor guesses
local function refine(standard, trust, open, smooth)
  local evidence = standard + trust:log()
  local guesses = evidence:softmax()
  for _ = 1, ROUNDS do
    local odds = evidence + AGREEMENT * trust:sqrt() * smooth(guesses)
    local shares = (odds:softmax() * open):sum(1) + 1e-6
    guesses = (odds - BALANCE * (shares / shares:mean()):log() * trust):softmax()
  end
  return guesses
end

---A class with no description gets the mean direction, which favours nothing.
---@param task mn.DescribingTask
---@param reading mn.Reading
---@return mn.Tensor
local function directions_of(task, reading)
  local places = {}
  for class = 1, #task.classes do
    places[class] = task.by_class[class] or #reading.classes + 1
  end
  return tensor.concat({ reading.classes, reading.classes:mean(1, true) }):take(places)
end

---@param task mn.DescribingTask
---@param labelled integer
---@return string
local function summary_of(task, labelled)
  local of_class = {}
  for class = 1, #task.classes do
    of_class[class] = task.by_class[class] and task.described.classes[task.by_class[class]].attributes or {}
  end
  return json.encode { labelled = labelled, attributes = task.described.attributes, of_class = of_class }
end

---@param learner mn.Learner
---@param answers mn.Answers
---@param described mn.Descriptions
---@param pool mn.Pool
---@return mn.Prior? prior nothing if the descriptions cannot be used yet
function Prior.fit(learner, answers, described, pool)
  local situation, labelled = learner:situation(answers, random(0)), #answers.classes
  local classes, by_class = descriptions.join(described, answers.classes)
  local size, rows, counts = #situation.shortlist.items, situation.labelled, situation.labels:counts(#classes)
  local task = { described = described, pool = pool, situation = situation, classes = classes, by_class = by_class }
  local reading = require(pool.table and "meniscus.describe.attributes" or "meniscus.describe.language").read(task)
  if not reading then
    return nil
  end

  local open, weights, scores = tensor.ones(size), tensor.zeros(size, #classes), tensor.zeros(size, #classes)
  local sharpness, common = Classifier.USUAL_SHARPNESS, tensor.zeros(#classes)
  if labelled > 0 then
    local taught, widen = Classifier.fit(learner, answers, situation), tensor.identity(#classes):slice(1, 1, labelled)
    open[rows], weights[rows] = 0, taught.weights:matmul(widen)
    scores, sharpness = taught.regressed:matmul(widen), taught.sharpness
    common = commonness(taught, open, counts)
  end

  local trust = 1 / (1 + (counts / HALVING_LABELS) ^ 2)
  local directions, importance = directions_of(task, reading), open + STEADYING_IMAGES / size
  local layer, standard = standardise(directions, reading.values, importance, trust)
  local noise = open:where(noise_of_a_guess(open:sum(), counts, trust), ridge.NOISE)
  local inverse = (situation.shortlist.kernel + noise:diagonal()):inverse { assume = "positive" }
  open, noise = open:reshape(-1, 1), noise:reshape(-1, 1)

  ---Fits what the guesses add to the labels' scores and to a direct share of the descriptions'.
  local function fit(guesses, direct)
    local gaps = (guesses - scores) * open
    local added = inverse:matmul(gaps - direct)
    return scores + gaps - noise * added, added
  end
  local guesses = refine(standard + common, trust, open, function(guessed)
    return (fit(guessed, 0))
  end)
  local final, added = fit(guesses, standard * trust * DIRECT_SHARE)

  local parts = reading.parts
  parts.prior, parts.labelled = layer * (trust * DIRECT_SHARE * sharpness):reshape(-1, 1), counts:gt(0)
  parts.attributes = reading.attributes and standardise(reading.attributes, reading.values, tensor.ones(size))
  parts.descriptions = summary_of(task, labelled)
  parts.ceiling = tensor { labelled > 0 and (#answers.items + 1) / (#answers.items + 2) or 1 }
  return setmetatable({
    situation = situation,
    task = task,
    classes = classes,
    labelled = labelled,
    scores = final,
    sharpness = sharpness,
    weights = weights + added,
    parts = parts,
  }, Prior)
end

---Says where the answers for classes with no label are likely to be wrong.
function Prior:warn()
  local task, unlabelled = self.task, table.move(self.classes, self.labelled + 1, #self.classes, 1, {})
  for class = 1, self.labelled do
    local name = self.classes[class]
    local meant = not task.by_class[class] and #name > 3 and spelling.nearest(name, unlabelled)
    if meant and meant:match("%d+") == name:match("%d+") then
      notify('the label "%s" and the described "%s" are two classes; if they are one, spell them alike', name, meant)
    end
  end
  if unlabelled[1] and task.pool.table and require "meniscus.describe.attributes".mislead(task) then
    notify("the attributes fail to predict the classes that have examples, so answers for the others may be no better "
      .. "than chance; label one example of each")
  end
end

---The native model: a ridge classifier's, in which every row of the shortlist has weights.
---@param extra? table<string, string|mn.Tensor> how its features are made
---@return mn.native.Model
function Prior:model(extra)
  local situation, weights = self.situation, self.weights * self.sharpness
  return native.new(parts_of(situation.shortlist, indices.range(#weights), weights, self.classes, self.parts, extra))
end

---The likeliest example of each class that has no label, the surest first. A class is passed over once no image is
---taken for it, or once the images that are have been asked about in vain.
---@param count integer
---@return mn.Indices items
function Prior:first_examples(count)
  local situation, classes = self.situation, #self.classes
  local claims = self.scores:argmax(2):one_hot(classes)
  local wanted = tensor.range(classes):gt(self.labelled) * claims:take(situation.skipped):sum(1):lt(MOST_UNTOLD)
  claims[indices.concat { situation.labelled, situation.skipped, situation.withheld }] = 0
  local sought = (wanted * claims:any(1)):nonzero()
  local scores = claims:where(self.scores, -math.huge):take(sought, 2)
  local surest = scores:max(1):argsort(1, true):slice(1, math.min(count, #sought))
  return situation.shortlist.items:take(scores:argmax(1):take(surest))
end

return Prior
