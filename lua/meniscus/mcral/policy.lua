---The protocols of the scripts that steer an agent: its rewards and its state.
local fail = require "meniscus.fail"
local lfs = require "lfs"
local option = require "meniscus.options"
local scripts = require "meniscus.scripts"
local tensor = require "meniscus.tensor"
local trace = require "meniscus.trace"

---What one answer was worth: a function, or built-in names and scripts' paths joined by "+". Words after colons, as in
---"bonus:1:0.6:0.3", reach the script as `...`.
---@alias mn.Reward string|fun(step: mn.Step): number

---The columns that an agent sees, each with a number for every image: a function, "paper", or a script's path.
---@alias mn.State string|fun(observation: mn.Observation): mn.Tensor[]

local policy = {}

policy.PAPER_REWARD = "cross-entropy+bonus"

local LARGEST = 1e9
local MOST_COLUMNS = 32

---@param term string a name or a path, and its words
---@return function
---@return string name
---@return string source
local function load_term(term)
  local file, rest = term:match("^(.-%.lua)(:.*)$")
  if not file and not lfs.attributes(term) then
    file, rest = term:match("^([^/:]*)(:.*)$")
  end
  local words = {}
  for word in (rest or ""):gmatch(":([^:]*)") do
    words[#words + 1] = word
  end
  local script, name = scripts.load("rewards", "reward", file or term, table.unpack(words))
  if type(script) ~= "function" then
    fail("%s must return a function(step), not a %s", file or term, type(script))
  end
  return script, name .. (rest or ""), (scripts.read("rewards", "reward", file or term))
end

---Loads a reward afresh, so that whatever its scripts remember starts empty.
---@param reward mn.Reward
---@return fun(step: mn.Step): number total it also notes each term in `step.rewards`
---@return string name
---@return string source of its scripts
function policy.reward(reward)
  local terms, names, sources = { reward }, { "mine" }, {}
  if type(reward) == "string" then
    local count = 0
    for term in (reward .. "+"):gmatch(lfs.attributes(reward) and "(.*)%+" or "%s*(.-)%s*%+") do
      count = count + 1
      terms[count], names[count], sources[count] = load_term(term)
    end
  elseif type(reward) ~= "function" then
    fail("a reward is a function(step), a name or a path, not a %s", type(reward))
  end
  return function(step)
    local total = 0
    for index, term in ipairs(terms --[=[@as function[]]=]) do
      local value = trace.call(term, step)
      if type(value) ~= "number" then
        trace.blame(term, "the reward must return a number, not %s", value == nil and "nothing" or "a " .. type(value))
      elseif value ~= value then
        trace.blame(term, "the reward is NaN; look for 0 / 0, or the log or root of a negative number")
      elseif math.abs(value) > LARGEST then
        trace.blame(term, "the reward is %g, but must lie within ±%g; look for a division by 0", value, LARGEST)
      end
      step.rewards[index], total = value, total + value
    end
    return total
  end,
    table.concat(names, "+"),
    table.concat(sources)
end

---@param state? mn.State
---@return fun(observation: mn.Observation): mn.Tensor matrix with a row for each image
function policy.state(state)
  local script = type(state) == "function" and state or scripts.load("states", "state", tostring(state or "paper"))
  if type(script) ~= "function" then
    fail("%s must return a function(observation), not a %s", state, type(script))
  end
  return function(observation)
    local columns = trace.call(script, observation)
    local stacked, matrix = pcall(tensor.stack, columns, 2)
    if not stacked or #matrix:shape() ~= 2 or #matrix ~= observation.size or #columns > MOST_COLUMNS then
      local wanted = "the state must be a list of 1 to %d columns, each with a number for each of the %d images"
      trace.blame(script, wanted, MOST_COLUMNS, observation.size)
    end
    local sound = matrix:abs():le(LARGEST):all(1)
    if not sound:all() then
      local column = sound:argmin()
      trace.blame(script, "column %d of the state holds NaN or a huge number; look for a division by 0", column)
    end
    return matrix
  end
end

---Checks the options of training, and fills in the paper's.
---@param options? mn.TrainOptions
---@return { reward: (fun(step: mn.Step): number), episodes: integer, budget: integer }
function policy.training(options)
  options = option.check(options, { "reward", "episodes", "budget" })
  return {
    reward = policy.reward(options.reward or policy.PAPER_REWARD),
    episodes = option.count("episodes", options.episodes or 5),
    budget = option.count("budget", options.budget or 30),
  }
end

return policy
