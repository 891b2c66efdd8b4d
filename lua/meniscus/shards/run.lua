local files = require "meniscus.host.files"
local folders = require "meniscus.folders"
local job = require "meniscus.shards.job"
local keep_apart = require "meniscus.disk.keep_apart"
local lfs = require "lfs"
local lists = require "meniscus.lists"
local location = require "meniscus.project.location"
local notify = require "meniscus.notify"
local process = require "meniscus.host.process"
local records = require "meniscus.shards.record"
local scratch = require "meniscus.disk.scratch"
local text = require "meniscus.text"
local trace = require "meniscus.trace"
local unicode = require "meniscus.host.unicode"
local walk = require "meniscus.disk.walk"

local FINISHED = {}

---@param path string
---@return boolean
local function is_draft(path)
  return ("/" .. path):find("/%.") ~= nil
end

---Gives this process a cache of its own, which starts as links to the files of the user's. A cache's files are only
---ever replaced or removed, so all that was there can be read, and nothing there is touched.
---@param own string
---@return table links a `<close>` variable removes them, and leaves what the shard has added
local function borrow_cache(own)
  local usual = files.resolve(folders.cache())
  local function unlink()
    walk(own, function(path, mode)
      if mode ~= "file" then
        os.remove(own .. "/" .. path)
      end
    end)
  end
  unlink()
  walk(usual or "", function(path, mode)
    if mode == "file" and not is_draft(path) then
      folders.make(own .. "/" .. (path:match("^.*/") or ""))
      lfs.link(usual .. "/" .. path, own .. "/" .. path, true)
    end
  end)
  process.set_variable("MENISCUS_CACHE", own)
  return setmetatable({}, { __close = unlink })
end

---SQLite is not to be shared over a network, so a shard reads a copy on its own machine. Copies of a database and
---its journal belong together only if the database did not change while they were made.
---@param place string
---@return fun(folder: string): string
local function project_copier(place)
  return function(folder)
    local copy = folders.make(place .. "/" .. files.digest(folder))
    local from, to = folder .. location.DATABASE, copy .. location.DATABASE
    local done = lfs.attributes(to) ~= nil
    while not done do
      local stamp = files.stamp(from)
      for _, ending in ipairs { "", "-journal", "-wal" } do
        os.remove(to .. ending)
        if (lfs.attributes(from .. ending, "size") or 0) > 0 then
          files.copy(from .. ending, to .. ending)
        end
      end
      done = files.stamp(from) == stamp
    end
    return copy
  end
end

---Claims the shard's folder. An unfinished study goes on from where it was; features are always worth keeping.
---@param record mn.ShardRecord
local function begin(record)
  local earlier = records.load(folders.make(record.folder))
  if not earlier or earlier.sizes or earlier.options ~= record.options then
    local _ <close> = scratch(record.folder .. "/study")
  end
  records.save(record)
end

---@param folder string
---@return table<string, integer>
local function sizes_in(folder)
  local sizes = {}
  walk(folder, function(path, mode)
    local counts = mode == "file" and path ~= records.NAME and not is_draft(path)
    sizes[path] = counts and lfs.attributes(folder .. "/" .. path, "size") or nil
  end)
  return sizes
end

---Runs one shard of a command. It writes in its own folder alone.
---@param command mn.Command
---@param words string[] the command line
---@param arguments table with `shard`, and perhaps `shard_folder`
local function run_shard(command, words, arguments)
  local index, count = arguments.shard.index, arguments.shard.count
  local home = arguments.shard_folder or words[1] .. "-shards"
  local record = records.new(("%s/%d-of-%d"):format(home, index, count), words, arguments)
  if words[1] == "study" then
    keep_apart(home, arguments.data) -- a study may draw its own images
  end
  begin(record)
  process.catch_termination()
  local place <close> = scratch(files.make_private("/tmp/meniscus-"))
  local _ <close> = borrow_cache(files.resolve(record.folder) .. "/cache")
  job.role = {
    index = index,
    count = count,
    folder = record.folder,
    copy_project = project_copier(place.path),
    depend_on = function(facts, shares)
      lists.merge(record.facts, facts)
      for name, values in pairs(shares or {}) do
        record.facts[unicode.spell(name)] = values[index]
      end
    end,
    finish = function(replies)
      record.replies = replies
      error(FINISHED)
    end,
  }
  job.depend_on(records.inputs(arguments))
  local done, problem = xpcall(command.run, function(raised)
    return raised == FINISHED and raised or trace.locate(raised)
  end, arguments)
  if problem ~= FINISHED then
    error(done and "this command has no work that shards could share" or problem, 0)
  end
  record.sizes = sizes_in(record.folder)
  records.save(record)
  notify("shard %d/%d is done. When all are: meniscus merge %s", index, count, text.shell_word(home))
end

return run_shard
