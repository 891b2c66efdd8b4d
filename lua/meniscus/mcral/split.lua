local Problem = require "meniscus.mcral.problem"
local indices = require "meniscus.indices"
local mcral = require "meniscus.mcral"
local mlp = require "meniscus.mlp"
local random = require "meniscus.random"
local split_set = require "meniscus.simulate.split"
local statistics = require "meniscus.statistics"
local tensor = require "meniscus.tensor"

---One replication of the paper's experiment (its section 4.2): a labelled set cut into a validation set, a pool with
---its seeds, and a test set. Every method that is run on it gets the same random numbers.
---@class mn.mcral.Split
---@field set mn.LabelledSet
---@field pool mn.Indices positions in the set, like the next three
---@field validation mn.Indices
---@field training mn.Indices the pool, then the validation set
---@field test mn.Indices
---@field seeds mn.Indices positions in the pool
---@field features mn.Tensor standardised, with a row for each image of the set
---@field problem mn.Problem
---@field seed integer
---@field private truth mn.Indices of the pool
---@field private asked? integer
local Split = {}
Split.__index = Split

local TEST_SHARE = 0.2

---Draws a validation set. Its images' groups cannot be tested on, so they are taken a group at a time.
---@param set mn.LabelledSet
---@param generator mn.Random
---@return mn.Indices positions in the set
function Split.draw_validation(set, generator)
  local order = generator:uniform(#set.truth):take(set.groups or indices.range(#set.truth)):argsort()
  return order:take(Problem.of_each_class(set.truth:take(order), #set.classes, 1, Problem.VALIDATION))
end

---@param set mn.LabelledSet
---@param features mn.Tensor a row for each of its images
---@param generator mn.Random
---@param validation? mn.Indices the images that the features were tuned on, if any were
---@return mn.mcral.Split
function Split.new(set, features, generator, validation)
  validation = validation or Split.draw_validation(set, generator)
  local training, test = split_set(set, generator, TEST_SHARE, validation)
  local spare = (training:counts(#set.truth) - validation:counts(#set.truth)):nonzero()
  local pool = spare:take(generator:sample(#spare, math.min(#spare, Problem.MOST_IMAGES)))

  local self = setmetatable({ set = set, pool = pool, validation = validation, test = test }, Split)
  self.training, self.truth = indices.concat { pool, validation }, set.truth:take(pool)
  self.seeds = Problem.of_each_class(self.truth, #set.classes, 1, Problem.SEEDS)
  self.features, self.seed = self:standardise(features), generator:integer(1 << 30)
  self.problem = Problem.new {
    features = self.features:take(pool),
    classes = #set.classes,
    seeds = { images = self.seeds, labels = self.truth:take(self.seeds) },
    validation = { features = self.features:take(validation), labels = set.truth:take(validation) },
    seed = self.seed,
  }
  return self
end

---Gives each column a mean of 0 and a deviation of 1 over the training images.
---@param features mn.Tensor
---@return mn.Tensor
function Split:standardise(features)
  local seen = features:take(self.training)
  return (features - seen:mean(1)) / seen:std(1):gt(0):where(seen:std(1), math.huge)
end

---Trains the paper's classifier on the validation set and some of the pool.
---@param paid? mn.Tensor a mask over the pool; all of it by default
---@param features? mn.Tensor others than the split's
---@return mn.Scores scores on the test set
---@return mn.Indices labelled the positions in the set that it learnt from
---@return mn.Indices predicted the test images' classes
function Split:classify(paid, features)
  features = features and self:standardise(features) or self.features
  local truth, classes = self.set.truth, #self.set.classes
  local labelled = indices.concat { self.pool:take((paid or tensor.ones(#self.pool)):nonzero()), self.validation }
  local settings = { classes = classes, random = random(self.seed) }
  local network <close> = mlp.fit(features:take(labelled), truth:take(labelled), settings)
  local predicted = network:probabilities(features:take(self.test)):argmax(2)
  return statistics.scores(truth:take(self.test), predicted, classes), labelled, predicted
end

---Runs algorithm 1.
---@param reward mn.Reward
---@return mn.Tensor paid a mask of the seeds and of the images that any episode asked about
---@return mn.Step[] steps
function Split:reinforce(reward)
  local paid = self.problem.start.labelled:copy()
  local agent <close> = self.problem:agent()
  local steps = mcral.train(agent, self.problem, function(image)
    paid[image] = 1
    return self.truth[image]
  end, { reward = reward })
  return paid, steps
end

---How many images MCRAL without the bonus asks about, and so how many each baseline may.
---@return integer
function Split:allowance()
  self.asked = self.asked or #self:reinforce("cross-entropy"):nonzero() - #self.seeds
  return self.asked
end

---Runs plain active learning: asks about the open image with the highest score, trains, and repeats.
---@param score fun(observation: mn.Observation): mn.Tensor
---@return mn.Tensor paid
function Split:ask_by(score)
  local now = self.problem.start
  for _ = 1, self:allowance() do
    local image = now.open:where(score(now), -math.huge):argmax()
    now = now:with(image, self.truth[image])
  end
  return now.labelled
end

return Split
