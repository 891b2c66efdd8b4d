---A large table is parsed, checked and hashed once. While its file stays the same, the cache says what was found, and
---only the rows in use are read: from the file itself if it is a `.npy`, and else from a copy.
local files = require "meniscus.host.files"
local folders = require "meniscus.folders"
local json = require "meniscus.host.json"
local lfs = require "lfs"
local process = require "meniscus.host.process"

local kept = {}

-- A file written this recently could change again without its times showing it.
local SETTLING_SECONDS = 2

---Where the cache keeps what it knows of a file as it is now.
---@param path string
---@return string? place nothing for a file that has only just been written, or if there is no cache
function kept.place(path)
  local facts, found, cache = lfs.attributes(path), pcall(folders.cache)
  if found and facts and facts.change <= os.time() - SETTLING_SECONDS then
    local stamp = { process.version(), facts.dev, facts.ino, facts.size, facts.modification, facts.change }
    return ("%s/tables/%s"):format(cache, files.digest(table.concat(stamp, " ")))
  end
end

---@param place string
---@return string
local function copy_beside(place)
  return place:match("^.*/") .. files.digest(place:match("[^/]*$"))
end

---@param place string
---@param path string
---@return mn.FeatureTable?
function kept.load(place, path)
  local file <close> = io.open(place, "rb")
  local sum, record = file and file:read(64), file and file:read("a")
  if not record or sum ~= files.digest(record) then
    return nil
  end
  local digests, facts = string.unpack("s8s8", record)
  local read = json.decode(facts)
  read.digests, read.file, read.place = digests, read.copied and copy_beside(place) or path, place
  if read.copied and not lfs.attributes(read.file) then
    return nil
  end
  lfs.touch(place)
  lfs.touch(copy_beside(place))
  return read
end

---@param place string
---@param read mn.FeatureTable
function kept.save(place, read)
  folders.make(place:match("^.*/"))
  if read.rows then
    read.rows:save(copy_beside(place))
  end
  local facts = json.encode {
    copied = read.rows ~= nil,
    width = read.width,
    columns = read.columns,
    names = read.names,
    labels = read.labels,
    groups = read.groups,
  }
  local record = string.pack("s8s8", read.digests, facts)
  files.save(place, files.digest(record) .. record)
end

return kept
