---The edge cases on which `mn.check` tries rewards and states.
local dqn = require "meniscus.dqn"
local indices = require "meniscus.indices"
local mcral = require "meniscus.mcral"
local random = require "meniscus.random"
local tensor = require "meniscus.tensor"

local cases = {}

---@class mn.mcral.Case
---@field name string
---@field hint string what is particular about it
---@field classes? integer 3 unless given
---@field images? integer 24 unless given
---@field gap? number between the classes' centres; 2 unless given
---@field spread? number 0 makes the images alike
---@field misleading? boolean the validation set's labels are all wrong

---@type mn.mcral.Case[]
cases.LIST = {
  { name = "ordinary episodes", hint = "there are 24 images in 3 classes, and two episodes of 3 steps" },
  { name = "two classes", classes = 2, hint = "f1 and counts have two numbers, and probabilities two columns" },
  { name = "a classifier that is always right", gap = 50, hint = "every F1 is 1, and the cross-entropy is about 0" },
  { name = "a classifier that is always wrong", gap = 50, misleading = true, hint = "accuracy and every F1 are 0" },
  { name = "images that are all alike", spread = 0, hint = "all margins are equal, and all but one F1 are 0" },
  { name = "the last open image", images = 7, hint = "one image is left to ask about, and after that none" },
}

local VALIDATION = 6

---@param case mn.mcral.Case
---@param script { reward: mn.Reward?, state: mn.State? }
---@return mn.Tensor seen all that the script gave
local function train(case, script)
  local classes, images = case.classes or 3, case.images or 24
  local numbers = tensor.range(images + VALIDATION)
  local truth = indices((numbers % classes + 1):totable())
  local features = (truth:one_hot(4) * (case.gap or 2) + random(1):normal(#truth, 4)) * (case.spread or 1)
  local problem = mcral.problem {
    features = features:slice(1, 1, images),
    classes = classes,
    seeds = { images = indices.range(2 * classes), labels = truth:slice(1, 2 * classes) },
    validation = {
      features = features:slice(1, images + 1),
      labels = case.misleading and truth:slice(images, -2) or truth:slice(images + 1),
    },
    state = script.state,
  }
  local agent = dqn.new { inputs = problem:state(problem.start):size(), actions = images, hidden = {} }
  local seen = {}
  for index, step in ipairs(mcral.train(agent, problem, function(image)
    return truth[image]
  end, { reward = script.reward, episodes = 2, budget = 3 })) do
    seen[index] = tensor.concat { step.rewards, step.state:reshape(-1) }
  end
  return tensor.concat(seen)
end

---Trains twice over, as two calls of `meniscus next` would.
---@param script mn.Reward|mn.State
---@param case mn.mcral.Case
---@param kind "reward"|"state"
function cases.try(script, case, kind)
  if train(case, { [kind] = script }) ~= train(case, { [kind] = script }) then
    error(("it gave another %s when run again; only a reward may take chances, from step.random"):format(kind), 0)
  end
end

return cases
