local dqn = require "meniscus.dqn"
local fail = require "meniscus.fail"
local graph = require "meniscus.graph"
local indices = require "meniscus.indices"
local mlp = require "meniscus.mlp"
local observe = require "meniscus.mcral.observation"
local option = require "meniscus.options"
local policy = require "meniscus.mcral.policy"
local random = require "meniscus.random"
local tensor = require "meniscus.tensor"

---@class mn.ProblemOptions
---@field features mn.Tensor a row for each image that may be asked about; at most 5,000
---@field classes integer how many there are
---@field seeds { images: mn.Indices|integer[], labels: mn.Indices|integer[] } what every episode starts from
---@field validation { features: mn.Tensor, labels: mn.Indices|integer[] } the images on which rewards are measured
---@field closed? mn.Indices|integer[] images that are not to be asked about
---@field state? mn.State "paper" by default
---@field seed? integer decides the classifiers' and the agent's random numbers; 0 by default

---A pool to learn to ask about.
---@class mn.Problem
---@field size integer the number of images
---@field features mn.Tensor
---@field classes integer
---@field validation { features: mn.Tensor, labels: mn.Indices|integer[] }
---@field seed integer
---@field neighbours mn.Graph each image's 10 nearest by Manhattan distance, in both directions
---@field start mn.Observation with the seeds' labels only
---@field private columns fun(observation: mn.Observation): mn.Tensor
---@field private fits table<string, mn.Fit>
local Problem = {}
Problem.__index = Problem

---Class probabilities from one classifier.
---@alias mn.Fit { pool: mn.Tensor, validation: mn.Tensor }

Problem.MOST_IMAGES = 5000
Problem.VALIDATION, Problem.SEEDS = 5, 2 -- images of each class

local KEYS = { "features", "classes", "seeds", "validation", "closed", "state", "seed" }

---Where each class's `first` to `last` labels are in a list, or as many of those as it has.
---@param labels mn.Indices
---@param classes integer
---@param first integer
---@param last integer
---@return mn.Indices
function Problem.of_each_class(labels, classes, first, last)
  local places = {}
  for class = 1, classes do
    local members = labels:totensor():eq(class):nonzero()
    places[class] = members:slice(first, math.min(last, #members))
  end
  return indices.concat(places)
end

---As `mn.mcral.problem`.
---@param options mn.ProblemOptions
---@return mn.Problem
function Problem.new(options)
  options = option.check(options, KEYS)
  if not (options.features and options.seeds and options.validation) then
    fail("a problem needs features, seeds and a validation set")
  elseif #options.features > Problem.MOST_IMAGES then
    fail("an agent has an output for each image, and at most %d, not %d", Problem.MOST_IMAGES, #options.features)
  end
  local self = setmetatable({
    size = #options.features,
    features = options.features,
    classes = option.count("classes", options.classes, 2),
    validation = options.validation,
    seed = option.count("seed", options.seed or 0, 0),
    neighbours = graph.connect(options.features, { metric = "manhattan", weights = "heat" }):symmetrise("union"),
    columns = policy.state(options.state),
    fits = {},
  }, Problem)
  local known, open = tensor.zeros(self.size), tensor.ones(self.size)
  known[options.seeds.images] = indices(options.seeds.labels):totensor()
  open[indices.concat { options.seeds.images, options.closed or {} }] = 0
  self.start = observe(self, known, open, self.neighbours:density())
  return self
end

---What an agent sees of an observation: a row for each image.
---@param observation mn.Observation
---@return mn.Tensor
function Problem:state(observation)
  return self.columns(observation)
end

---A new agent of the right size, with the paper's settings.
---@return mn.Agent
function Problem:agent()
  return dqn.new { inputs = self:state(self.start):size(), actions = self.size, seed = self.seed }
end

---Trains the paper's classifier from the start on some labels. The same labels give the same classifier, so episodes
---and rewards that take the same path share the work.
---@param known mn.Tensor each image's class, or 0
---@return mn.Fit
function Problem:fit(known)
  local images = known:nonzero()
  local labels = known:take(images):totable()
  local key = table.concat(images:totable(), " ") .. "/" .. table.concat(labels, " ")
  if not self.fits[key] then
    local settings = { classes = self.classes, random = random(self.seed, #images) }
    local classifier <close> = mlp.fit(self.features:take(images), labels, settings)
    self.fits[key] = {
      pool = classifier:probabilities(self.features),
      validation = classifier:probabilities(self.validation.features),
    }
  end
  return self.fits[key]
end

return Problem
