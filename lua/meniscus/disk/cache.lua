---Keeps the cache within its limit, by deleting what was used longest ago. A file's time is that of its last use.
local fail = require "meniscus.fail"
local files = require "meniscus.host.files"
local folders = require "meniscus.folders"
local lfs = require "lfs"

local cache = {}

local DEFAULT_GIGABYTES = 20
local HOUR, DAY = 3600, 24 * 3600

-- MENISCUS_CACHE may name a folder that holds other things, so only these are looked in, and only for our own names.
local TOPICS = { "features", "hashes", "pools", "sentences", "spaces", "tables" }
local HASH = "^" .. ("%x"):rep(64) .. "$"
local DRAFT = "^%.draft%-%x+$"

---@alias mn.CacheFile { path: string, size: integer, used: integer, draft: boolean }

---@param folder string
---@param found mn.CacheFile[]
local function list(folder, found)
  local readable, next_name, listing = pcall(lfs.dir, folder)
  if not readable then
    return
  end
  for name in next_name, listing do
    local path, draft = folder .. "/" .. name, name:find(DRAFT) ~= nil
    local facts = (draft or name:find(HASH)) and lfs.symlinkattributes(path) or {}
    if facts.mode == "directory" then
      list(path, found)
    elseif facts.mode == "file" then
      found[#found + 1] = { path = path, size = facts.size, used = facts.modification, draft = draft }
    end
  end
end

---@return mn.CacheFile[] files
---@return integer bytes
function cache.contents()
  local found, bytes = {}, 0
  for _, topic in ipairs(TOPICS) do
    list(folders.cache() .. "/" .. topic, found)
  end
  for _, file in ipairs(found) do
    bytes = bytes + file.size
  end
  return found, bytes
end

---@return number bytes
function cache.limit()
  local given = (os.getenv("MENISCUS_CACHE_GB") or ""):match(".+")
  local gigabytes = tonumber(given or DEFAULT_GIGABYTES)
  if not gigabytes or gigabytes < 0 then
    fail('MENISCUS_CACHE_GB must be a number of gigabytes, such as %d, not "%s"', DEFAULT_GIGABYTES, given)
  end
  return gigabytes * 1e9
end

---What was used in the last day always stays: another process may be reading it, and a pool that is larger than the
---limit would otherwise be encoded again by every command. An older draft was left by a crash.
---@param limit number
local function trim(limit)
  local found, bytes = cache.contents()
  table.sort(found, function(a, b)
    return a.used < b.used or a.used == b.used and a.path < b.path
  end)
  for _, file in ipairs(found) do
    if file.used < os.time() - DAY and (bytes > limit or file.draft) and os.remove(file.path) then
      bytes = bytes - file.size
    end
  end
end

---Trims at most once an hour. Call it after marking what is in use.
function cache.trim_now_and_then()
  local limit, found, folder = cache.limit(), pcall(folders.cache)
  local marker = folder .. "/.trimmed"
  local since = found and os.time() - (lfs.attributes(marker, "modification") or 0)
  if since and math.abs(since) > HOUR and pcall(files.save, marker, "") then
    trim(limit)
  end
end

return cache
