local fail = require "meniscus.fail"
local json = require "meniscus.host.json"
local notify = require "meniscus.notify"
local option = require "meniscus.options"
local process = require "meniscus.host.process"
local random = require "meniscus.random"
local trace = require "meniscus.trace"
local workers = require "meniscus.host.workers"

---@class mn.ReplicateOptions
---@field seed? integer 1 by default
---@field jobs? integer how many run at once; one a core by default
---@field only? integer[] runs just these of them
---@field title? string for the progress line

---Runs a function several times in parallel, each in a forked process with random numbers of its own.
---The results do not depend on `jobs`. A replication that crashes is reported and left out.
---```lua
---local means = mn.replicate(4, function(random)
---  return random:normal(100):mean()
---end)
---```
---@param count integer
---@param work fun(random: mn.Random, index: integer): any returns plain data: numbers, strings, and tables of them
---@param options? mn.ReplicateOptions
---@return any[] results in order
local function replicate(count, work, options)
  options = option.check(options, { "seed", "jobs", "only", "title" })
  local only = options.only or {}
  local seed = option.count("seed", options.seed or 1, 0)
  local jobs = option.count("jobs", options.jobs or process.threads())
  local outcomes = workers.run(function(place)
    local index = only[place] or place
    math.randomseed(seed, index)
    local done, reply = xpcall(function()
      return json.encode { result = work(random(seed, index), index) }
    end, trace.locate)
    return done and reply or error(reply, 0)
  end, option.count("replications", options.only and #only or count), jobs, options.title or "replications")

  local results, finished = {}, 0
  for index, outcome in ipairs(outcomes) do
    if outcome.error then
      error(outcome.error, 0)
    elseif outcome.crash then
      notify("replication %d crashed and is left out: %s", only[index] or index, outcome.crash)
    else
      finished = finished + 1
      results[finished] = json.decode(outcome.reply).result
    end
  end
  return finished > 0 and results or fail("every replication crashed")
end

return replicate
