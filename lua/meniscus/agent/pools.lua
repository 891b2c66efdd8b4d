---Labelled pools to train an agent on, made from nothing but random numbers. They vary in every way that we know real
---ones to, so that what an agent learns from them is about labelling and not about one kind of pool.
local fail = require "meniscus.fail"
local indices = require "meniscus.indices"
local labelled_set = require "meniscus.simulate.labelled_set"
local new_episode = require "meniscus.simulate.episode"
local open_pool = require "meniscus.pool".open
local split = require "meniscus.simulate.split"
local tensor = require "meniscus.tensor"

local pools = {}

local RAREST = 0.01
local SMALLEST_POOL, LARGEST_POOL, VALIDATION = 150, 300, 450
local FEWEST_IMAGES = 16

---Where episodes come from. The pools for testing an agent are scored on images that no practice has used.
---@class mn.PoolSource
---@field name string
---@field practice fun(random: mn.Random): mn.Episode
---@field test fun(random: mn.Random): mn.Episode

---A number between two others, with every ratio as likely.
---@param random mn.Random
---@param low number
---@param high number
---@return number
local function between(random, low, high)
  return low * (high / low) ^ random:uniform()
end

---@param random mn.Random
---@param shares mn.Tensor
---@param count integer
---@return mn.Indices draws in proportion to the shares
local function draw(random, shares, count)
  return (random:uniform(count, #shares):log() / shares):argmax(2)
end

---Even classes, a long tail, or one that is far commoner than the rest, as good parts are.
---@param random mn.Random
---@param classes integer
---@return mn.Tensor
local function class_shares(random, classes)
  local shares = (random:normal(classes) * random:pick { 0, 0.4, 0.8, 1.4 }):exp()
  shares[1] = shares[1] * (random:uniform() < 0.2 and between(random, 3, 30) or 1)
  return (shares / shares:sum()):maximum(RAREST)
end

---Classes made of one or more clusters, each with a size and a long axis of its own.
---@param random mn.Random
---@param truth mn.Indices
---@param classes integer
---@param width integer
---@return mn.Tensor
local function clusters(random, truth, classes, width)
  local count, each = #truth, random:pick { 1, 2, 3, 5 }
  local within = draw(random, random:normal(each):exp(), count):totensor()
  local cluster = indices(((truth:totensor() - 1) * each + within):totable())
  local function of_cluster(columns)
    return random:normal(classes * each, columns):take(cluster)
  end
  local centres = random:normal(classes, width):take(truth) + of_cluster(width) * between(random, 0.3, 1.5)
  local stretch = of_cluster(width) * random:normal(count, 1) * between(random, 0.15, 0.8)
  return centres + stretch + random:normal(count, width) * (0.3 * of_cluster(1)):exp() * between(random, 0.5, 1.3)
end

---Classes that are stretches of one winding path, as grades of a defect are, with no gap between them.
---@param random mn.Random
---@param truth mn.Indices
---@param classes integer
---@param width integer
---@return mn.Tensor
local function grades(random, truth, classes, width)
  local along = (truth:totensor() + random:uniform(#truth)) * between(random, 2, 2 * classes) / classes
  local path = (along:outer(random:normal(width)) + 7 * random:uniform(width)):sin()
  return 1.5 * path + random:normal(#truth, width) * between(random, 0.15, 0.7)
end

---What varies without regard to class: light and position by degrees, and specimens or cameras by steps.
---@param random mn.Random
---@param count integer
---@return mn.Tensor
local function nuisance(random, count)
  local width, specimens = random:integer(2, 8), random:integer(2, 12)
  local steps = random:normal(specimens, width):take(draw(random, tensor.ones(specimens), count))
  return steps * between(random, 0.1, 1.2) + random:normal(count, width) * between(random, 0.1, 1)
end

---A pool of made-up features.
---@param random mn.Random
---@param count integer
---@return mn.LabelledSet
function pools.synthetic(random, count)
  local classes, width = random:integer(2, 10), math.floor(between(random, 4, 32))
  local shares = class_shares(random, classes)
  local truth = indices.concat { indices.range(classes), draw(random, shares, count - classes) }
  local causes = (random:uniform() < 0.2 and grades or clusters)(random, truth, classes, width)
  causes = tensor.concat({ causes, nuisance(random, count) }, 2)

  if random:uniform() < 0.3 then -- near duplicates
    local copies = random:sample(count, math.floor(count * between(random, 0.1, 0.5)))
    local originals = indices.range(count):totensor()
    originals[copies] = (random:uniform(#copies) * count / 5):floor() + 1
    causes, truth = causes:take(originals:totable()), truth:take(originals:totable())
    causes = causes + random:normal(causes:shape()) * between(random, 0.02, 0.2)
  end
  if random:uniform() < 0.4 then -- wrong labels
    local wrong = random:uniform(count):lt(between(random, 0.01, 0.08))
    truth = indices(wrong:where(draw(random, shares, count):totensor(), truth:totensor()):totable())
  end

  -- Narrow tables are taken for measurements, and wide ones for an encoder's embedding.
  local mixing = random:normal(causes:size(2), random:pick { 16, 48, 128, 128, 128 })
  local mixed = causes:matmul(mixing) / #mixing ^ 0.5
  local features = (mixed * between(random, 0.3, 1.2)):tanh()
  features = features + random:normal(features:shape()) * features:std() * between(random, 0.05, 0.5)
  return labelled_set(open_pool(features, { labels = truth:totable() }), {})
end

---@param random mn.Random
---@return mn.Episode
local function synthetic_episode(random)
  local count = random:integer(SMALLEST_POOL, LARGEST_POOL) + VALIDATION
  local set = pools.synthetic(random, count)
  return new_episode(set, random, nil, split(set, random, VALIDATION / count))
end

---@type mn.PoolSource
pools.SYNTHETIC = { name = "synthetic features", practice = synthetic_episode, test = synthetic_episode }

---Small pools drawn from one labelled set. A quarter of it, in whole groups if it has any, is kept for testing.
---@param name string
---@param set mn.LabelledSet
---@param splitter mn.Random
---@return mn.PoolSource
function pools.source(name, set, splitter)
  local training, test = split(set, splitter)
  local function episode(random, askable, held_out)
    if #askable < FEWEST_IMAGES or #held_out == 0 then
      fail("%s is too small to train on: an episode needs %d images to ask about", name, FEWEST_IMAGES)
    end
    local size = math.min(#askable, random:integer(SMALLEST_POOL, LARGEST_POOL))
    return new_episode(set, random, nil, askable:take(random:sample(#askable, size)), held_out)
  end
  return {
    name = name,
    practice = function(random)
      local rest, validation = split(set, random, math.min(0.5, VALIDATION / #training), test)
      local askable = rest:counts(#set.truth) - test:counts(#set.truth)
      return episode(random, askable:nonzero(), validation)
    end,
    test = function(random)
      return episode(random, training, test)
    end,
  }
end

return pools
