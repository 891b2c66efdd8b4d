-- The REPL's loop. Completion and help load when they are first used, so that the prompt appears at once.
local Session = require "repl.session"
local commands = require "repl.commands"
local display = require "repl.display"
local process = require "meniscus.host.process"
local style = require "meniscus.help.style"
local syntax = require "repl.syntax"
local trace = require "meniscus.trace"

local SLOW_SECONDS = 1
local INTERRUPTED_STATUS = 130

---@param session repl.Session
---@param entry string
---@param name string
---@param line? integer
local function evaluate(session, entry, name, line)
  if syntax.is_command(entry) then
    commands.run(session, entry)
  elseif entry:match("^%s*(%a+)%s*$") == "help" and session:value "help" == commands.help then
    commands.help()
  else
    display.show(session:run(entry, name, line))
  end
end

---Runs something, and reports if it fails.
---@param paint fun(text: string): string
---@param body function
---@param ... any
---@return "done"|"failed"|"interrupted"
local function attempt(paint, body, ...)
  local outcome, problem = process.protect(trace.locate, body, ...)
  io.stdout:flush()
  if outcome ~= "done" then
    io.stderr:write(paint(problem or "interrupted"), "\n")
  end
  return outcome
end

---@param session repl.Session
---@param entry string
---@return boolean
local function asks_to_leave(session, entry)
  local word = entry:match("^%s*(%a+)%s*$") or entry:match("^%s*(%a+)%(%)%s*$")
  return (word == "exit" or word == "quit") and session:value(word) == nil
end

---@param session repl.Session
---@return integer status
local function converse(session)
  local folders, keys = require "meniscus.folders", require "repl.keys"
  local has_folder, folder = pcall(function()
    return folders.make(folders.data())
  end)
  local history = require "repl.history".open(has_folder and folder .. "/history" or "/dev/null")
  local count = 0
  keys.bind()
  print(style.faint(("Meniscus %s. The library is mn. Type ? for help, Ctrl-D to leave."):format(process.version())))
  process.persist(function()
    for entry in function() return keys.read(history, session) end do
      if asks_to_leave(session, entry) then
        return
      end
      count = count + (entry:find("%S") and 1 or 0)
      local started = process.clock()
      attempt(style.problem, evaluate, session, entry, ("entry[%d]"):format(count))
      local seconds = process.clock() - started
      if seconds >= SLOW_SECONDS then
        print(style.faint(seconds < 60 and ("(%.1f s)"):format(seconds)
          or ("(%d min %d s)"):format(seconds // 60, seconds % 60 // 1)))
      end
    end
    print()
  end)
  return 0
end

---Evaluates input that is not a terminal, going on after an entry that fails.
---@param session repl.Session
---@return integer status
local function follow(session)
  local status, number = 0, 0
  for entry in io.stdin:lines() do
    local first = number + 1
    number = first
    while syntax.is_unfinished(entry) do
      local line = io.stdin:read()
      if not line then
        break
      end
      entry, number = entry .. "\n" .. line, number + 1
    end
    if asks_to_leave(session, entry) then
      break
    end
    local outcome = attempt(tostring, evaluate, session, entry, "stdin", first)
    if outcome == "interrupted" then
      return INTERRUPTED_STATUS
    end
    status = outcome == "failed" and 1 or status
  end
  return status
end

---The user's globals are the real ones, which files that they load share. But `type = "crack"` or `table = {}` only
---hides Lua's own from their entries, so that the REPL and the library go on working.
---@return table
local function guarded_globals()
  local is_standard = {}
  for name in pairs(_G) do
    is_standard[name] = true
  end
  return setmetatable({}, {
    __index = _G,
    __newindex = function(own, name, value)
      rawset(is_standard[name] and own or _G, name, value)
    end,
  })
end

---@return integer status
return function()
  _G.mn, _G.help = require "meniscus", commands.help
  local session = Session.new(guarded_globals())
  local status = (process.is_terminal(io.stdin) and process.is_terminal(io.stdout) and converse or follow)(session)
  return attempt(tostring, session.close, session) == "done" and status or 1
end
