local catalogue = require "meniscus.help.catalogue"
local fail = require "meniscus.fail"
local identify = require "meniscus.help.identify"
local peek = require "meniscus.help.peek"
local spelling = require "meniscus.spelling"
local text = require "meniscus.help.text"

---Help on the library. Call the module on a function, a module, an object or a name to print its page.
---```lua
---mn.help "tensor.zeros"
---mn.help(mn.tensor.zeros)
---```
---@class mn.help
---@overload fun(subject?: any)
local help = {}

local WIDTH, MOST_RESULTS = 100, 20

---@param name string
---@return string
local function plain(name)
  return "." .. name:gsub(":", "."):gsub("^meniscus%f[.\0]", "mn"):gsub("%(.*", "")
end

---The topics that a name means: the one with that full name, else those whose names end in it, else in any case.
---@param name string
---@return mn.help.Topic[]
local function named(name)
  local wanted, exact, ending, caseless, names = plain(name), {}, {}, {}, {}
  for _, topic in ipairs(catalogue.topics) do
    local full = plain(topic.name)
    local tail = full:sub(-#wanted)
    table.insert((full == wanted or full == ".mn" .. wanted) and exact or tail == wanted and ending
      or tail:lower() == wanted:lower() and caseless or {}, topic)
    names[#names + 1] = topic.name:match("[^.:]*" .. ("[.:][^.:]*"):rep(select(2, wanted:gsub("%.", "")) - 1) .. "$")
  end
  local found = exact[1] and exact or ending[1] and ending or caseless
  if not found[1] then
    fail('no help on "%s"%s', name, spelling.hint(name, names))
  end
  return found
end

---What can be said of a function from outside the library: its own comment, if its file has one.
---@param fn function
---@return mn.help.Topic
local function foreign(fn)
  local info = debug.getinfo(fn, "Su")
  if info.what == "C" then
    fail("no help on this function; Lua's own are in its manual, at https://www.lua.org/manual/5.4/")
  end
  local file <close> = info.source:find("^@") and io.open(info.source:sub(2))
  local _, functions = require "meniscus.help.parse"(file and file:read("a") or "", info.short_src)
  local topic = functions[info.linedefined] or { kind = "function", text = "", params = {} }
  for i = #topic.params + 1, info.nparams do
    topic.params[i] = { name = debug.getlocal(fn, i), type = "any", text = "" }
  end
  topic.text = ("%s\n\nDefined at %s:%d."):format(topic.text, info.short_src, info.linedefined)
  topic.returns, topic.overloads, topic.members = topic.returns or {}, {}, {}
  return topic
end

---The page about a function, a module, an object or a name. With no subject, it lists the modules.
---@param subject? any a name may leave out its beginning, as in "zeros" or "Tensor:sum"
---@param width? integer of the lines, 100 unless given
---@return string
function help.text(subject, width)
  width = math.min(width or WIDTH, WIDTH)
  if subject == nil or type(subject) == "string" then
    local topics = named(subject or "mn")
    return topics[2] and text.list(topics, width) or text.page(topics[1], width)
  end
  local topic = identify(subject)
  if not topic and type(subject) ~= "function" then
    fail("no help on this %s", peek.metafield(subject, "__name") or type(subject))
  end
  topic = topic or foreign(subject)
  topic.name = topic.name or "function"
  return text.page(topic, width)
end

---Lists the topics that hold all of some words, the best first.
---```lua
---print(mn.help.search "identity matrix")
---```
---@param words string
---@param width? integer of the lines, 100 unless given
---@return string
function help.search(words, width)
  local found, scores = {}, {}
  for position, topic in ipairs(catalogue.topics) do
    local details, score = { (topic.text:gsub("```.-```", "")) }, 1
    for _, param in ipairs(topic.params) do
      details[#details + 1] = param.name .. " " .. param.text
    end
    local places = { table.concat(details, " "), text.summary(topic), topic.key or topic.name }
    for word in words:lower():gmatch("%S+") do
      local best = 0
      for weight, place in ipairs(places) do
        best = place:lower():find("%f[%w]" .. word:gsub("%p", "%%%0")) and weight or best
      end
      score = score * (best == 0 and topic.name:lower():find(word, 1, true) and 1 or best)
    end
    found[#found + 1], scores[topic] = score > 0 and topic or nil, score - position * 1e-6
  end
  table.sort(found, function(a, b)
    return scores[a] > scores[b]
  end)
  if not found[1] then
    return ('Nothing mentions "%s".'):format(words)
  end
  return text.list(table.move(found, 1, MOST_RESULTS, 1, {}), math.min(width or WIDTH, WIDTH))
    .. (#found > MOST_RESULTS and ("\n  and %d more"):format(#found - MOST_RESULTS) or "")
end

---Writes the library's annotated sources into the data folder, so that an editor can complete and check scripts.
---@return string folder for `workspace.library` in a `.luarc.json`
function help.annotations()
  local embedded, folders = require "meniscus.host.embedded", require "meniscus.folders"
  local folder = folders.data() .. "/annotations"
  local function write(path, source)
    folders.make((folder .. path):match("^(.*)/"))
    local file = assert(io.open(folder .. path, "w"))
    assert(file:write(source))
    assert(file:close())
  end
  for _, path in ipairs(embedded.list "") do
    local inside = path:match("^lua(/.*%.lua)$") or path:match("^runtime(/stubs/.*)")
    if inside then
      write(inside, embedded.read(path))
    end
  end
  write("/globals.lua", '---@meta _\n\nmn = require "meniscus"\n')
  return folder
end

return setmetatable(help --[[@as table]], {
  __call = function(_, subject)
    print(help.text(subject))
  end,
})
