---Which images a project asks about next. The same answers give the same choice.
local fitting = require "meniscus.project.fitting"
local indices = require "meniscus.indices"
local json = require "meniscus.host.json"
local new_round = require "meniscus.learning.round"
local notify = require "meniscus.notify"
local random = require "meniscus.random"
local strategies = require "meniscus.learning.strategy"

local choose = {}

---@param learner mn.Learner
---@param answers mn.Answers
---@param sample? mn.Sample
---@return mn.Round
function choose.round(learner, answers, sample)
  return new_round(learner, answers, random(0, answers:count()), sample)
end

---With descriptions, the default strategy first looks for an example of each class that has no label.
---@param store mn.Store
---@param pool mn.Pool
---@param count integer
---@param strategy mn.StrategyTable
---@return mn.Indices items
function choose.next(store, pool, count, strategy)
  local prior, revision = strategy.name == "default" and fitting.prior(store, pool), store:revision()
  local learner, answers = fitting.learner(store, pool)
  local setting, picked = "strategy " .. strategy.name, indices {}
  local memory = json.decode(store:setting(setting) or "{}")
  local function take(items)
    for _, item in ipairs(items) do
      answers:add(item)
    end
    picked = indices.concat { picked, items }
  end

  take(prior and prior:first_examples(count) or {})
  -- One round is enough unless more is asked for than its shortlist holds.
  while #picked < count and answers:count() < #pool do
    local round = choose.round(learner, answers, strategy.sample)
    local items = strategies.ask(strategy, round, count - #picked, memory, revision)
    if #items == 0 then
      break -- the rest belong to audits
    end
    take(items)
  end

  local idle = strategy.idle and strategy.idle()
  if idle then
    notify("%s", idle)
  end
  if strategy.learn then
    store:set(setting, json.encode(memory))
  end
  return picked
end

return choose
