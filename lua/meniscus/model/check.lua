-- The core checks the parts of a model that it uses. These are the texts that only Lua reads.
local fail = require "meniscus.fail"
local json = require "meniscus.host.json"

---@param list any
---@param is_member fun(member: any): any
---@return boolean
local function is_list(list, is_member)
  local count = 0
  for _ in pairs(type(list) == "table" and list or {}) do
    count = count + 1
    if not is_member(list[count]) then
      return false
    end
  end
  return type(list) == "table"
end

local function is_text(value)
  return type(value) == "string"
end

local function is_within(value, least, most)
  return math.type(value) == "integer" and value >= least and value <= most
end

local function are_columns(columns)
  return is_list(columns, is_text) and columns[1]
end

local function are_descriptions(described, classes)
  local function is_attribute(number)
    return is_within(number, 1, #described.attributes)
  end
  return type(described) == "table"
    and is_within(described.labelled, 0, classes)
    and is_list(described.attributes, is_text)
    and is_list(described.of_class, function(attributes)
      return is_list(attributes, is_attribute)
    end)
    and #described.of_class == classes
end

---@param core mn.native.Model
---@param classes integer how many it has
---@param path string
return function(core, classes, path)
  local function check(name, is_sound)
    local parsed, value = pcall(json.decode, core:text(name))
    if core:text(name) and not (parsed and is_sound(value, classes)) then
      fail('%s is damaged: its "%s" are not as Meniscus writes them; export it again', path, name)
    end
  end
  check("columns", are_columns)
  check("descriptions", are_descriptions)
end
