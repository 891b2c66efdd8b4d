local classifiers = require "meniscus.learning.classifiers"
local fail = require "meniscus.fail"
local job = require "meniscus.shards.job"
local labelled_set = require "meniscus.simulate.labelled_set"
local new_comparison = require "meniscus.simulate.comparison"
local new_episode = require "meniscus.simulate.episode"
local notify = require "meniscus.notify"
local option = require "meniscus.options"
local set_digest = require "meniscus.simulate.set_digest"
local strategies = require "meniscus.learning.strategy"

---@class mn.SimulateOptions
---@field strategies? mn.Strategy[] names, paths or functions; "default" by default, and "random" is always added
---@field rewards? mn.Reward[] for "mcral", which then runs once with each, on the same seeds
---@field state? mn.State for "mcral": the columns that its agent sees
---@field budget? integer the labels that each may use, 100 by default
---@field batch? integer labels a round, 5 by default
---@field replications? integer each has a split of its own, which all strategies share; 10 by default
---@field seed? integer 1 by default
---@field jobs? integer how many replications run at once; one a core by default
---@field group? string a pattern in the paths or a CSV; no group is split between training and test
---@field encoder? string|mn.Encoder a hub's name, a folder, "shape", "gcn" or "gcn-geometry"
---@field tune? boolean tunes the GCN on five training images a class, which count as the first labels
---@field classifier? "ridge"|"mlp" kernel ridge regression by default
---@field precision? "fastest"|"float32"|"int8"

local KEYS = {
  "strategies", "rewards", "state", "budget", "batch", "replications", "seed", "jobs", "group", "encoder", "precision",
  "tune", "classifier",
}

---@param value any
---@return any[]
local function list_of(value)
  return type(value) == "table" and value[1] and value or { value }
end

---Replaces each strategy that takes a reward and a state by one for each reward.
---@param options mn.SimulateOptions
---@return mn.Strategy[]
local function with_rewards(options)
  local expanded, rewards, unused = {}, list_of(options.rewards), options.rewards or options.state
  for _, strategy in ipairs(list_of(options.strategies or "default")) do
    if strategies.load(strategy).configure then
      for index = 1, math.max(#rewards, 1) do
        expanded[#expanded + 1] = strategies.configure(strategy, { reward = rewards[index], state = options.state })
      end
      unused = nil
    else
      expanded[#expanded + 1] = strategy
    end
  end
  return unused and fail('none of the strategies has a use for a reward or a state; "mcral" has') or expanded
end

---@param wanted mn.Strategy[]
---@return mn.Strategy[] contenders ending with "random"
---@return string[] names each different
local function line_up(wanted)
  local contenders, names, uses = {}, {}, { random = 1 }
  for _, strategy in ipairs(wanted) do
    if strategy ~= "random" then
      local name = strategies.load(strategy).name --[[@as string]]
      uses[name] = (uses[name] or 0) + 1
      contenders[#contenders + 1] = strategy
      names[#names + 1] = uses[name] > 1 and ("%s-%d"):format(name, uses[name]) or name
    end
  end
  contenders[#contenders + 1], names[#names + 1] = "random", "random"
  return contenders, names
end

---Compares strategies on a labelled set, by macro-F1 on held-out images against the labels used.
---```lua
---local function lonely(round, count)
---  return round:best(1 - round.density, count)
---end
---print(mn.simulate(mn.droplets.pool(60), { strategies = { "default", lonely }, budget = 20, replications = 3 }))
---```
---@param set string|mn.Pool class folders, or a table with a `label` column
---@param options? mn.SimulateOptions
---@return mn.Comparison
local function simulate(set, options)
  options = option.check(options, KEYS)
  local budget, batch = option.count("budget", options.budget or 100), option.count("batch", options.batch or 5)
  local replications = option.count("replications", options.replications or 10)
  local contenders, names = line_up(with_rewards(options))
  classifiers.find(options.classifier)
  local labelled = labelled_set(set, options)
  job.depend_on { ["the labelled set"] = job.role and set_digest(labelled) }

  local runs = job.replicate(replications, function(random)
    local episode, curves, spent = new_episode(labelled, random, options.classifier), {}, {}
    local limit, idle = math.min(budget, episode.size), nil
    if episode.spent >= limit then
      fail("tuning takes %d labels, which leaves none to ask for within %d", episode.spent, limit)
    end
    for index, contender in ipairs(contenders) do
      local strategy, curve = strategies.load(contender), {}
      episode:restart()
      while episode.spent < limit do
        episode:step(strategy, math.min(batch, limit - episode.spent))
        curve[#curve + 1] = episode:scores().macro_f1
        spent[#curve] = episode.spent
      end
      curves[index], idle = curve, idle or strategy.idle and strategy.idle()
    end
    return { labels = spent, curves = curves, idle = idle }
  end, { seed = options.seed, jobs = options.jobs })
  local reasons = {}
  for _, run in ipairs(runs) do
    reasons[#reasons + 1] = run.idle
  end
  if reasons[1] then
    notify("%s, and still did in the last round of %d of %d replications", reasons[1], #reasons, #runs)
  end
  return new_comparison(labelled, names, runs)
end

return simulate
