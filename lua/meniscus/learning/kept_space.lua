---A project's space is kept in the cache, and fitted again only when its landmarks or their features change.
local Space = require "meniscus.learning.space"
local archive = require "meniscus.archive"
local files = require "meniscus.host.files"
local folders = require "meniscus.folders"
local indices = require "meniscus.indices"
local json = require "meniscus.host.json"
local lfs = require "lfs"
local lists = require "meniscus.lists"
local native = require "meniscus.native.pool"
local process = require "meniscus.host.process"

---Notices a damaged file.
---@param entries table<string, mn.Tensor|string>
---@return string
local function sums_of(entries)
  local sums = {}
  for name, entry in pairs(entries) do
    if type(entry) ~= "string" and entry:size() > 0 then
      sums[name] = files.digest(native.digests(entry:reshape(1, -1)))
    end
  end
  return json.encode(sums)
end

---@param path string
---@param key string
---@return mn.Space?
local function load(path, key)
  local found, entries = pcall(archive.load, path)
  if found and entries.key == key and entries.sums == sums_of(entries) then
    lfs.touch(path)
    local diffusion, aspects = entries.diffusion, entries.aspects
    entries.key, entries.sums, entries.diffusion, entries.aspects = nil, nil, nil, nil
    return Space.new(entries --[[@as table]], diffusion --[[@as mn.Tensor]], aspects --[[@as mn.Tensor]])
  end
end

---@param space mn.Space
---@param folder string
---@param path string
---@param key string
local function save(space, folder, path, key)
  local entries = lists.merge({ key = key, diffusion = space.diffusion, aspects = space.aspects }, space.parts)
  entries.sums = sums_of(entries)
  folders.make(folder)
  archive.save(path, entries)
end

---@param module string
---@return string?
local function source_of(module)
  return require "meniscus.host.embedded".read(("lua/meniscus/learning/%s.lua"):format(module))
end

---@param pool mn.Pool
---@return mn.Space
local function kept_space(pool)
  local blocks = pool:blocks()
  local landmarks = indices.range(math.min(#pool, Space.MOST_LANDMARKS))
  local key = files.digest(json.encode {
    method = { process.version(), source_of "space", source_of "projection" },
    features = { blocks, pool.encoder and pool.encoder:recipe(), pool.view and pool.view:text() },
    landmarks = pool:ids(landmarks),
  })
  local folder = folders.cache() .. "/spaces"
  local path = folder .. "/" .. files.digest(files.resolve(pool.path) or pool.path)
  local space = load(path, key)
  if not space then
    local _ <close> = require "meniscus.host.workers".exactly()
    space = Space.fit(pool:features(landmarks), blocks)
    pcall(save, space, folder, path, key) -- a cache that cannot be written costs only time
  end
  return space
end

return kept_space
