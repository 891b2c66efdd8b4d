---Algorithm 1 as a strategy. The agent is a function of the answers alone: it is trained again from them, in their
---order, up to the first question that they leave open. So nothing is stored, and nothing can fall out of date.
local Problem = require "meniscus.mcral.problem"
local indices = require "meniscus.indices"
local mcral = require "meniscus.mcral"
local option = require "meniscus.options"
local policy = require "meniscus.mcral.policy"
local strategies = require "meniscus.learning.strategy"
local tensor = require "meniscus.tensor"

local NEEDED = Problem.VALIDATION + Problem.SEEDS
local TOO_EARLY = ("mcral leaves the asking to the default strategy until each class has %d labels"):format(NEEDED)

---A round, with its images in the pool's order, which does not change as answers arrive.
---@class mn.mcral.Sample
---@field order mn.Indices each image's number in the round
---@field features mn.Tensor
---@field labelled mn.Indices oldest first
---@field labels mn.Indices
---@field skipped mn.Indices
---@field classes integer
---@field start number how many labels it took to have enough of each class

---@param round mn.Round
---@return mn.mcral.Sample? sample nothing until there are two classes, and enough labels of each
local function sample_of(round)
  local classes = #round.classes
  if classes < 2 or round.labels:counts(classes):min() < NEEDED then
    return nil
  end
  local order = round.items:totensor():argsort()
  local places = order:totensor():argsort()
  local unusable = 1 - round.open
  unusable[round.labelled] = 0
  return {
    order = order,
    -- The round's features have a variance of a half in all, and the classifier wants 1 for each.
    features = round.features:take(order) * math.sqrt(2 * round.features:size(2)),
    labelled = places:take(round.labelled),
    labels = round.labels,
    skipped = places:take(unusable:nonzero()),
    classes = classes,
    start = Problem.of_each_class(round.labels, classes, NEEDED, NEEDED):totensor():max(),
  }
end

---The first labels of each class validate, and the next are the seeds.
---@param sample mn.mcral.Sample
---@param state? mn.State
---@return mn.Problem
local function problem_of(sample, state)
  local validating = Problem.of_each_class(sample.labels, sample.classes, 1, Problem.VALIDATION)
  local seeding = Problem.of_each_class(sample.labels, sample.classes, Problem.VALIDATION + 1, NEEDED)
  local held = sample.labelled:take(validating)
  return Problem.new {
    features = sample.features,
    classes = sample.classes,
    seeds = { images = sample.labelled:take(seeding), labels = sample.labels:take(seeding) },
    validation = { features = sample.features:take(held), labels = sample.labels:take(validating) },
    closed = indices.concat { held, sample.skipped },
    state = state,
    seed = math.floor(held:totensor():sum()),
  }
end

---Training that waits whenever it needs an answer.
---@class mn.mcral.Run
---@field sample mn.mcral.Sample the latest
---@field scores fun(): mn.Tensor trains as far as the answers reach, and says what each image is worth asking about

---@param sample mn.mcral.Sample
---@param options mn.McralOptions
---@return mn.mcral.Run
local function start_run(sample, options)
  local problem, run, known, used = problem_of(sample, options.state), { sample = sample }, {}, 0
  local agent = problem:agent()
  local function next_answer()
    used = used + 1
    local image, class = run.sample.labelled[used], run.sample.labels[used]
    known[image] = class
    return class, image
  end
  for _ = 1, sample.start do
    next_answer()
  end

  -- Q-learning can learn from an action that it did not choose, so each new label is a step, asked for or not.
  local function expert(image, observation)
    if known[image] then
      return known[image]
    end
    while used == #run.sample.labelled do
      local scores = agent:values(problem:state(observation))
      scores[image] = math.huge
      coroutine.yield(scores)
    end
    return next_answer()
  end

  run.scores = coroutine.wrap(function()
    local plan = { reward = options.reward, episodes = options.episodes, budget = options.budget }
    mcral.train(agent, problem, expert, plan)
    while true do
      local now = problem.start
      for position, image in ipairs(run.sample.labelled) do
        now = now.open[image] == 1 and now:with(image, run.sample.labels[position]) or now
      end
      coroutine.yield(agent:values(problem:state(now)))
    end
  end)
  return run
end

---Whether nothing has changed but for further labels, so that a run can go on where it waits.
---@param old mn.mcral.Sample
---@param new mn.mcral.Sample
---@return boolean
local function continues(old, new)
  local count = math.min(#old.labelled, #new.labelled)
  return old.labelled == new.labelled:slice(1, count)
    and old.labels == new.labels:slice(1, count)
    and old.classes == new.classes
    and old.skipped == new.skipped
    and old.features == new.features
end

---@param options? mn.McralOptions
---@return mn.StrategyTable
local function new_strategy(options)
  options = option.check(options, { "reward", "state", "episodes", "budget" })
  local _, reward_name = policy.reward(options.reward or policy.PAPER_REWARD)
  policy.state(options.state)
  local default, waiting, is_idle = strategies.load("default"), nil, false

  ---@param round mn.Round
  ---@param count integer
  local function choose(round, count)
    local sample = sample_of(round)
    is_idle = not sample
    if not sample then
      return default.choose(round, count, {})
    end
    local run = waiting and continues(waiting.sample, sample) and waiting or start_run(sample, options)
    local scores = tensor.zeros(round.size)
    -- A run that ends in an error must not be kept.
    run.sample, waiting = sample, nil
    scores[sample.order], waiting = run.scores(), run
    return round:best(scores, count)
  end

  return {
    name = options.reward and "mcral:" .. reward_name or "mcral",
    sample = Problem.MOST_IMAGES,
    choose = choose,
    idle = function()
      return is_idle and TOO_EARLY or nil
    end,
    configure = function(changes)
      local reward, state = changes.reward or options.reward, changes.state or options.state
      return new_strategy { reward = reward, state = state, episodes = options.episodes, budget = options.budget }
    end,
  }
end

return new_strategy
