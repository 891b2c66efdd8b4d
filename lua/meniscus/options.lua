local fail = require "meniscus.fail"
local lists = require "meniscus.lists"
local spelling = require "meniscus.spelling"

---Tables of options, as the library's functions take them.
---@class mn.options
local options = {}

---Refuses a key that is not among `keys`, naming the nearest that is.
---@generic T: table
---@param given T?
---@param keys string[]
---@return T given or an empty table
function options.check(given, keys)
  if given == nil then
    return {}
  elseif type(given) ~= "table" then
    fail("options must be a table, not a %s", type(given))
  end
  local known, unknown = lists.set(keys), {}
  for key in pairs(given) do
    if not known[key] then
      unknown[#unknown + 1] = tostring(key)
    end
  end
  table.sort(unknown)
  if unknown[1] then
    fail('unknown option "%s"%s', unknown[1], spelling.hint(unknown[1], keys))
  end
  return given
end

---Checks an option that counts something.
---@param name string
---@param value any
---@param least? integer 1 unless given
---@return integer
function options.count(name, value, least)
  local count = type(value) == "number" and math.tointeger(value)
  if not count or count < (least or 1) then
    fail("%s must be a whole number, %d or more, not %s", name, least or 1, tostring(value))
  end
  return count --[[@as integer]]
end

return options
