-- Finds the topic that describes a value.
local catalogue = require "meniscus.help.catalogue"
local peek = require "meniscus.help.peek"

---@param fn function
---@return mn.help.Topic?
local function by_position(fn)
  local info = debug.getinfo(fn, "S")
  return catalogue.functions[info.short_src .. ":" .. info.linedefined]
end

---@param fn function
---@return mn.help.Topic?
local function by_owner(fn)
  for _, topic in ipairs(catalogue.topics) do
    local class = catalogue.types[topic.owner]
    local owner = class and (package.loaded[class.module] or debug.getregistry()[class.name])
    if owner and rawequal(peek.field(owner, topic.key), fn) then
      return topic
    end
  end
end

---An object written in Lua is known by its metatable's name, or else by where its methods were defined.
---@param object any
---@return mn.help.Topic?
local function class_of(object)
  local class = catalogue.types[peek.metafield(object, "__name")]
  for _, fields in ipairs(debug.getmetatable(object) and peek.tables(object) or {}) do
    for _, field in next, not class and not rawequal(fields, object) and fields or {} do
      local method = type(field) == "function" and by_position(field)
      class = method and method.is_method and catalogue.types[method.owner] or class
    end
  end
  return class
end

---@param value any
---@return mn.help.Topic?
return function(value)
  local module = catalogue.modules[peek.module_name(value)]
  if module then
    return module
  elseif type(value) == "function" then
    return by_owner(value) or by_position(value)
  end
  return class_of(value)
end
