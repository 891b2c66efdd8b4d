---The protocol between a strategy script and whoever asks it.
local fail = require "meniscus.fail"
local indices = require "meniscus.indices"
local json = require "meniscus.host.json"
local option = require "meniscus.options"
local scripts = require "meniscus.scripts"
local trace = require "meniscus.trace"

---How the rounds of a large pool are drawn, if not uniformly. A number, up to 5,000, asks for that many images, the
---same each time. "screened" asks for more of the doubtful and unusual ones; weigh any average by `round.weights`.
---@alias mn.Sample integer|"screened"

---The longer form of a strategy, for one that learns from answers.
---@class mn.StrategyTable
---@field name? string for tables and plots
---@field choose fun(round: mn.Round, count: integer, state: table): integer[]|mn.Indices picks `count` open images
---@field learn? fun(round: mn.Round, state: table) is called once after new answers; what it puts in `state` is kept
---@field sample? mn.Sample
---@field idle? fun(): string? why its latest picks were left to another strategy, if they were
---@field configure? fun(options: mn.McralOptions): mn.StrategyTable the same strategy with another reward or state

---A built-in strategy's name, the path of a script or of a trained agent, or what such a script returns.
---@alias mn.Strategy string|mn.StrategyTable|fun(round: mn.Round, count: integer): integer[]|mn.Indices

---What a strategy has learnt. `choose` gets a copy, so that asking twice gives the same answer.
---@class mn.StrategyMemory
---@field answers? integer|string which answers it has learnt from
---@field state? string as JSON

local strategies = {}

local LARGEST_SAMPLE = 5000

---Whether a name is for an agent's file and not a script. Every safetensors file has zeros in its first eight bytes.
---@param name any
---@return boolean
function strategies.names_agent(name)
  if type(name) ~= "string" or not name:find("[/.]") or name:find("%.lua$") then
    return false
  end
  local file <close> = io.open(name, "rb")
  return (name:find("%.safetensors$") or file and (file:read(8) or ""):find("\0")) ~= nil
end

---@param strategy? mn.Strategy
---@return mn.StrategyTable
function strategies.load(strategy)
  local value, name = strategy or "default", nil
  if strategies.names_agent(value) then
    local path = value --[[@as string]]
    value = require "meniscus.agent.scorer".load(path):strategy((path:gsub("%.safetensors$", "")))
  elseif type(value) == "string" then
    value, name = scripts.load("strategies", "strategy", value)
  end
  if type(value) == "function" then
    value = { choose = value }
  elseif type(value) ~= "table" or type(value.choose) ~= "function" then
    local subject = name and ("%s must return"):format(strategy) or "a strategy is"
    fail("%s a function(round, count), or a table with one as `choose`", subject)
  end
  option.check(value, { "name", "choose", "learn", "sample", "idle", "configure" })
  local size = value.sample ~= "screened" and value.sample
  if size and option.count("a strategy's sample", size) > LARGEST_SAMPLE then
    fail("a strategy's sample holds at most %d images, not %d", LARGEST_SAMPLE, value.sample)
  end
  return {
    name = value.name or name or "mine",
    choose = value.choose,
    learn = value.learn,
    sample = value.sample,
    idle = value.idle,
    configure = value.configure,
  }
end

---Gives a strategy a reward or a state, if there is one to give.
---@param strategy? mn.Strategy
---@param options mn.McralOptions
---@return mn.StrategyTable
function strategies.configure(strategy, options)
  strategy = strategies.load(strategy)
  if not (options.reward or options.state) then
    return strategy
  elseif not strategy.configure then
    fail('the strategy "%s" has no use for a reward or a state; "mcral" has', strategy.name)
  end
  return strategies.load(strategy.configure(options))
end

---@param strategy mn.StrategyTable
---@param picks any
---@param open mn.Tensor
---@param count integer
---@return mn.Indices
local function check_picks(strategy, picks, open, count)
  local function refuse(format, ...)
    trace.blame(strategy.choose, "the strategy " .. format, ...)
  end
  if type(picks) ~= "table" and (getmetatable(picks) or {}).__name ~= "mn.Indices" then
    refuse("must return a list of images, as round:best(scores, count) does, not a %s", type(picks))
  elseif #picks ~= count then
    refuse("returned %d images when it was asked for %d", #picks, count)
  end
  local picked = {}
  for position = 1, count do
    local pick = math.tointeger(picks[position])
    if not pick or pick < 1 or pick > #open then
      refuse("picked %s, but the round's images are numbered from 1 to %d", tostring(picks[position]), #open)
    elseif picked[pick] then
      refuse("picked image %d twice", pick)
    elseif open[pick] == 0 then
      refuse("picked image %d, which has an answer already; round.open is 1 for the others", pick)
    else
      picked[pick] = true
    end
  end
  return indices(picks)
end

---Has a strategy pick `count` images, or all that are open if there are fewer.
---@param strategy mn.StrategyTable
---@param round mn.Round
---@param count integer
---@param memory mn.StrategyMemory updated if the strategy learns
---@param answers integer|string changes whenever the answers do
---@return mn.Indices items of the pool
function strategies.ask(strategy, round, count, memory, answers)
  local open, items = round.open:copy(), round.items
  math.randomseed(round.random:integer(1 << 30))
  if strategy.learn and memory.answers ~= answers and #round.answered > 0 then
    local state = json.decode(memory.state or "{}")
    trace.call(strategy.learn, round, state)
    memory.answers, memory.state = answers, json.encode(state)
  end
  count = math.min(count, #open:nonzero())
  if count == 0 then
    return indices {}
  end
  local picks = trace.call(strategy.choose, round, count, json.decode(memory.state or "{}"))
  return items:take(check_picks(strategy, picks, open, count))
end

return strategies
