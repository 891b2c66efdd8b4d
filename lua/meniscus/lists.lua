---What Lua's `table` library lacks.
local indices = require "meniscus.indices"

local lists = {}

---One field of each record.
---@param records table[]
---@param name string
---@return any[]
function lists.field(records, name)
  local values = {}
  for index, record in ipairs(records) do
    values[index] = record[name]
  end
  return values
end

---A table's keys, sorted, so that nothing depends on the order of `pairs`.
---@generic K
---@param map table<K, any>
---@return K[]
function lists.keys(map)
  local keys = {}
  for key in pairs(map) do
    keys[#keys + 1] = key
  end
  table.sort(keys)
  return keys
end

---@param members any[]|string a list, or words with spaces between
---@return table<any, true>
function lists.set(members)
  local set = {}
  if type(members) == "string" then
    for word in members:gmatch("%S+") do
      set[word] = true
    end
  else
    for _, member in ipairs(members) do
      set[member] = true
    end
  end
  return set
end

---Copies one table's fields into another, over any that it has.
---@param target table
---@param source table
---@return table target
function lists.merge(target, source)
  for key, value in pairs(source) do
    target[key] = value
  end
  return target
end

---Goes through 1 to `count` in runs, so that no more than a run's features are in memory at once.
---@param count integer
---@param size integer
---@return fun(): mn.Indices?
function lists.chunks(count, size)
  local done = 0
  return function()
    local first = done + 1
    done = math.min(done + size, count)
    return first <= done and indices.range(first, done) or nil
  end
end

return lists
