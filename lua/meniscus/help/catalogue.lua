local embedded = require "meniscus.host.embedded"
local parse = require "meniscus.help.parse"

---Everything that the library's comments describe, and which of it is public.
local catalogue = {}

---@type table<string, mn.help.Topic> classes and aliases
catalogue.types = {}
---@type table<string, mn.help.Topic> by "path:line"
catalogue.functions = {}
---@type table<string, mn.help.Topic> by their names for `require`
catalogue.modules = {}

for _, path in ipairs(embedded.list "") do
  if path:find("^lua/.*%.lua$") or path:find("^runtime/stubs/") then
    local types, functions, returned = parse(embedded.read(path) or "", path)
    for _, topic in ipairs(types) do
      local known = catalogue.types[topic.name]
      if known then -- a class may be described in a stub and extended in Lua
        table.move(topic.members, 1, #topic.members, #known.members + 1, known.members)
        known.text = known.text ~= "" and known.text or topic.text
      end
      catalogue.types[topic.name] = known or topic
    end
    for line, topic in pairs(functions) do
      catalogue.functions[path .. ":" .. line] = topic
    end
    if returned then
      catalogue.modules[returned.module] = catalogue.types[returned.name] or returned
    end
  end
end

-- A module that is one function is described at length in its own file.
for i, member in ipairs(catalogue.types.mn.members) do
  local module = catalogue.modules["meniscus." .. member.key]
  if module and module.kind == "function" and module.text ~= "" then
    module.name, module.owner, module.key = member.name, member.owner, member.key
    catalogue.types.mn.members[i] = module
  end
end

---The classes and aliases that a type names.
---@param type string?
---@return mn.help.Topic[]
function catalogue.mentioned(type)
  local topics = {}
  for name in (type or ""):gsub('"[^"]*"', ""):gmatch("[%w_.]+") do
    topics[#topics + 1] = catalogue.types[name]
  end
  return topics
end

---The classes that a value of some type may have: through unions and aliases, but not into lists or functions.
---@param type string?
---@return mn.help.Topic[]
function catalogue.classes(type)
  local classes = {}
  for name in (type or ""):gsub("fun%(.*", ""):gsub("%b()", ""):gsub("%b<>", ""):gsub("%b{}", ""):gmatch("[^|?, ]+") do
    local topic = catalogue.types[name]
    local found = topic and topic.kind == "alias" and catalogue.classes(topic.type) or { topic }
    table.move(found, 1, #found, #classes + 1, classes)
  end
  return classes
end

-- Fields of these families of classes are shared between the library's files, and are not for users.
local INNER = { native = true, map = true }

---A class's public members, then those that it inherits.
---@param class mn.help.Topic
---@return mn.help.Topic[]
function catalogue.members(class)
  local members, seen = {}, {}
  local function add(list)
    for _, member in ipairs(list) do
      local is_hidden = member.is_hidden or INNER[(member.type or ""):match("^mn%.(%l+)%.")]
      members[#members + 1] = not seen[member.key] and not is_hidden and member or nil
      seen[member.key] = true
    end
  end
  add(class.members)
  for _, parent in ipairs(class.kind == "class" and catalogue.classes(class.type) or {}) do
    add(catalogue.members(parent))
  end
  return members
end

---Whether a class is a plain table, such as one of options, and not an object.
---@param class mn.help.Topic
---@return boolean
function catalogue.is_record(class)
  for _, member in ipairs(class.members) do
    if member.is_method then
      return false
    end
  end
  return true
end

---A class's member. For one of `mn`'s modules, that is the module's class.
---@param class mn.help.Topic
---@param key any
---@return mn.help.Topic?
function catalogue.member(class, key)
  for _, member in ipairs(catalogue.members(class)) do
    if member.key == key then
      return class.name == "mn" and member.kind == "field" and catalogue.types[member.type] or member
    end
  end
end

---The classes and aliases that a topic's signatures mention.
---@param topic mn.help.Topic
---@param found? mn.help.Topic[] added to
---@return mn.help.Topic[]
function catalogue.related(topic, found)
  found = found or {}
  for _, values in ipairs { { topic }, topic.params, topic.returns } do
    for _, value in ipairs(values) do
      local topics = catalogue.mentioned(value.type)
      table.move(topics, 1, #topics, #found + 1, found)
    end
  end
  for _, parts in ipairs { topic.overloads, catalogue.members(topic) } do
    for _, part in ipairs(parts) do
      catalogue.related(part, found)
    end
  end
  return found
end

---The public classes and aliases: those that can be reached from `mn`, or from what a user's script is given.
---@type mn.help.Topic[]
catalogue.public = { catalogue.types.mn, catalogue.types["mn.Round"] }
---Those, each followed by its members.
---@type mn.help.Topic[]
catalogue.topics = {}

local is_public = { mn = true, ["mn.Round"] = true }
for _, type in ipairs(catalogue.public) do
  for _, other in ipairs(catalogue.related(type)) do
    catalogue.public[#catalogue.public + 1] = not is_public[other.name] and other or nil
    is_public[other.name] = true
  end
  table.insert(catalogue.topics, type)
  for _, member in ipairs(catalogue.members(type)) do
    if member.owner == type.name and catalogue.member(type, member.key) == member then
      table.insert(catalogue.topics, member)
    end
  end
end

return catalogue
