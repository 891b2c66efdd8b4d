local fail = require "meniscus.fail"
local indices = require "meniscus.indices"
local native = require "meniscus.native.zsl"
local notify = require "meniscus.notify"
local tensor = require "meniscus.tensor"

---Zero-shot learning: recognising classes that have a description but no example.
---@class mn.zsl
local zsl = {}

local HOLDOUT_FOLDS, CALIBRATION_STEPS = 5, 50

---The classes that have the vector of an earlier class, so that no model can tell them from it.
---@param classes mn.Tensor|table a vector for each class
---@return integer[][] pairs the earlier class and the later one
function zsl.twins(classes)
  classes = tensor(classes)
  local twins, centred = {}, classes - classes:mean(1)
  local distances = centred:squared_distances()
  local first = distances:le(1e-6 * distances:max()):argmax(2)
  for class = 1, #first do
    twins[#twins + 1] = first[class] < class and { first[class], class } or nil
  end
  return twins
end

---Learns from the seen classes how features and class vectors go together. It warns of classes with equal vectors.
---```lua
---local classes = mn.tensor { { 0, 0 }, { 0, 1 }, { 1, 0 }, { 1, 1 } } -- large?, round?
---local model = mn.zsl.fit({ { 1, 5 }, { 1, 9 }, { 4, 5 } }, { 1, 2, 3 }, classes)
---print(model:scores({ { 4, 9 } }, classes):argmax(2)) -- the fourth, of which it saw no example
---```
---@param features mn.Tensor|table a row for each example
---@param labels mn.Indices|integer[] each example's class, as a row of `classes`
---@param classes mn.Tensor|table a vector for each class: its attributes, or an embedding of its description
---@param options? mn.ZslOptions
---@return mn.ZslModel
function zsl.fit(features, labels, classes, options)
  local model = native.fit(features, labels, classes, options)
  for _, pair in ipairs(zsl.twins(classes)) do
    notify("classes %d and %d have the same description, so they cannot be told apart", pair[1], pair[2])
  end
  return model
end

---The mean, over the classes that occur, of the share of their examples that are predicted right.
---@param truth mn.Indices|integer[]
---@param predicted mn.Indices|integer[]
---@return number
function zsl.accuracy(truth, predicted)
  local classes = indices(truth):totensor()
  local sizes = indices(truth):counts(math.floor(classes:max()))
  return (classes:eq(indices(predicted):totensor()) / sizes:take(truth)):sum() / sizes:gt(0):sum()
end

---@class mn.MixedScores
---@field seen number per-class accuracy on the examples of seen classes
---@field unseen number the same for unseen classes
---@field harmonic number their harmonic mean
---@field accuracy number the share of all examples that are right
---@field predicted mn.Indices

---Judges scores for which seen and unseen classes compete.
---```lua
---print(mn.zsl.mixed({ { 0.9, 0.1 }, { 0.6, 0.5 } }, { 1, 2 }, { 1, 0 }, 0.2).harmonic)
---```
---@param scores mn.Tensor|table a row for each example and a column for each class
---@param truth mn.Indices|integer[] with examples of both kinds
---@param seen mn.Tensor|number[] 1 for each seen class and 0 for the others
---@param handicap? number comes off the seen classes' scores; see `mn.zsl.calibrate`
---@return mn.MixedScores
function zsl.mixed(scores, truth, seen, handicap)
  truth, seen = indices(truth), tensor(seen)
  local predicted = (tensor(scores) - seen * (handicap or 0)):argmax(2)
  local function accuracy(kind)
    local rows = seen:take(truth):eq(kind):nonzero()
    if #rows == 0 then
      fail("mixed scores need examples of both seen and unseen classes")
    end
    return zsl.accuracy(truth:take(rows), predicted:take(rows))
  end
  local of_seen, of_unseen = accuracy(1), accuracy(0)
  return {
    seen = of_seen,
    unseen = of_unseen,
    harmonic = 2 * of_seen * of_unseen / math.max(of_seen + of_unseen, 1e-9),
    accuracy = predicted:totensor():eq(truth:totensor()):mean(),
    predicted = predicted,
  }
end

---How much to take off the seen classes' scores, so that unseen ones get their share (calibrated stacking).
---Seen classes take turns to play the unseen, and the constant with the best harmonic mean wins.
---@param features mn.Tensor a row for each example
---@param labels mn.Indices|integer[] of three classes or more
---@param classes mn.Tensor a vector for each class
---@param options? mn.ZslOptions as for the model
---@return number handicap
function zsl.calibrate(features, labels, classes, options)
  local present = indices(labels):counts(#classes):nonzero()
  local members = indices(labels):one_hot(#classes):take(present, 2)
  local truth, turn = members:argmax(2), (members:cumsum(1) * members):sum(2)
  if #present < 3 or turn:max() < 2 then
    fail("calibration needs three seen classes, and two examples of one")
  end
  classes = classes:take(present)

  local trials, leads, folds = {}, {}, math.min(#present, HOLDOUT_FOLDS)
  for fold = 1, folds do
    local seen = (tensor.range(#present) % folds):ne(fold - 1)
    local held = (turn % 4):eq(2):maximum(1 - seen:take(truth))
    local training, testing = held:eq(0):nonzero(), held:nonzero()
    if seen:take(truth):dot(held) > 0 then
      local model = native.fit(features:take(training), truth:take(training), classes, options)
      local scores = model:scores(features:take(testing), classes)
      trials[#trials + 1] = { scores = scores, truth = truth:take(testing), seen = seen }
      leads[#trials] = scores:take(seen:nonzero(), 2):max(2) - scores:take(seen:eq(0):nonzero(), 2):max(2)
    end
  end

  local all, handicaps, worth = tensor.concat(leads), {}, tensor.zeros(CALIBRATION_STEPS)
  for step = 1, CALIBRATION_STEPS do
    handicaps[step] = all:quantile((step - 0.5) / CALIBRATION_STEPS)
    for _, trial in ipairs(trials) do
      worth[step] = worth[step] + zsl.mixed(trial.scores, trial.truth, trial.seen, handicaps[step]).harmonic
    end
  end
  return tensor(handicaps)[worth:eq(worth:max())]:median()
end

---Reads a folder in the format of the standard benchmarks (Xian et al. 2018): `res101.mat` and `att_splits.mat`.
---Where the file's lists overlap, so that a test image would be trained on, it says so and mends them.
---@param folder string
---@param splits? string another file in the folder, in place of "att_splits.mat"
---@return mn.Benchmark
function zsl.benchmark(folder, splits)
  return require "meniscus.zsl.benchmark"(folder, splits or "att_splits.mat")
end

return zsl
