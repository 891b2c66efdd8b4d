local catalogue = require "meniscus.help.catalogue"
local text = require "meniscus.help.text"

---The pages of docs/reference: one for each module, one for the rest of `mn`, and an index.
local reference = {}

local NOTICE = "<!-- Written by ./dev reference from the comments in the sources. -->"

---Gives each public type a page: that of the module in whose file or folder it is defined, else of the first that
---mentions it.
---@return mn.help.Topic[] modules
---@return table<mn.help.Topic, mn.help.Topic> homes
local function arrange()
  local mn, modules, homes = catalogue.types.mn, {}, {}
  for _, member in ipairs(catalogue.members(mn)) do
    local module = catalogue.member(mn, member.key) --[[@as mn.help.Topic]]
    modules[#modules + 1] = module.kind == "class" and module or nil
  end
  table.sort(modules, function(a, b)
    return a.name < b.name
  end)
  table.insert(modules, mn)
  for _, module in ipairs(modules) do
    for _, topic in ipairs(catalogue.public) do
      local is_inside = topic.path:find("/" .. module.name:match("[^.]*$") .. "[./]")
      homes[topic] = (topic == module or is_inside and not homes[topic]) and module or homes[topic]
    end
  end
  -- Many modules mention these, and they belong to none.
  for _, name in ipairs { "mn.Project", "mn.Round", "mn.Strategy" } do
    homes[catalogue.types[name]] = mn
  end
  local function claim(topic, module)
    for _, other in ipairs(catalogue.related(topic)) do
      if not homes[other] then
        homes[other] = module
        claim(other, module)
      end
    end
  end
  for _, module in ipairs(modules) do
    for _, topic in ipairs(catalogue.public) do
      if homes[topic] == module then
        claim(topic, module)
      end
    end
  end
  return modules, homes
end

local modules, homes = arrange()

---@param topic mn.help.Topic
---@return string
local function file_of(topic)
  return (homes[topic] or catalogue.types.mn).name:match("[^.]*$") .. ".md"
end

---A module's heading is the page's title, and other types' headings say what they are, so that anchors differ.
---@param topic mn.help.Topic
---@return string
local function heading_of(topic)
  return (topic.kind == "alias" and "Type " or "Class ") .. topic.name
end

---@param type string
---@return string markdown with links to the types in it
local function linked(type)
  local parts = {}
  for before, name in type:gmatch("([^%w_.]*)([%w_.]*)") do
    local topic = catalogue.types[name]
    local anchor = topic and homes[topic] ~= topic and "#" .. heading_of(topic):lower():gsub(" ", "-"):gsub("%.", "")
    parts[#parts + 1] = before:gsub("[][<*]", "\\%0")
      .. (topic and ("[%s](%s%s)"):format(name, file_of(topic), anchor or "") or name)
  end
  return table.concat(parts)
end

---@param title string
---@param values (mn.help.Value|mn.help.Topic)[]
---@return string?
local function table_of(title, values)
  local lines = { ("| %s | Type | Meaning |\n|---|---|---|"):format(title) }
  for i, value in ipairs(values) do
    local name = value.key and value.key .. (value.is_optional and "?" or "") or value.name
    lines[i + 1] = ("| %s | %s | %s |"):format(name and "`" .. name .. "`" or "", linked(value.type):gsub("|", "\\|"),
      (value.text:gsub("|", "\\|"):gsub("\n", " ")))
  end
  return lines[2] and table.concat(lines, "\n")
end

---@param topic mn.help.Topic
---@param parts string[] added to
local function describe(topic, parts)
  local signatures, fields = table.concat(text.signatures(topic), "\n"), {}
  parts[#parts + 1] = signatures ~= "" and ("```\n%s\n```"):format(signatures) or nil
  parts[#parts + 1] = topic.kind == "alias" and linked(topic.type) or nil
  parts[#parts + 1] = topic.text ~= "" and topic.text:gsub("([^\n])\n```lua", "%1\n\n```lua") or nil
  parts[#parts + 1] = table_of("Parameter", topic.params)
  parts[#parts + 1] = topic.returns[1] and topic.returns[1].name and table_of("Result", topic.returns) or nil
  for _, member in ipairs(catalogue.members(topic)) do
    fields[#fields + 1] = catalogue.member(topic, member.key).kind == "field" and member or nil
  end
  parts[#parts + 1] = table_of("Field", fields)
  for _, member in ipairs(catalogue.members(topic)) do
    if member.kind == "function" then
      parts[#parts + 1] = (homes[topic] == topic and "## " or "### ") .. member.name
      describe(member, parts)
    end
  end
end

---@return table<string, string> pages by file name
function reference.pages()
  local pages, index = {}, { NOTICE, "", "# Reference", "", "| Module | Purpose | Types |", "|---|---|---|" }
  for _, module in ipairs(modules) do
    local parts, types = { NOTICE, "# " .. module.name }, {}
    describe(module, parts)
    for _, topic in ipairs(catalogue.public) do
      if topic ~= module and file_of(topic) == file_of(module) then
        parts[#parts + 1] = "## " .. heading_of(topic)
        describe(topic, parts)
        types[#types + 1] = not catalogue.is_record(topic) and linked(topic.name) or nil
      end
    end
    pages[file_of(module)] = table.concat(parts, "\n\n") .. "\n"
    local cells = { linked(module.name), text.summary(module), table.concat(types, ", ") }
    index[#index + 1] = "| " .. table.concat(cells, " | ") .. " |"
  end
  pages["README.md"] = table.concat(index, "\n") .. "\n"
  return pages
end

---@param folder string
function reference.write(folder)
  require "meniscus.folders".make(folder)
  for name, page in pairs(reference.pages()) do
    local file = assert(io.open(folder .. "/" .. name, "w"))
    assert(file:write(page))
    assert(file:close())
  end
end

return reference
