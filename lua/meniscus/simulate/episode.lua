local Answers = require "meniscus.learning.answers"
local Learner = require "meniscus.learning.learner"
local Space = require "meniscus.learning.space"
local fail = require "meniscus.fail"
local indices = require "meniscus.indices"
local new_round = require "meniscus.learning.round"
local option = require "meniscus.options"
local random = require "meniscus.random"
local split = require "meniscus.simulate.split"
local statistics = require "meniscus.statistics"
local strategies = require "meniscus.learning.strategy"
local text = require "meniscus.text"

---One run of the labelling loop on a labelled set, which answers in place of a person.
---A quarter of each class is held out for testing, in whole groups if there are any, and the learner never sees it.
---@class mn.Episode
---@field spent integer the labels used so far
---@field size integer the number of images that can be asked about
---@field package set mn.LabelledSet
---@field package training mn.Indices positions in the set
---@field package test_points mn.Points
---@field package test_truth mn.Indices
---@field package learner mn.Learner
---@field package answers mn.Answers
---@field package classes integer[] each known class's number in the set
---@field package memory mn.StrategyMemory
---@field package seed integer
---@field package tuned_on mn.Indices the images whose labels the GCN was tuned on
local Episode = {}
Episode.__index = Episode

---@param set mn.LabelledSet
---@param generator mn.Random
---@param classifier? string
---@param training? mn.Indices with `test`, a split of the caller's, as positions in the set
---@param test? mn.Indices
---@return mn.Episode
local function new_episode(set, generator, classifier, training, test)
  if not (training and test) then
    training, test = split(set, generator)
  end
  local pool, items, tuned_on = set.pool, set.items:take(training), indices {}
  if set.graphs then
    pool, tuned_on = require "meniscus.learning.tuned".for_split(set, training, generator)
  end
  local space = Space.fit(pool:features(items:slice(1, math.min(#items, Space.MOST_LANDMARKS))), pool:blocks())
  return setmetatable({
    set = set,
    size = #training,
    training = training,
    test_points = space:place(pool:features(set.items:take(test))),
    test_truth = set.truth:take(test),
    seed = generator:integer(1 << 30),
    learner = Learner.new(space, pool, items, classifier),
    tuned_on = tuned_on,
  }, Episode):restart()
end

---@param self mn.Episode
---@param items mn.Indices
---@return string[] classes
local function answer(self, items)
  local names = {}
  for position, class in ipairs(self.set.truth:take(self.training:take(items))) do
    names[position] = self.set.classes[class]
    self.answers:add(items[position], names[position])
    self.classes[self.answers.labels[#self.answers.labels]] = class
  end
  self.spent = self.answers:count()
  return names
end

---Forgets every answer but those that a GCN was tuned on, and keeps the split.
---@return mn.Episode self
function Episode:restart()
  self.answers, self.classes, self.memory, self.spent = Answers.new(), {}, {}, 0
  answer(self, self.tuned_on)
  return self
end

---What a strategy would be given now.
---@return mn.Round
function Episode:round()
  return new_round(self.learner, self.answers, random(self.seed, self.spent))
end

---Pays for the labels of some images that have none, whether or not the present round holds them.
---@param items mn.Indices|integer[] from 1 to `episode.size`
---@return string[] classes
function Episode:tell(items)
  local told = indices.concat { self.answers.items, items }
  if told:counts(self.size):max() > 1 then
    fail("item %d has an answer already", told:counts(self.size):argmax())
  end
  return answer(self, indices(items))
end

---Pays for the label of one image of the present round.
---```lua
---local episode = mn.episode(mn.droplets.pool(40))
---print(episode:ask(episode:round().density:argmax()))
---```
---@param image integer
---@return string class
function Episode:ask(image)
  local round = self:round()
  if round.open[option.count("the image", image)] == 0 then
    fail("image %d has an answer already", image)
  end
  return answer(self, round.items:take { image })[1]
end

---Lets a strategy pick, and pays for those labels.
---@param strategy? mn.Strategy the default one if none is given
---@param count? integer 1 by default
---@return string[] classes the answers
function Episode:step(strategy, count)
  count, strategy = option.count("count", count or 1), strategies.load(strategy)
  local round = new_round(self.learner, self.answers, random(self.seed, self.spent), strategy.sample)
  return answer(self, strategies.ask(strategy, round, count, self.memory, self.spent))
end

---How well the labels so far classify the held-out images.
---@return mn.Scores
function Episode:scores()
  if self.spent == 0 then
    fail("there is nothing to score before the first label")
  end
  local classifier, points = self.learner:classifier(self.answers), self.test_points
  local model <close> = (classifier.uncalibrated and classifier:uncalibrated() or classifier):model()
  local predicted = model:score(points.positions, points.anchors --[[@as mn.Graph]]):argmax(2)
  return statistics.scores(self.test_truth, indices(self.classes):take(predicted), #self.set.classes)
end

---The true classes, as numbers in the set.
---@return mn.Indices pool of the images that can be asked about
---@return mn.Indices held_out
---@return integer classes how many the set has
function Episode:truth()
  return self.set.truth:take(self.training), self.test_truth, #self.set.classes
end

---What the classifier would make of one or more labels in place of the episode's own. Nothing is paid or changed.
---@param known mn.Tensor for each image of a pool that a round holds whole, its class's number in the set, or 0
---@return mn.Fit probabilities with a column for each class of the set
function Episode:suppose(known)
  local answers, numbers = Answers.new(), {}
  for position, item in ipairs(known:nonzero()) do
    answers:add(item, self.set.classes[known[item]])
    numbers[answers.labels[position]] = known[item]
  end
  local classifier, points = self.learner:classifier(answers), self.test_points
  local model <close>, columns = classifier:model(), indices(numbers):one_hot(#self.set.classes)
  return {
    pool = (classifier.scores * classifier.sharpness):softmax():matmul(columns),
    validation = model:score(points.positions, points.anchors --[[@as mn.Graph]]):matmul(columns),
  }
end

---@return string
function Episode:__tostring()
  local scored = self.spent > 0 and (", macro-F1 %.3f"):format(self:scores().macro_f1) or ""
  return ("an episode on %s: %s of %d%s"):format(self.set.pool.path, text.count(self.spent, "label"), self.size, scored)
end

return new_episode
