---Where a command meets its shards. A shard runs the command as far as its costly step, does its share of that, and
---ends. A merge runs the whole command, and finds that step done. In any other process these calls change nothing.
local fail = require "meniscus.fail"
local json = require "meniscus.host.json"
local replicate = require "meniscus.replicate"

---What this process is in a sharded job.
---@class mn.Role
---@field count integer of shards
---@field index? integer in a shard
---@field folder? string in a shard: its own
---@field records? mn.ShardRecord[] in a merge
---@field depend_on fun(facts: table, shares?: table<string, any[]>) a shard notes them, and a merge compares them
---@field finish fun(replies?: string[]): any in a shard it does not return
---@field copy_project? fun(folder: string): string

---@class mn.job
---@field role? mn.Role
local job = {}

---Names what the shards' work depends on.
---@param facts table<string, any> strings, numbers and booleans
function job.depend_on(facts)
  if job.role then
    job.role.depend_on(facts)
  end
end

---As `mn.replicate`. Of N shards, each takes every Nth replication.
---@param count integer
---@param work fun(random: mn.Random, index: integer): any
---@param options mn.ReplicateOptions
---@return any[] results
function job.replicate(count, work, options)
  local role, results = job.role, {}
  if not role then
    return replicate(count, work, options)
  elseif role.index then
    local only = {}
    for index = role.index, count, role.count do
      only[#only + 1] = index
    end
    results = only[1] and replicate(count, function(random, index)
      return json.encode { result = work(random, index) }
    end, { seed = options.seed, jobs = options.jobs, only = only }) or {}
    return #results == #only and role.finish(results) or fail("a replication crashed, so this shard is not finished")
  end
  for index = 1, count do
    local replies = role.records[(index - 1) % role.count + 1].replies or {}
    results[index] = json.decode(replies[(index - 1) // role.count + 1]).result
  end
  role.finish()
  return results
end

return job
