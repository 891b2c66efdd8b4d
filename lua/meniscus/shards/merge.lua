local fail = require "meniscus.fail"
local files = require "meniscus.host.files"
local folders = require "meniscus.folders"
local job = require "meniscus.shards.job"
local lfs = require "lfs"
local notify = require "meniscus.notify"
local records = require "meniscus.shards.record"
local text = require "meniscus.text"
local unicode = require "meniscus.host.unicode"

---@param record mn.ShardRecord
---@return string
local function command_of(record)
  local words = { "meniscus" }
  for index, word in ipairs(record.words) do
    words[index + 1] = text.shell_word(word)
  end
  return table.concat(words, " ")
end

---The job that a folder is for: the one that has the greatest share of its shards there.
---@param home string
---@return mn.ShardRecord example one of that job's
local function find_job(home)
  local found, counts, best = {}, {}, nil
  for name in lfs.dir(home) do
    found[#found + 1] = name:find("^%d+%-of%-%d+$") and records.load(home .. "/" .. name) or nil
  end
  table.sort(found, function(a, b)
    return a.count > b.count or a.count == b.count and a.index < b.index
  end)
  for _, record in ipairs(found) do
    counts[record.options] = (counts[record.options] or 0) + 1
  end
  local function share(record)
    return counts[record.options] / record.count
  end
  for _, record in ipairs(found) do
    if best and share(record) == 1 and share(best) == 1 and record.options ~= best.options then
      fail("%s holds two whole jobs, of %d and of %d shards; remove one", home, best.count, record.count)
    end
    best = best and share(best) >= share(record) and best or record
  end
  for _, record in ipairs(found) do
    if record.count ~= best.count then
      notify("%s is passed over, since this job has %s", record.folder, text.count(best.count, "shard"))
    end
  end
  return best or fail("%s holds no shards; make them with --shard I/N", home)
end

---Fails if any shard has a fault, with the command that mends each.
---@param home string
---@param example mn.ShardRecord
---@param fault_of fun(index: integer): string?
local function check_each(home, example, fault_of)
  local lines, faulty = {}, {}
  for index = 1, example.count do
    local fault, shard = fault_of(index), ("%d/%d"):format(index, example.count)
    if fault then
      local again = ("%s --shard %s --shard-folder %s"):format(command_of(example), shard, text.shell_word(home))
      faulty[#faulty + 1], lines[#lines + 1] = index, ("shard %s %s. Run:\n  %s\n"):format(shard, fault, again)
    end
  end
  if faulty[1] then
    fail("%sThen merge again. For Slurm, that is --array=%s", table.concat(lines), table.concat(faulty, ","))
  end
end

---@param folder string
---@param record? mn.ShardRecord
---@param example mn.ShardRecord
---@return string?
local function fault_in(folder, record, example)
  if not record then
    return lfs.attributes(folder) and "is damaged" or "is missing"
  elseif record.options ~= example.options then
    return ("was run as `%s`"):format(command_of(record))
  elseif folder:match("(%d+)%-of%-%d+$") ~= tostring(record.index) then
    return "is a copy of shard " .. record.index
  elseif not record.sizes then
    return "has not finished"
  end
  for path, size in pairs(record.sizes) do
    if lfs.attributes(folder .. "/" .. path, "size") ~= size then
      return "is damaged"
    end
  end
end

---@param record mn.ShardRecord
---@param facts table<string, any>
---@param shares table<string, any[]>
---@return string?
local function differences(record, facts, shares)
  local names = {}
  for name, value in pairs(facts) do
    names[#names + 1] = record.facts[name] ~= value and name or nil
  end
  for name, values in pairs(shares) do
    names[#names + 1] = record.facts[unicode.spell(name)] ~= values[record.index] and name or nil
  end
  table.sort(names)
  return names[1] and "differs from what is here in: " .. table.concat(names, ", ")
end

---A file of features is named after its content, so it can join any cache.
---@param record mn.ShardRecord
local function adopt_features(record)
  for path in pairs(record.sizes) do
    local from, to = record.folder .. "/" .. path, path:gsub("^cache", { cache = folders.cache() })
    if path:find("^cache/features/") and not lfs.attributes(to) then
      folders.make(to:match("^.*/"))
      local _ = lfs.link(from, to) or files.copy(from, to)
    end
  end
end

---Checks a folder of shards, and readies this process to run their command with their work in hand.
---@param home string
---@return string name that command's
---@return string[] words its arguments
local function prepare_merge(home)
  if lfs.attributes(home, "mode") ~= "directory" then
    fail("%s is not a folder of shards", home)
  end
  home = home:gsub("(.)/+$", "%1")
  local example, shards = find_job(home), {}
  if example.directory ~= unicode.spell(lfs.currentdir()) then
    notify("the shards ran in %s, but their paths are now taken from this folder", example.directory)
  end
  check_each(home, example, function(index)
    local folder = ("%s/%d-of-%d"):format(home, index, example.count)
    shards[index] = records.load(folder)
    return fault_in(folder, shards[index], example)
  end)
  for _, record in ipairs(shards) do
    adopt_features(record)
  end
  job.role = {
    count = example.count,
    records = shards,
    depend_on = function(facts, shares)
      check_each(home, example, function(index)
        return differences(shards[index], facts, shares or {})
      end)
    end,
    finish = function()
      job.role = nil
    end,
  }
  return example.words[1], { table.unpack(example.words, 2) }
end

return prepare_merge
