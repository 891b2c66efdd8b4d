---A run is the frames of one event: a video or stack, or else a group, or else a folder.
local groups = require "meniscus.pool.groups"
local indices = require "meniscus.indices"

local runs = {}

local NEIGHBOURS, SEARCHED_NAMES = 12, 10000

---@param pool mn.Pool
---@param entries mn.Indices
---@return string[]
local function run_names(pool, entries)
  local names = pool.native:names(entries)
  for index, group in ipairs(groups.names(pool, entries)) do
    names[index] = groups.run_of(names[index]) or group or names[index]:match("^(.*)/") or "."
  end
  return names
end

---@param pool mn.Pool
---@return { name: string, files: string[], items: integer[] }[] runs in the order of the paths
function runs.all(pool)
  local found, by_name, files, items = {}, {}, pool:listing()
  for entry, name in ipairs(run_names(pool, indices.range(#files))) do
    if not by_name[name] then
      by_name[name] = { name = name, files = {}, items = {} }
      found[#found + 1] = by_name[name]
    end
    table.insert(by_name[name].files, files[entry])
    table.insert(by_name[name].items, items[entry])
  end
  return found
end

---Sorts frame_9 before frame_10.
---@param name string
---@return string
local function counting_order(name)
  return name:gsub("%d+", function(digits)
    return ("0"):rep(20 - #digits) .. digits
  end) .. name
end

---The frames around an image in its run.
---@param pool mn.Pool
---@param item integer
---@return { items: integer[], index: integer } neighbours `index` is the image's own place, from 0
function runs.neighbours(pool, item)
  local entry = pool.native:first_entries({ item })[1]
  local first, last = math.max(1, entry - SEARCHED_NAMES), math.min(pool.native:entry_count(), entry + SEARCHED_NAMES)
  local entries, own = indices.range(first, last), entry - first + 1
  local names, run_of, keys, entry_of = pool.native:names(entries), run_names(pool, entries), {}, {}
  for index, name in ipairs(names) do
    if run_of[index] == run_of[own] then
      keys[#keys + 1] = counting_order(name)
      entry_of[keys[#keys]] = entries[index]
    end
  end
  table.sort(keys)
  local place = 1
  while entry_of[keys[place]] ~= entry do
    place = place + 1
  end
  local near = {}
  for index = math.max(1, place - NEIGHBOURS), math.min(#keys, place + NEIGHBOURS) do
    near[#near + 1] = entry_of[keys[index]]
  end
  return { items = pool.native:items(near):totable(), index = math.min(place - 1, NEIGHBOURS) }
end

return runs
