local fail = require "meniscus.fail"
local syntax = require "repl.syntax"

---The entries that are not Lua: `?name`, `??words`, `!command` and `:save FILE`.
local commands = {}

local GUIDE = [[
Type Lua. An expression shows its value, and locals last from line to line.

  ?name       help; also help(value)      Tab         complete
  ??words     search the help             Up, Ctrl-R  recall, search history
  _           the last result             Alt-Enter   start a new line
  value;      hide the result             Ctrl-C      clear the line, stop work
  !command    run a shell command         Ctrl-D      leave
  :save FILE  save the session as a script
]]

---@return integer
local function width()
  return require "repl.editor".columns() - 1
end

---Prints help on a value or a name, or else the guide.
---@param ... any
function commands.help(...)
  if select("#", ...) == 0 then
    print(GUIDE)
  elseif ... == nil then
    fail("no help on nil; a name goes in quotes, or after a question mark")
  end
  print(require "meniscus.help".text((...), width()))
end

---@param session repl.Session
---@param subject string
local function explain(session, subject)
  if subject == "" then
    return commands.help()
  end
  local tokens = syntax.tokens(subject)
  local meaning = require "repl.resolve".expression(session, tokens, #tokens)
  local topic = meaning.member or meaning.topic
  if topic and topic.name then
    print(require "meniscus.help.text".page(topic, math.min(width(), 100)))
  else
    commands.help(type(meaning.value) == "function" and meaning.value or subject)
  end
end

---@param session repl.Session
---@param command string
local function shell(session, command)
  io.stdout:flush()
  local succeeded, how, number = os.execute(command)
  if not succeeded then
    fail("the command ended with %s %d", how == "exit" and "status" or "signal", number)
  end
  table.insert(session.steps, { source = ("assert(os.execute(%q))"):format(command), line = 1, hidden = false })
end

---@param session repl.Session
---@param path string
local function save(session, path)
  path = path:match("^[\"'](.*)[\"']$") or path
  if path == "" then
    fail("name a file, as in :save session.lua")
  end
  require "repl.script".save(session.steps, path)
  print("Saved. To run it: meniscus run " .. path)
end

---@param session repl.Session
---@param entry string
function commands.run(session, entry)
  local sign, rest = entry:match("^%s*([!:?]%??)%s*(.-)%s*$")
  if sign == "??" then
    print(require "meniscus.help".search(rest, width()))
  elseif sign == "?" then
    explain(session, rest)
  elseif sign == "!" then
    shell(session, rest)
  elseif sign == ":" and rest:find("^save%f[%s\0]") then
    save(session, rest:match("^save%s*(.*)"))
  else
    fail('no command "%s%s"; ? lists the commands', sign, rest:match("^%S*"))
  end
end

return commands
