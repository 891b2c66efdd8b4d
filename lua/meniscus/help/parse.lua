-- Reads the LuaCATS comments of one source file.
local lists = require "meniscus.lists"
local lpeg = require "lpeg"

---@class mn.help.Value a parameter or a result
---@field name? string ends in "?" if it is optional
---@field type string
---@field text string

---@class mn.help.Topic
---@field kind "class"|"alias"|"function"|"field"
---@field name string such as "mn.Tensor", "mn.Tensor:sum" or "mn.tensor.zeros"
---@field text string Markdown
---@field path string
---@field line integer of the code that the comment describes
---@field params mn.help.Value[]
---@field returns mn.help.Value[]
---@field overloads mn.help.Topic[]
---@field members mn.help.Topic[] of a class, in the order of the source
---@field type? string of a field or an alias; a class's parents
---@field owner? string the class of a member
---@field key? string a member's own name
---@field is_method? boolean
---@field is_optional? boolean
---@field is_hidden? boolean private, or for its package only
---@field module? string the name for `require`, if the file returns this

local P, R, S, V, C, Cg, Ct = lpeg.P, lpeg.R, lpeg.S, lpeg.V, lpeg.C, lpeg.Cg, lpeg.Ct
local space = P " " ^ 0
local word = R("az", "AZ", "09", "__") ^ 1
local name = (word + "...") * P "?" ^ -1
local TYPE = P {
  V "postfix" * (space * "|" * space * V "postfix") ^ 0,
  postfix = (V "function" + V "group" + V "literal" + (word + S ".*-") ^ 1 * (#P "<" * V "group") ^ -1)
    * (P "[]" + "?") ^ 0,
  ["function"] = "fun" * V "group" * (":" * space * V "result" * ("," * space * V "result") ^ 0) ^ -1,
  result = (name * ":" * space) ^ -1 * V(1),
  group = S "([{<" * (V "group" + V "literal" + (1 - S ")]}>")) ^ 0 * S ")]}>",
  literal = '"' * (1 - P '"') ^ 0 * '"' + "'" * (1 - P "'") ^ 0 * "'" + "`" * word * "`",
}
local typed = space * Cg(TYPE, "type")
local text = space * (S "#@" * space) ^ -1 * Cg(P(1) ^ 0, "text")
local scope = Cg(P "private" + "package" + "protected" + "public", "scope") * " " * #(space * name * " " * TYPE)

local PARAM = Ct(Cg(name, "name") * typed * text)
local RETURN = Ct(typed * (" " * Cg(name, "name") * #(P " " + -1)) ^ -1 * text)
local FIELD = Ct(scope ^ -1 * Cg(name, "name") * typed * text)
local CLASS = Ct(P "(exact) " ^ -1 * Cg((word + ".") ^ 1, "name")
  * (space * ":" * space * Cg(TYPE * ("," * space * TYPE) ^ 0, "type")) ^ -1 * text)
local ALIAS = Ct(Cg((word + ".") ^ 1, "name") * typed ^ -1 * text)

---@param item any
local function list_of(item)
  return Ct((item * ("," * space * item) ^ 0) ^ -1)
end

local untold = Cg(lpeg.Cc "", "text")
local SIGNATURE = "fun(" * list_of(Ct(Cg(name, "name") * (":" * typed + Cg(lpeg.Cc "any", "type")) * untold)) * ")"
  * (":" * space) ^ -1 * list_of(Ct((Cg(name, "name") * ":") ^ -1 * typed * untold)) * -1
local MEMBER = "function " * C(word) * C(S ".:") * C(word) + C(word) * C "." * C(word) * " = "

---@param kind string
---@param place { path: string, line: integer }
---@param fields table
---@return mn.help.Topic
local function topic(kind, place, fields)
  local new = { kind = kind, path = place.path, line = place.line, text = "" }
  new.params, new.returns, new.overloads, new.members = {}, {}, {}, {}
  lists.merge(new, fields)
  local params, returns = SIGNATURE:match(kind ~= "class" and new.type or "")
  if params then
    new.kind, new.params, new.returns = kind == "alias" and kind or "function", params, returns
    new.is_method = params[1] and params[1].name == "self" and table.remove(params, 1) ~= nil
  end
  return new
end

---@param class mn.help.Topic
---@param key string
---@param member mn.help.Topic
local function adopt(class, key, member)
  member.owner, member.key = class.name, key
  member.name = class.name .. (member.is_method and ":" or ".") .. key
  table.insert(class.members, member)
end

---Reads one comment.
---@param lines string[] without their dashes
---@param place { path: string, line: integer }
---@return mn.help.Topic described a class, an alias, or else whatever the code below defines
---@return mn.help.Topic[] types the classes and aliases in it
local function read_comment(lines, place)
  local current, types, prose = topic("function", place, {}), {}, {}
  local last -- what a line without a tag continues
  for _, line in ipairs(lines) do
    local tag, rest = line:match("^ ?@(%a+) *(.*)")
    local head = tag == "class" and CLASS:match(rest) or tag == "alias" and ALIAS:match(rest)
    local field = tag == "field" and FIELD:match(rest)
    if head then
      current, last = topic(tag, place, head), nil
      current.text, prose = #prose > 0 and table.concat(prose, "\n") or current.text, {}
      types[#types + 1] = current
    elseif field and current.name then
      last = topic("field", place, { type = field.type, text = field.text, is_optional = field.name:find("?$") })
      last.is_hidden = field.scope and field.scope ~= "public"
      adopt(current, field.name:gsub("?$", ""), last)
    elseif tag == "param" or tag == "return" then
      last = (tag == "param" and PARAM or RETURN):match(rest)
      table.insert(tag == "param" and current.params or current.returns, last)
    elseif tag == "overload" then
      table.insert(current.overloads, topic("function", place, { type = rest }))
    elseif tag == "type" then
      current = topic("field", place, { type = C(TYPE):match(rest) })
    elseif tag == "private" or tag == "package" or tag == "protected" then
      current.is_hidden = true
    elseif current.kind == "alias" and line:find("^ ?|") then
      local choice = Ct(typed * text):match(line, select(2, line:find("^ ?|[>+]?")) + 1)
      current.type = (current.type and current.type .. "|" or "") .. choice.type
      current.text = ("%s\n- `%s` %s"):format(current.text, choice.type, choice.text)
    elseif not tag and last then
      last.text = last.text .. " " .. line:match("^%s*(.*)")
    elseif not tag then
      prose[#prose + 1] = line
    end
  end
  current.text = #prose > 0 and not current.name and table.concat(prose, "\n") or current.text
  return current, types
end

---@param source string
---@param path string
---@return mn.help.Topic[] types the classes, with their members, and the aliases
---@return table<integer, mn.help.Topic> functions every function at the top level, by its first line
---@return mn.help.Topic? returned what `require` gives
return function(source, path)
  local types, functions, variables, comment, number = {}, {}, {}, {}, 0
  local returned
  for line in (source .. "\n"):gmatch("(.-)\r?\n") do
    number = number + 1
    if line:sub(1, 3) == "---" then
      comment[#comment + 1] = line:sub(4)
    elseif comment[1] or line:find("^%a") then
      local described, declared = read_comment(comment, { path = path, line = number })
      table.move(declared, 1, #declared, #types + 1, types)
      local owner, separator, key = MEMBER:match(line)
      local is_function = line:find("%f[%w]function[ (]")
      local class = not described.name and variables[owner]
      if class and class.kind == "class" and (comment[1] or is_function) and not key:find("^__") then
        if not (is_function or described.type or described.params[1] or described.returns[1]) then
          described.kind, described.type = "field", "any"
        end
        described.is_method = described.is_method or separator == ":"
        if described.params[1] and described.params[1].name == "self" then
          described.is_method = table.remove(described.params, 1) ~= nil
        end
        adopt(class, key, described)
      end
      local variable = line:match("^local function ([%w_]+)") or described.kind == "class"
        and line:match("^local ([%w_]+)")
      variables[variable or ""] = described
      functions[number] = is_function and described.kind == "function" and described or nil
      returned = line:find("^return function") and described
        or variables[line:match("^return setmetatable%(([%w_]+)") or line:match("^return ([%w_]+)$")] or returned
      comment = {}
    end
  end
  if returned then
    returned.module = source:match("^%-%-%-@meta (%S+)")
      or path:gsub("^lua/", ""):gsub("%.lua$", ""):gsub("/init$", ""):gsub("/", ".")
  end
  return types, functions, returned
end
