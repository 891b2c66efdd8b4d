---The edge cases on which `mn.check` tries a strategy.
local Answers = require "meniscus.learning.answers"
local Learner = require "meniscus.learning.learner"
local Space = require "meniscus.learning.space"
local indices = require "meniscus.indices"
local new_round = require "meniscus.learning.round"
local pools = require "meniscus.pool"
local random = require "meniscus.random"
local strategies = require "meniscus.learning.strategy"

local cases = {}

---@class mn.Case
---@field name string
---@field hint string what is particular about it
---@field images integer
---@field labels integer
---@field classes? integer 3 unless given
---@field skipped? integer
---@field count? integer 5 unless given
---@field spread? number 0 makes the images alike

---@type mn.Case[]
cases.LIST = {
  { name = "an ordinary round", images = 60, labels = 12, hint = "there are 60 images and 12 labels in 3 classes" },
  {
    name = "no labels",
    images = 60,
    labels = 0,
    hint = "round.labelled and round.classes are empty, and round.margin is 0 throughout",
  },
  {
    name = "one class",
    images = 60,
    labels = 4,
    classes = 1,
    hint = "round.probabilities has one column, and round.margin and round.entropy are 0 throughout",
  },
  { name = "a batch of one", images = 60, labels = 12, count = 1, hint = "one image is still returned as a list" },
  {
    name = "a batch larger than the pool",
    images = 12,
    labels = 6,
    count = 100,
    hint = "count is lowered to the number of open images, and every one of them must be returned",
  },
  {
    name = "answers that are not classes",
    images = 20,
    labels = 6,
    skipped = 9,
    hint = 'images marked "can\'t tell" are not in round.labelled, but round.open is 0 for them',
  },
  {
    name = "images that are all alike",
    images = 20,
    labels = 6,
    spread = 0,
    hint = "every distance is 0, so dividing by one gives NaN",
  },
  { name = "a pool of one image", images = 1, labels = 0, hint = "the image has no neighbours" },
}

---@param case mn.Case
---@return mn.Learner
---@return mn.Answers
local function stage(case)
  local generator, classes, answers = random(1), {}, Answers.new()
  for image = 1, case.images do
    classes[image] = image % (case.classes or 3) + 1
    if image <= case.labels + (case.skipped or 0) then
      answers:add(image, image <= case.labels and "class " .. classes[image] or nil)
    end
  end
  local centres = indices(classes):one_hot(8) * 3
  local features = (centres + generator:normal(case.images, 8)) * (case.spread or 1)
  local pool = pools.open(features)
  local _, items = pool:listing()
  return Learner.new(Space.fit(features, pool:blocks()), pool, items), answers
end

---Asks a freshly loaded script twice over, as two calls of `meniscus next` would.
---@param strategy mn.Strategy
---@param case mn.Case
function cases.try(strategy, case)
  local learner, answers = stage(case)
  local function ask()
    return strategies.ask(strategies.load(strategy), new_round(learner, answers, random(1)), case.count or 5, {}, 1)
  end
  if ask() ~= ask() then
    error("it picked other images when asked again; take any chance from round.random", 0)
  end
end

return cases
