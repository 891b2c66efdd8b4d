---An episode in which an agent learns what its choices are worth.
---
---What one label earns depends far more on the pool and the moment than on the choice. So several candidates are tried
---from the same state, on the same validation images, and each is credited with how much better it did than the rest.
local inputs = require "meniscus.agent.inputs"
local new_step = require "meniscus.mcral.episode".step
local observe = require "meniscus.mcral.observation"
local tensor = require "meniscus.tensor"

local practice = {}

local TRIES = 8
practice.TRIES = TRIES
-- States in a row are much alike, so time is better spent on more episodes.
local TRIED_SHARE = 0.3
local BATCHES = { 1, 3, 5, 5, 10 }

---The episode as a reward sees it, with its held-out images as the validation set.
---@param episode mn.Episode
---@return mn.Observation
local function first_observation(episode)
  local round, _, held_out, classes = episode:round(), episode:truth()
  local problem = {
    size = round.size,
    features = round.features,
    classes = classes,
    validation = { labels = held_out },
    neighbours = round.neighbours,
    fit = function(_, known)
      return episode:suppose(known)
    end,
  }
  return observe(problem --[[@as mn.Problem]], tensor.zeros(round.size), round.open, round.neighbours:density())
end

---Draws distinct open images: mostly from the top, where the choice is made, but any may come up.
---@param scores mn.Tensor
---@param open mn.Indices
---@param random mn.Random
---@return mn.Indices
local function draw_candidates(scores, open, random)
  local best_first = open:take(scores:take(open):argsort(1, true))
  local _, places = (random:uniform(#open):log() * (tensor.range(#open) + 3) ^ 1.25):top(TRIES)
  return best_first:take(places)
end

---@class mn.PracticeOptions
---@field scorer? mn.Scorer makes the picks; until there is one, the default strategy does
---@field reward fun(step: mn.Step): number
---@field budget integer labels
---@field number integer the episode's, for the reward
---@field random mn.Random

---Spends a budget, and tries other candidates along the way.
---@param episode mn.Episode
---@param options mn.PracticeOptions
---@return mn.Tensor rows the inputs of each candidate that was tried
---@return mn.Tensor advantages how much more it earned than the others from its state, in units of their spread
function practice.run(episode, options)
  local random, truth, now = options.random, episode:truth(), first_observation(episode)
  local budget, batch = math.min(options.budget, episode.size - TRIES), random:pick(BATCHES)
  local tried, rewards, picked = {}, {}, 0

  ---@type fun(rows: mn.Tensor, last: integer?, default: mn.Tensor): mn.Tensor
  local function score(rows, last, default)
    now, picked = last and now:with(last, truth[last]) or now, picked + 1
    local scores = options.scorer and options.scorer:values(rows) or default
    -- A reward may take a classifier for granted, and there is none before the first label.
    if picked > 1 and random:uniform() < TRIED_SHARE or picked == budget then
      local candidates, earned = draw_candidates(scores, now.open:nonzero(), random), {}
      for index, image in ipairs(candidates) do
        local place = { number = picked, episode = options.number, random = random }
        earned[index] = options.reward(new_step(now, image, truth[image], place))
      end
      tried[#tried + 1], rewards[#rewards + 1] = rows:take(candidates), earned
    end
    return scores
  end

  while episode.spent < budget do
    local picks = inputs.greedy(episode:round(), math.min(batch, budget - episode.spent), score)
    now = now:with(picks[#picks], truth[picks[#picks]])
    episode:tell(picks)
  end

  -- Dividing by the state's spread alone would shrink a rare large prize, such as a new class, to a common small one.
  -- Dividing by the episode's alone would leave nothing to learn from its later steps.
  local earned = tensor(rewards)
  local spread = earned:std(2, true)
  local advantages = (earned - earned:mean(2, true)) / (spread + spread:mean() + 1e-9)
  return tensor.concat(tried), advantages:reshape(-1)
end

return practice
