---Looks into values without running any of their code.
local peek = {}

local MOST_PARENTS = 16

---The tables that a value's fields may come from, nearest first. Behind an `__index` function, the best guess is the
---metatable itself, which is where native objects keep their methods.
---@param value any
---@return table[]
function peek.tables(value)
  local tables = { type(value) == "table" and value or nil }
  for _ = 1, MOST_PARENTS do
    local metatable = debug.getmetatable(value)
    local index = metatable and rawget(metatable, "__index")
    if not index then
      break
    end
    value = type(index) == "table" and index or metatable
    tables[#tables + 1] = value
  end
  return tables
end

---@param value any
---@param key any
---@return any
function peek.field(value, key)
  for _, fields in ipairs(peek.tables(value)) do
    if rawget(fields, key) ~= nil then
      return rawget(fields, key)
    end
  end
end

---@param value any
---@param key string
---@return any
function peek.metafield(value, key)
  return rawget(debug.getmetatable(value) or {}, key)
end

---The name under which a value is loaded as a module; the first in the alphabet, if there are several.
---@param value any
---@return string?
function peek.module_name(value)
  local found
  for name, module in pairs(package.loaded) do
    found = rawequal(module, value) and value ~= true and (not found or name < found) and name or found
  end
  return found
end

return peek
