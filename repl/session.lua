local fail = require "meniscus.fail"
local peek = require "meniscus.help.peek"
local syntax = require "repl.syntax"

---@class repl.Local
---@field holder function a closure whose first upvalue is the variable itself
---@field attribute? string

---@class repl.Step: repl.Statement
---@field has_result? boolean
---@field shown? boolean

---Runs entries one after another as if they were the lines of one script.
---@class repl.Session
---@field globals table
---@field locals table<string, repl.Local>
---@field steps repl.Step[] the statements that succeeded
---@field private closing any[] the values of `<close>` variables
local Session = {}
Session.__index = Session

---@param globals table
---@return repl.Session
function Session.new(globals)
  return setmetatable({ globals = globals, locals = {}, steps = {}, closing = {} }, Session)
end

---The value of a local, or else of a global. No metamethod runs.
---@param name string
---@return any
function Session:value(name)
  if self.locals[name] then
    return self.locals[name].holder()
  end
  return peek.field(self.globals, name)
end

---Compiles source inside a function that declares the earlier locals that it mentions, then joins those to the real
---variables. So closures share them, and a new `local` hides an old one, exactly as in a file.
---@private
---@param source string
---@param name string
---@return function
function Session:compile(source, name)
  local seen, prelude = {}, {}
  for _, token in ipairs((syntax.tokens(source))) do
    local known = self.locals[token.text]
    if known and not seen[token.text] then
      seen[token.text] = true
      prelude[#prelude + 1] = ("local %s %s = ...;"):format(token.text, known.attribute and "<const>" or "")
    end
  end
  local outer, problem = load(("%s return function(...) %s\nend"):format(table.concat(prelude), source), name, "t",
    self.globals)
  local compiled = (outer or error(problem, 0))()
  for i = 1, debug.getinfo(compiled, "u").nups do
    local known = self.locals[debug.getupvalue(compiled, i)]
    if known then
      debug.upvaluejoin(compiled, i, known.holder, 1)
    end
  end
  return compiled
end

---@private
---@param declaration repl.Declaration
---@param holder function
function Session:declare(declaration, holder)
  local value = holder()
  if declaration.attribute == "close" and value then
    if not peek.metafield(value, "__close") then
      fail("variable '%s' got a non-closable value", declaration.name)
    end
    table.insert(self.closing, value)
  end
  self.locals[declaration.name] = { holder = holder, attribute = declaration.attribute }
end

---@private
---@param statement repl.Statement
---@param name string
---@return table results packed
function Session:execute(statement, name)
  local padding = ("\n"):rep(statement.line - 1)
  if statement.expression then
    -- Not `return expression`, since a tail call would drop the user's frame, which errors point at.
    return table.pack(self:compile(("%sreturn (...)(2, nil, %s)"):format(padding, statement.expression), name)(select))
  end
  local declarations, source = syntax.declarations(statement.source)
  if #declarations == 0 then
    return table.pack(self:compile(padding .. source, name)())
  end
  local holders = {}
  for i, declaration in ipairs(declarations) do
    holders[i] = ("function() return %s end"):format(declaration.name)
  end
  self:compile(padding .. statement.source, name) -- refuses assignments to constants while they are still marked
  local function keep(...)
    for i, holder in ipairs { ... } do
      self:declare(declarations[i], holder)
    end
  end
  return table.pack(self:compile(("%s%s\n;(...)(%s)"):format(padding, source, table.concat(holders, ",")), name)(keep))
end

---Runs an entry, and sets `_` to each result.
---@param entry string
---@param name string what errors call it
---@param line? integer the number of its first line, 1 unless given
---@return any ... the values to show: those of the last statement, unless it ends in `;`
function Session:run(entry, name, line)
  local statements, problem = syntax.statements(entry, "=" .. name, line)
  local results, step
  for _, statement in ipairs(statements or error(problem, 0)) do
    results, step = self:execute(statement, "=" .. name), statement --[[@as repl.Step]]
    self.steps[#self.steps + 1] = step
    if results.n > 0 then
      self.locals._, self.globals._ = nil, results[1]
      step.has_result = true
    end
  end
  step.shown = results.n > 0 and not step.hidden
  return table.unpack(results, 1, step.shown and results.n or 0)
end

---Closes the `<close>` variables, last first, as the end of a script would.
function Session:close()
  if self.closing[1] then
    local _ <close> = table.remove(self.closing, 1)
    self:close()
  end
end

return Session
