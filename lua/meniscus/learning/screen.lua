---Makes a shortlist that is better than a uniform sample. A much larger sample is placed in the space and scored
---cheaply. Its most doubtful and most unusual items are all kept, and a uniform draw stands for the rest.
local indices = require "meniscus.indices"
local native = require "meniscus.native.model"
local ridge = require "meniscus.learning.ridge"
local tensor = require "meniscus.tensor"

-- Any run of items is a random sample, and lies together in the cache.
local RUN = 2048
local LEAST_RUNS, MOST_RUNS, SHARE_OF_POOL = 8, 64, 1 / 8

-- A kind of image that is much rarer than one in this many is far from all of them.
local REFERENCES = 128

---@param learner mn.Learner
---@param items mn.Indices
---@return mn.Tensor
local function positions_of(learner, items)
  local features <close> = learner.features(items)
  return native.project(learner.space.parts, features)
end

---Doubt is a low best score under the Gaussian part of the kernel alone, which needs no search among the landmarks.
---@param learner mn.Learner
---@param answers mn.Answers
---@param generator mn.Random
---@return fun(positions: mn.Tensor): mn.Tensor, mn.Tensor scorer gives each row's doubt and its isolation
local function scorer(learner, answers, generator)
  local references = generator:sample(learner.size, math.min(learner.size, REFERENCES))
  local known = positions_of(learner, indices.concat { answers.items, references })
  local labelled, weights = #answers.items, nil
  if labelled > 0 then
    local kernel = (-known:slice(1, 1, labelled):squared_distances()):exp()
    local targets = indices(answers.labels):one_hot(#answers.classes)
    weights = (kernel + ridge.NOISE * tensor.identity(labelled)):solve(targets, { assume = "positive" })
    weights = tensor.concat { weights, tensor.zeros(#references, #answers.classes) }
  end
  return function(positions)
    local distances <close> = positions:squared_distances(known)
    local isolation = distances:min(2)
    return weights and -(-distances):exp():matmul(weights):max(2) or isolation, isolation
  end
end

---@param learner mn.Learner
---@param answers mn.Answers
---@param generator mn.Random
---@return mn.Indices items
---@return mn.Tensor[] scores their doubts, and their isolations
local function score_sample(learner, answers, generator)
  local score, runs = scorer(learner, answers, generator), math.ceil(learner.size / RUN)
  local items, doubts, isolations = {}, {}, {}
  local wanted = math.min(runs, MOST_RUNS, math.max(LEAST_RUNS, math.ceil(runs * SHARE_OF_POOL)))
  for index, run in ipairs(generator:sample(runs, wanted)) do
    items[index] = indices.range((run - 1) * RUN + 1, math.min(run * RUN, learner.size))
    local positions = learner.positions[run] or positions_of(learner, items[index])
    learner.positions[run] = wanted == runs and positions or nil
    doubts[index], isolations[index] = score(positions)
  end
  return indices.concat(items), { tensor.concat(doubts), tensor.concat(isolations) }
end

---@param learner mn.Learner
---@param answers mn.Answers no more than a shortlist holds
---@param open mn.Tensor 1 for each item of the pool that may be asked about
---@param count integer
---@param generator mn.Random
---@return mn.Indices? items nothing if the sample has too few open items to choose among
---@return mn.Tensor? weights how many of the open items each stands for
local function screen(learner, answers, open, count, generator)
  local items, scores = score_sample(learner, answers, generator)
  local left, kept, eighth = open:take(items), {}, count // 8
  if #left:nonzero() <= count then
    return nil
  end
  for index, score in ipairs(scores) do
    kept[index] = select(2, left:where(score, -math.huge):top(eighth))
    left[kept[index]] = 0
  end
  local rest, drawn = left:nonzero(), count - 2 * eighth
  kept[3] = rest:take(generator:sample(#rest, drawn))
  local in_sample = tensor.concat { tensor.ones(2 * eighth), tensor.full(drawn, #rest / drawn) }
  return items:take(indices.concat(kept)), in_sample * (open:sum() / in_sample:sum())
end

return screen
