-- Trains an agent that transfers: one small scorer, shared by all candidates, learns on many pools what a label is
-- worth. It is then tested on pools that it has not seen. docs/agent.md explains the choices.
local Scorer = require "meniscus.agent.scorer"
local files = require "meniscus.host.files"
local inputs = require "meniscus.agent.inputs"
local labelled_set = require "meniscus.simulate.labelled_set"
local mn = require "meniscus"
local notify = require "meniscus.notify"
local option = require "meniscus.options"
local policy = require "meniscus.mcral.policy"
local pools = require "meniscus.agent.pools"
local practice = require "meniscus.agent.practice"
local strategies = require "meniscus.learning.strategy"
local write_report = require "meniscus.agent.report"

local METHODS = { "default", "margin", "random", "agent" }
local EPISODES_A_LESSON = 8
local HIDDEN, RATE, BATCH, PASSES = { 32, 16 }, 0.003, 256, 12
local TEST_BATCH = 5
-- Streams of random numbers. The replications take those from 1 up.
local SPLITS, LESSONS = 0, 1 << 30

---@param study mn.StudyRun
---@param name string
---@param least integer
---@return integer
local function count_of(study, name, least)
  return option.count(name, tonumber(study.settings[name]) or study.settings[name], least)
end

---The user's sets, or else generated ones. Episodes take them in turn.
---@param study mn.StudyRun
---@return mn.PoolSource[]
local function sources_of(study)
  local sources, random = {}, mn.random(study.seed, SPLITS)
  for path in (study.data or ""):gmatch("[^,]+") do
    sources[#sources + 1] = pools.source(path, study:labelled_set(path), random)
  end
  if sources[1] then
    return sources
  end
  study:depend_on { data = "generated" }
  for index = 1, EPISODES_A_LESSON - 1 do
    sources[index] = pools.SYNTHETIC
  end
  local droplets = labelled_set(mn.droplets.pool(study.quick and 60 or 600, study.seed), {})
  sources[EPISODES_A_LESSON] = pools.source("simulated droplets", droplets, random)
  return sources
end

---A few episodes of practice, which depend only on their number, the seed and the scorer.
---@param study mn.StudyRun
---@param sources mn.PoolSource[]
---@param scorer? mn.Scorer
---@param number integer
---@return mn.Lesson
local function lesson(study, sources, scorer, number)
  local random, reward = mn.random(study.seed, LESSONS + number), policy.reward(study.settings.reward)
  local rows, advantages, budget = {}, {}, count_of(study, "budget", TEST_BATCH)
  math.randomseed(study.seed, number)
  for index = 1, study.quick and 2 or EPISODES_A_LESSON do
    local source = sources[(number * EPISODES_A_LESSON + index - 1) % #sources + 1]
    local options = { scorer = scorer, reward = reward, budget = budget, number = index, random = random }
    rows[index], advantages[index] = practice.run(source.practice(random), options)
  end
  return { rows = mn.tensor.concat(rows), advantages = mn.tensor.concat(advantages) }
end

---Makes some updates. The weights never settle under so noisy a reward, but their mean over the later half does.
---@param agent mn.Agent
---@param updates integer
---@return mn.Scorer
local function learn(agent, updates)
  local snapshots = {}
  for update = 1, updates do
    agent:learn()
    snapshots[#snapshots + 1] = 2 * update > updates and (updates - update) % 10 == 0 and Scorer.of(agent) or nil
  end
  return Scorer.mean(snapshots)
end

---Each generation practises with the last one's scorer, and then learns from everything that has been tried so far.
---@param study mn.StudyRun
---@param sources mn.PoolSource[]
---@return mn.Scorer
---@return mn.Generation[]
local function train(study, sources)
  -- Replay is uniform: here a large error marks a lucky draw, not a step with more to teach.
  local agent <close> = mn.dqn.new {
    inputs = #inputs.NAMES, actions = 1, hidden = HIDDEN, rate = RATE, batch = BATCH, capacity = 1 << 22, alpha = 0,
    seed = study.seed,
  }
  local count = study.quick and 4 or count_of(study, "generations", 1)
  local each = study.quick and 1 or math.ceil(count_of(study, "episodes", 1) / EPISODES_A_LESSON)
  local scorer, generations, remembered = nil, {}, 0
  for generation = 1, count do
    local names, lessons = {}, {}
    for index = 1, each do
      names[index] = "lesson-" .. (generation - 1) * each + index
    end
    local kept = study:keep(names, function(name)
      return lesson(study, sources, scorer, tonumber(name:match("%d+")) --[[@as integer]])
    end, ("generation %d of %d"):format(generation, count))

    for index, name in ipairs(names) do
      local rows, advantages = kept[name].rows, kept[name].advantages
      for row = 1, #rows do
        agent:remember({ state = rows[row], action = 1 }, advantages[row])
      end
      lessons[index], remembered = kept[name], remembered + #rows
    end
    generations[generation] = { scorer = scorer, lessons = lessons }
    scorer = learn(agent, math.ceil(PASSES * remembered / BATCH))
  end
  return assert(scorer), generations
end

---Lets each method label the same new pools.
---@param study mn.StudyRun
---@param sources mn.PoolSource[]
---@param methods string[]
---@param agent string its file
---@return table<string, mn.AgentTrial[]>
local function test(study, sources, methods, agent)
  return study:replicate(methods, function(random, replication)
    local source = sources[(replication - 1) % #sources + 1]
    local episode = source.test(random)
    return function(method)
      local curve, strategy = {}, strategies.load(method == "agent" and agent or method)
      episode:restart()
      for point = 1, count_of(study, "budget", TEST_BATCH) // TEST_BATCH do
        episode:step(strategy, TEST_BATCH)
        curve[point] = episode:scores().macro_f1
      end
      return { source = source.name, curve = curve, mean_macro_f1 = mn.tensor(curve):mean(), macro_f1 = curve[#curve] }
    end
  end)
end

---@param study mn.StudyRun
local function run(study)
  local _, reward, source = policy.reward(study.settings.reward)
  study:depend_on { ["reward's script"] = files.digest(source) }
  local sources, methods, path = sources_of(study), study.methods or METHODS, study.folder .. "/agent.safetensors"

  local scorer, generations = train(study, sources)
  scorer:save(path, { reward = reward, data = study.data and "labelled sets" or "generated", seed = study.seed })

  local results = test(study, sources, methods, path)
  study:save_table("results.csv", results, methods, { "mean_macro_f1", "macro_f1" })
  write_report(study, { scorer = scorer, generations = generations, results = results, batch = TEST_BATCH }, methods)
  notify("use the agent with: --strategy %s", path)
end

return {
  summary = "Train an agent that transfers to new pools, with any reward",
  methods = METHODS,
  replications = { full = 48, quick = 3 },
  settings = { reward = "macro-f1", generations = "2", episodes = "256", budget = "60" },
  run = run,
}
