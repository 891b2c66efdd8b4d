---A division of a set into seen and unseen classes, and the examples that each protocol may tune and test on.
local hold_out = require "meniscus.simulate.split"
local native = require "meniscus.native.zsl"
local new_random = require "meniscus.random"
local tensor = require "meniscus.tensor"
local zsl = require "meniscus.zsl"

---"strict" tunes on seen classes, which take turns to play the unseen. "tuned" tunes on some images of the unseen
---classes and tests on the rest. "best-of-rounds" tunes on the test itself, so it measures nothing.
---@alias mn.Protocol "strict"|"tuned"|"best-of-rounds"

---Examples to learn from, and others to be told apart.
---@class mn.Trial
---@field training mn.Tensor
---@field labels mn.Indices
---@field features mn.Tensor
---@field truth mn.Indices
---@field among mn.Indices the classes to choose from
---@field mixed boolean whether those include the seen ones
---@field all mn.Tensor the features of the whole set

---@class mn.ZslSplit
---@field set mn.ZslSet
---@field unseen mn.Tensor 1 for each unseen class
---@field tested mn.Tensor 1 for each example that is never trained on, even if its class is seen
---@field inner mn.Tensor the same, within the strict protocol's tuning
---@field tuning mn.Tensor 1 for each example that the tuned protocol may see
---@field seed integer
local Split = { PROTOCOLS = { "strict", "tuned", "best-of-rounds" } }
Split.__index = Split

local TEST_SHARE, TUNING_SHARE = 0.2, 0.4 -- one and two of the paper's five images a class
local FOLDS, MOST_HELD_CLASSES = 12, 3

local function mask_of(positions, count)
  return positions:counts(count):gt(0)
end

---@param set mn.ZslSet
---@param unseen integer|mn.Tensor how many classes to draw, or a mask of them
---@param random mn.Random
---@return mn.ZslSplit
function Split.new(set, unseen, random)
  local function share(size)
    return mask_of(select(2, hold_out(set, random, size)), #set.truth)
  end
  return setmetatable({
    set = set,
    unseen = type(unseen) == "number" and mask_of(random:sample(#set.classes, unseen), #set.classes) or unseen,
    tested = share(TEST_SHARE),
    inner = share(2 * TEST_SHARE),
    tuning = share(TUNING_SHARE),
    seed = random:integer(1 << 30),
  }, Split)
end

---@param self mn.ZslSplit
---@param training mn.Tensor a mask of examples
---@param testing mn.Tensor another
---@param among mn.Tensor a mask of classes
---@param mixed? boolean
---@return mn.Trial
local function trial(self, training, testing, among, mixed)
  local set, learnt, asked = self.set, training:nonzero(), testing:nonzero()
  return {
    training = set.features:take(learnt),
    labels = set.truth:take(learnt),
    features = set.features:take(asked),
    truth = set.truth:take(asked),
    among = among:nonzero(),
    mixed = mixed or false,
    all = set.features,
  }
end

---The test of a protocol.
---@param protocol mn.Protocol
---@param mixed? boolean whether seen classes are tested too, and compete
---@return mn.Trial
function Split:test(protocol, mixed)
  local unseen = self.unseen:take(self.set.truth)
  local testing = protocol == "tuned" and unseen * (1 - self.tuning) or unseen
  if mixed then
    testing = testing + (1 - unseen) * self.tested
  end
  return trial(self, (1 - unseen) * (1 - self.tested), testing, mixed and self.unseen:ge(0) or self.unseen, mixed)
end

---A trial among all classes, with only a few examples of each to learn from.
---@param shots integer
---@return mn.Trial
function Split:few_shots(shots)
  local members = self.set.truth:one_hot(#self.unseen) * self.tuning:reshape(-1, 1)
  local order = new_random(self.seed):permutation(#members)
  local training = tensor.zeros(#members)
  members = members:take(order)
  training[order] = (members:cumsum(1):le(shots) * members):sum(2)
  return trial(self, training, 1 - self.tuning, self.unseen:ge(0))
end

---The seen classes that strict tuning needs: two to play the unseen, and two to learn from.
---@param method? string
---@return integer
function Split.least_seen(method)
  return method == "match" and 2 or 4
end

---The trials that a protocol tunes on.
---@param protocol mn.Protocol
---@param mixed? boolean
---@param method? string "match" learns nothing, so all seen classes can play the unseen at once
---@return mn.Trial[]
function Split:trials(protocol, mixed, method)
  local truth, seen = self.set.truth, 1 - self.unseen
  local known = seen:take(truth) * (1 - self.tested)
  if protocol == "best-of-rounds" then
    return { self:test(protocol, mixed) }
  elseif protocol == "tuned" then
    local testing = self.unseen:take(truth) * self.tuning + known * (mixed and self.inner or 0)
    return { trial(self, known, testing, mixed and seen:ge(0) or self.unseen, mixed) }
  elseif method == "match" then
    return { trial(self, known, known, seen) }
  end
  local classes, random, trials = seen:nonzero(), new_random(self.seed), {}
  for fold = 1, FOLDS do
    local held = mask_of(classes:take(random:sample(#classes, math.min(#classes // 2, MOST_HELD_CLASSES))), #seen)
    local testing = known * held:take(truth):maximum(mixed and self.inner or 0)
    trials[fold] = trial(self, known - testing, testing, mixed and seen or held, mixed)
  end
  return trials
end

---Trains on a trial, and scores its examples for every class.
---@param given mn.Trial
---@param vectors mn.Tensor a row for each class
---@param method string one of `mn.zsl`'s, or "match" for features and vectors of one vision-language model
---@param seed integer
---@return mn.Tensor
function Split.scores(given, vectors, method, seed)
  if method == "match" then
    -- As in `describe`, which a tuned ontology is for, what all sentences share is taken out. Some suit every image
    -- better than others do, so each class is judged against its own scores.
    vectors = vectors - vectors:mean(1)
    local usual = given.all:matmul(vectors, { transpose = "right" })
    return (given.features:matmul(vectors, { transpose = "right" }) - usual:mean(1)) / usual:std(1):maximum(1e-12)
  end
  local options = { method = method, random = new_random(seed) }
  local model <close> = native.fit(given.training, given.labels, vectors, options)
  return model:scores(given.features, vectors)
end

---Per-class accuracy; where seen and unseen classes are mixed, the paper's plain accuracy.
---@param given mn.Trial
---@param scores mn.Tensor
---@return number
---@return mn.Indices predicted
function Split.accuracy(given, scores)
  local predicted = given.among:take(scores:take(given.among, 2):argmax(2))
  if given.mixed then
    return predicted:totensor():eq(given.truth:totensor()):mean(), predicted
  end
  return zsl.accuracy(given.truth, predicted), predicted
end

---What Algorithm 1 steers by: the mean accuracy of some trials.
---@param trials mn.Trial[]
---@param method string
---@return fun(vectors: mn.Tensor, seed: integer): number
function Split.judge(trials, method)
  return function(vectors, seed)
    local accuracies = {}
    for index, each in ipairs(trials) do
      accuracies[index] = Split.accuracy(each, Split.scores(each, vectors, method, seed))
    end
    return tensor(accuracies):mean()
  end
end

return Split
