-- Completes names, fields, methods, option keys and paths. None of the user's code runs.
local catalogue = require "meniscus.help.catalogue"
local lfs = require "lfs"
local peek = require "meniscus.help.peek"
local resolve = require "repl.resolve"
local syntax = require "repl.syntax"

---@alias repl.Choices table<string, string> what follows each choice, once it is the only one

---@param path string
---@return repl.Choices choices
---@return string typed
local function paths(path)
  local folder, typed = path:match("^(.-)([^/]*)$")
  local choices = {}
  local is_open, next_name, listing = pcall(lfs.dir, folder == "" and "." or folder)
  if is_open then
    for name in next_name, listing do
      if name:sub(1, #typed) == typed and not name:find("^%.%.?$") and (typed ~= "" or not name:find("^%.")) then
        choices[lfs.attributes(folder .. name, "mode") == "directory" and name .. "/" or name] = ""
      end
    end
  end
  return choices, typed
end

---@param owner repl.Meaning
---@param separator string
---@return repl.Choices
local function fields(owner, separator)
  local choices = {}
  for _, source in ipairs(peek.tables(owner.value)) do
    for key, value in next, source do
      if syntax.is_name(key) and not key:find("^__") and (separator == "." or type(value) == "function") then
        choices[key] = ""
      end
    end
  end
  for _, member in ipairs(owner.topic and owner.topic.members or {}) do
    choices[member.key] = nil -- which leaves the private ones out
  end
  for _, member in ipairs(owner.topic and catalogue.members(owner.topic) or {}) do
    choices[member.key] = (separator == ":") == (member.is_method or false) and "" or nil
  end
  return choices
end

---The type that the annotations give to the table that opens at a token: an argument, or a field of one.
---@param session repl.Session
---@param tokens repl.Token[]
---@param brace integer
---@return string?
local function table_type(session, tokens, brace)
  local callee, position = brace - 1, 1
  if not resolve.ends_prefix(tokens[callee]) then
    local opener = syntax.opener(tokens, brace, tokens[brace].depth - 1)
    if not opener then
      return nil
    elseif tokens[opener].text == "{" then
      local outer = table_type(session, tokens, opener)
      local class = tokens[brace - 1].text == "=" and catalogue.classes(outer)[1]
      local member = class and catalogue.member(class, tokens[brace - 2].text)
      return member and member.type or outer and outer:match("([%w_.]+)%[%]")
    end
    for i = opener + 1, brace do
      position = position + (tokens[i].text == "," and tokens[i].depth == tokens[brace].depth and 1 or 0)
    end
    callee = opener - 1
  end
  local signature = resolve.signature(resolve.expression(session, tokens, callee))
  return signature and signature.params[position] and signature.params[position].type
end

---The keys that an option table does not have yet, if a key comes next.
---@param session repl.Session
---@param tokens repl.Token[]
---@param depth integer
---@return repl.Choices
local function option_keys(session, tokens, depth)
  local choices, brace = {}, syntax.opener(tokens, #tokens, depth - 1)
  if brace and tokens[brace].text == "{" and tokens[#tokens].text:find("^[{,;]$") then
    for _, class in ipairs(catalogue.classes(table_type(session, tokens, brace))) do
      for _, member in ipairs(catalogue.is_record(class) and catalogue.members(class) or {}) do
        choices[member.key] = " = "
      end
    end
    for i = brace + 1, #tokens do
      if tokens[i].text == "=" and tokens[i].depth == depth then
        choices[tokens[i - 1].text] = nil
      end
    end
  end
  return choices
end

---@param choices repl.Choices
---@param typed string
---@return string[]
local function matching(choices, typed)
  local matches = {}
  for choice in pairs(choices) do
    matches[#matches + 1] = choice:sub(1, #typed) == typed and utf8.len(choice) and choice or nil
  end
  table.sort(matches)
  return matches
end

---@param session repl.Session
---@param source string
---@param is_help boolean
---@return repl.Choices choices
---@return string typed
local function lua_choices(session, source, is_help)
  local tokens, depth = syntax.tokens(source)
  local last = tokens[#tokens]
  if last and last.kind == "unfinished" then
    local choices, typed = paths((last.text:sub(2):gsub("\\(.)", "%1")))
    for name in pairs(choices) do
      choices[name] = name:find("/$") and "" or last.text:sub(1, 1)
    end
    return choices, typed
  end
  local typed = last and last.last == #source and last.text:find("^[%a_]") and table.remove(tokens).text or ""
  last, depth = tokens[#tokens], typed ~= "" and select(2, syntax.tokens(source:sub(1, -#typed - 1))) or depth
  if last and (last.text == "." or last.text == ":") then
    return fields(resolve.expression(session, tokens, #tokens - 1), last.text), typed
  end
  local choices = option_keys(session, tokens, depth)
  if not matching(choices, typed)[1] then
    local keywords = typed ~= "" and not is_help and syntax.keywords or {}
    for _, names in ipairs { keywords, session.locals, table.unpack(peek.tables(session.globals)) } do
      for name in next, names do
        choices[name] = syntax.is_name(name) and "" or syntax.keywords[name] and ""
      end
    end
    for _, topic in ipairs(is_help and catalogue.topics or {}) do
      choices[topic.key or topic.name:match("[^.]*$")] = ""
    end
  end
  return choices, typed
end

---@param session repl.Session
---@param before string the text before the cursor
---@return string addition what every choice goes on with
---@return string[] choices
return function(session, before)
  local choices, typed
  local is_command = before:find("^%s*[!:]") ~= nil
  if before:find("^:%a*$") then
    choices, typed = { [":save"] = " " }, before
  elseif is_command then
    choices, typed = paths(before:match("^:%a+%s+(.*)") or before:match("[^%s!'\"]*$"))
  else
    choices, typed = lua_choices(session, before:gsub("^%s*%?", ""), before:find("^%s*%?") ~= nil)
  end
  local matches = matching(choices, typed)
  local shared, final = matches[1] or typed, matches[#matches] or typed
  while final:sub(1, #shared) ~= shared do
    shared = shared:sub(1, utf8.offset(shared, -1) - 1)
  end
  local addition = shared:sub(#typed + 1)
  addition = is_command and addition or addition:gsub("[\\'\"]", "\\%0")
  return addition .. (#matches == 1 and choices[shared] or ""), matches
end
