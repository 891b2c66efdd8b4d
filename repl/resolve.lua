-- Works out what an expression such as `a.b[1]:c(x).d` stands for, without running it: from the values where they can
-- be read raw, and from the library's annotations where they cannot.
local catalogue = require "meniscus.help.catalogue"
local identify = require "meniscus.help.identify"
local peek = require "meniscus.help.peek"
local syntax = require "repl.syntax"

local resolve = {}

---@class repl.Meaning
---@field value? any
---@field topic? mn.help.Topic the value's class, or the function that it is
---@field member? mn.help.Topic how it was reached, if through a documented field

---@param value any
---@return repl.Meaning
local function of_value(value)
  return { value = value, topic = value ~= nil and identify(value) or nil }
end

---@param owner repl.Meaning
---@param key any
---@return repl.Meaning
local function field(owner, key)
  local member = owner.topic and catalogue.member(owner.topic, key)
  local value = peek.field(owner.value, key)
  if value == nil and member and owner.topic == catalogue.types.mn then
    value = require "meniscus"[key] -- loads one of our modules
  end
  local topic = member and member.kind == "field" and catalogue.classes(member.type)[1] or member
  return { value = value, topic = topic or of_value(value).topic, member = member }
end

---The signature that a call of something has.
---@param callee repl.Meaning
---@return mn.help.Topic?
function resolve.signature(callee)
  return callee.topic and (callee.topic.kind == "function" and callee.topic or callee.topic.overloads[1])
end

---@param callee repl.Meaning
---@return repl.Meaning
local function result(callee)
  local signature = resolve.signature(callee)
  return { topic = signature and signature.returns[1] and catalogue.classes(signature.returns[1].type)[1] }
end

---Whether an expression that can be called or indexed ends with this token.
---@param token repl.Token?
---@return boolean
function resolve.ends_prefix(token)
  return token ~= nil and (token.kind == "name" or token.text:find("^[])}]$") ~= nil)
end

---@param session repl.Session
---@param tokens repl.Token[]
---@param last integer the expression's last token
---@return repl.Meaning
function resolve.expression(session, tokens, last)
  local token, previous = tokens[last], tokens[last - 1]
  if not token then
    return {}
  elseif token.kind == "name" and previous and (previous.text == "." or previous.text == ":") then
    return field(resolve.expression(session, tokens, last - 2), token.text)
  elseif token.kind == "name" then
    return of_value(session:value(token.text))
  elseif token.kind == "string" then
    return resolve.ends_prefix(previous) and result(resolve.expression(session, tokens, last - 1)) or of_value ""
  end
  local first = resolve.ends_prefix(token) and syntax.opener(tokens, last - 1, token.depth)
  if not first then
    return {}
  elseif not resolve.ends_prefix(tokens[first - 1]) then
    return token.text == ")" and resolve.expression(session, tokens, last - 1) or {}
  end
  local owner = resolve.expression(session, tokens, first - 1)
  if token.text ~= "]" then
    return result(owner)
  elseif first ~= last - 2 then
    return {}
  end
  return field(owner, previous.kind == "name" and session:value(previous.text) or tonumber(previous.text)
    or previous.text:sub(2, -2))
end

return resolve
