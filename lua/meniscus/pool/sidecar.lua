---A `.npy` file holds only numbers, so the names and blocks of its features are kept beside it: `x.json` for `x.npy`.
local fail = require "meniscus.fail"
local files = require "meniscus.host.files"
local json = require "meniscus.host.json"
local lfs = require "lfs"
local native = require "meniscus.native.pool"
local notify = require "meniscus.notify"
local text_file = require "meniscus.disk.text_file"

local sidecar = {}

local MOST_MEGABYTES = 1024

---@param matrix string a `.npy` file's path
---@return string path
---@return table? facts nothing if there is no such file, or it is about something else
local function find(matrix)
  local path = matrix:sub(1, -4) .. "json"
  if lfs.attributes(path, "mode") ~= "file" then
    return path
  end
  local sound, facts = pcall(json.decode, text_file.read(path, MOST_MEGABYTES, "JSON"))
  return path, sound and type(facts) == "table" and type(facts.blocks) == "table" and facts or nil
end

---The headings that stand for blocks in a table, such as `cls6:1`.
---@param blocks mn.FeatureBlock[]
---@return string[]
function sidecar.headings(blocks)
  local headings = {}
  for _, block in ipairs(blocks) do
    for column = 1, block.width do
      headings[#headings + 1] = ("%s:%d"):format(block.name, column)
    end
  end
  return headings
end

---@param facts table
---@param read mn.FeatureTable
---@return boolean
local function fits(facts, read)
  local width, names = 0, type(facts.files) == "table" and facts.files or {}
  for _, block in ipairs(facts.blocks) do
    local sound = type(block) == "table" and type(block.name) == "string" and math.type(block.width) == "integer"
    width = width + (sound and block.width > 0 and block.width <= read.width and block.width or math.huge)
  end
  for row = 1, #names do
    if type(names[row]) ~= "string" or not names[row]:find("^[^\0\r\n]+$") then
      return false
    end
  end
  local same_rows = not facts.rows_hash or facts.rows_hash == files.digest(read.digests)
  return width == read.width and #names == #read.digests // 32 and same_rows
end

---Gives a table that was read from a `.npy` file the names and headings that it would have as CSV.
---@param read mn.FeatureTable
---@param matrix string
function sidecar.apply(read, matrix)
  local path, facts = find(matrix)
  if facts and fits(facts, read) then
    read.names, read.columns = facts.files, sidecar.headings(facts.blocks)
  elseif facts then
    notify("%s does not describe the rows that %s has now, so its names and blocks are not used", path, matrix)
  end
end

---@param pool mn.Pool of images
---@param features mn.CachedFeatures
---@param matrix string
function sidecar.save_with_matrix(pool, features, matrix)
  local path, earlier = find(matrix)
  if not earlier and (lfs.attributes(path, "size") or 0) > 0 then
    fail("%s is in the way of the names that go with %s; choose another name. Nothing was changed.", path, matrix)
  end
  local digests, names, items = {}, pool:listing()
  features:save(items, matrix)
  for _, chunk in pool:chunks() do
    local rows <close> = pool:features(chunk)
    digests[#digests + 1] = native.digests(rows)
  end
  local rows_hash = files.digest(table.concat(digests))
  files.save(path, json.encode({ files = names, blocks = pool:blocks(), rows_hash = rows_hash }))
end

return sidecar
