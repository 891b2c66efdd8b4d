local Episode = require "meniscus.mcral.episode"
local Problem = require "meniscus.mcral.problem"
local policy = require "meniscus.mcral.policy"
local tensor = require "meniscus.tensor"

---Multiclass reinforced active learning (Li, Segura, Li, Zhou and Sun 2023): an agent learns what to ask about.
---@class mn.mcral
local mcral = {}

---@class mn.TrainOptions
---@field reward? mn.Reward "cross-entropy+bonus" by default, as in the paper
---@field episodes? integer the paper's query processes; 5 by default
---@field budget? integer queries in each; 30 by default

---The paper's algorithm 1: trains an agent by spending a labelling budget several times over.
---```lua
---local random = mn.random(1)
---local truth = mn.indices(random:uniform(60):lt(0.5):where(1, 2):totable())
---local features = truth:one_hot(2) + random:normal(60, 2)
---local problem = mn.mcral.problem {
---  features = features:slice(1, 1, 50),
---  classes = 2,
---  seeds = { images = { 1, 2, 3, 4 }, labels = truth:slice(1, 4) },
---  validation = { features = features:slice(1, 51), labels = truth:slice(51) },
---}
---local steps = mn.mcral.train(problem:agent(), problem, function(image)
---  return truth[image]
---end, { episodes = 2, budget = 4 })
---print(steps[#steps].after.weighted_f1)
---```
---@param agent mn.Agent
---@param problem mn.Problem
---@param expert mn.Expert
---@param options? mn.TrainOptions
---@return mn.Step[] steps of all episodes
function mcral.train(agent, problem, expert, options)
  local settings = policy.training(options)
  local reward, steps = settings.reward, {}
  for number = 1, settings.episodes do
    local episode = Episode.new(problem, expert, number, settings.budget)
    while not episode:over() do
      local step = episode:ask(agent:choose(episode:state()))
      agent:remember(step, reward(step))
      agent:learn()
      steps[#steps + 1] = step
    end
  end
  return steps
end

---What stays the same through all episodes: the pool, the seed labels and the validation set.
---@param options mn.ProblemOptions
---@return mn.Problem
function mcral.problem(options)
  return Problem.new(options)
end

---Sets the bonus from steps that were taken without it, as the paper's section 4.5 does by eye: large enough to
---outweigh three in four changes of cross-entropy, with thresholds that half of the steps reach.
---@param steps mn.Step[]
---@return number amount the paper's m
---@return number weighted_f1 its n
---@return number minimum_f1 its z
function mcral.tune_bonus(steps)
  local rows = {}
  for index, step in ipairs(steps) do
    local after = step.after
    rows[index] = { math.abs(step.before.cross_entropy - after.cross_entropy), after.weighted_f1, after.minimum_f1 }
  end
  local changes, weighted, least = table.unpack(tensor(rows):transpose():totable())
  return tensor(changes):quantile(0.75), tensor(weighted):median(), tensor(least):median()
end

---@class mn.McralOptions: mn.TrainOptions
---@field state? mn.State "paper" by default

---The method as a strategy, for `mn.simulate` and `Project:next`. The name "mcral" gives it with no options.
---```lua
---local patient = mn.mcral.strategy { reward = "cross-entropy+rare-class", episodes = 2, budget = 5 }
---print(mn.episode(mn.droplets.pool(40)):step(patient, 3))
---```
---@param options? mn.McralOptions
---@return mn.StrategyTable
function mcral.strategy(options)
  return require "meniscus.mcral.strategy"(options)
end

return mcral
