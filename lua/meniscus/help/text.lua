local catalogue = require "meniscus.help.catalogue"
local lists = require "meniscus.lists"
local style = require "meniscus.help.style"

---Topics as text for the terminal.
local text = {}

---The first sentence of a topic.
---@param topic mn.help.Topic
---@return string
function text.summary(topic)
  local paragraph = topic.text:gsub("```.*", ""):gsub("\n[\n-].*", ""):gsub("%s+", " "):gsub(" $", "")
  return paragraph:match("^(.-%.) [%u`]") or paragraph
end

---A call as it is written, such as `mn.Tensor:sum(axis, keep?)`.
---@param name string
---@param call mn.help.Topic
---@return string
function text.call(name, call)
  return ("%s(%s)"):format(name, table.concat(lists.field(call.params, "name"), ", "))
end

---Each way to call a topic, with the types that it returns.
---@param topic mn.help.Topic
---@return string[]
function text.signatures(topic)
  local signatures = {}
  for _, call in ipairs { topic, table.unpack(topic.overloads) } do
    local types = lists.field(call.returns, "type")
    if call.kind == "function" then
      table.insert(signatures, text.call(topic.name, call) .. (types[1] and " -> " .. table.concat(types, ", ") or ""))
    end
  end
  return signatures
end

---@param line string
---@return integer
local function length(line)
  return utf8.len((line:gsub("\27.-m", ""))) or #line
end

---Fills lines with words, after a head that later lines hang under.
---@param head string
---@param words string
---@param width integer
---@return string
local function wrap(head, words, width)
  local lines, gap = { head }, ""
  for word in words:gsub("`(.-)`", style.code):gmatch("%S+") do
    if gap ~= "" and length(lines[#lines]) + 1 + length(word) > width then
      lines[#lines + 1], gap = (" "):rep(length(head)), ""
    end
    lines[#lines], gap = lines[#lines] .. gap .. word, " "
  end
  return (table.concat(lines, "\n"):gsub(" +$", ""))
end

---@param rows string[][] each a name and its description
---@param width integer
---@return string
local function aligned(rows, width)
  local widest, lines = 0, {}
  for _, row in ipairs(rows) do
    widest = #row[1] <= width // 3 and math.max(widest, #row[1]) or widest
  end
  for i, row in ipairs(rows) do
    local head, indent = "  " .. style.strong(row[1]), (" "):rep(widest + 4)
    lines[i] = #row[1] > widest and head .. "\n" .. wrap(indent, row[2], width)
      or wrap(head .. indent:sub(#row[1] + 3), row[2], width)
  end
  return table.concat(lines, "\n")
end

---@param value mn.help.Value|mn.help.Topic
---@return string
local function typed(value)
  local alias = catalogue.types[value.type]
  return ("`%s`%s"):format(alias and alias.kind == "alias" and alias.type or value.type,
    value.text ~= "" and " — " .. value.text or "")
end

---A line for each topic.
---@param topics mn.help.Topic[]
---@param width integer
---@param is_short? boolean leaves out the class's name
---@return string
function text.list(topics, width, is_short)
  local rows = {}
  for i, topic in ipairs(topics) do
    local name = is_short and (topic.is_method and ":" or "") .. topic.key or topic.name
    local described = topic.owner == "mn" and catalogue.member(catalogue.types.mn, topic.key) or topic
    rows[i] = {
      topic.kind == "function" and text.call(name, topic) or name,
      described.kind == "field" and typed(topic) or text.summary(described),
    }
  end
  return aligned(rows, width)
end

---@param markdown string
---@param width integer
---@param parts string[] added to
local function add_prose(markdown, width, parts)
  for prose, code in (markdown .. "\n``````"):gmatch("(.-)```%a*\n?(.-)```") do
    for paragraph in (prose .. "\n\n"):gmatch("(%S.-)\n\n") do
      parts[#parts + 1] = paragraph:gsub("\n([^-])", " %1"):gsub("[^\n]+", function(line)
        return wrap("", line, width)
      end)
    end
    parts[#parts + 1] = code ~= "" and code:gsub("\n$", ""):gsub("[^\n]+", function(line)
      return "    " .. style.code(line)
    end) or nil
  end
end

---All that is known about a topic. A function's page includes the keys of its option tables.
---@param topic mn.help.Topic
---@param width integer
---@return string
function text.page(topic, width)
  local signatures, rows = text.signatures(topic), {}
  local parts = { style.strong(signatures[1] and table.concat(signatures, "\n")
    or topic.name .. (topic.type and ": " .. topic.type or "")) }
  add_prose(topic.text, width, parts)
  for _, param in ipairs(topic.params) do
    rows[#rows + 1] = { param.name, typed(param) }
    local class = catalogue.classes(param.type)[1]
    for _, key in ipairs(class and catalogue.is_record(class) and catalogue.members(class) or {}) do
      rows[#rows + 1] = { "  " .. key.key, typed(key) }
    end
  end
  for _, result in ipairs(topic.returns) do
    rows[#rows + 1] = (result.text ~= "" or topic.returns[2]) and { "-> " .. (result.name or ""), typed(result) } or nil
  end
  parts[#parts + 1] = rows[1] and aligned(rows, width) or nil
  parts[#parts + 1] = catalogue.members(topic)[1] and text.list(catalogue.members(topic), width, true) or nil
  return table.concat(parts, "\n\n")
end

return text
