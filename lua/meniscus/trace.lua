local embedded = require "meniscus.host.embedded"

---Makes errors point at the user's line, not into the library.
---@class mn.trace
local trace = {}

-- After a stack overflow there are a million frames, and reaching each costs its depth.
local MOST_FRAMES = 200

---A user's own `lua/mine.lua` has the library's prefix, but is not among its files.
---@param path string
---@return boolean
local function in_library(path)
  local prefix = path:find("^lua/") or path:find("^repl/") or path:find("^examples/") or path:find("^argparse")
  return prefix ~= nil and embedded.read(path) ~= nil
end

---@param problem any
---@return string
local function describe(problem)
  if type(problem) == "table" and not (debug.getmetatable(problem) or {}).__tostring then
    local message = rawget(problem, "message")
    return type(message) == "string" and message or "an error was raised with a table"
  end
  local described, text = pcall(tostring, problem)
  return described and problem ~= nil and text or "an error was raised with no message"
end

---Takes the positions off the front of a message. Each rethrow may have added one.
---@param message string
---@return string? position the innermost one that is the user's
---@return string rest
local function split(message)
  local path, line, rest = message:match("^([^\n]-):(%d+): (.*)")
  if not path or path:find(": ") or path:find(" ") and not (path:find("%.lua$") or path:find("^%[string ")) then
    return nil, message
  end
  local position, bare = split(rest)
  return position or not in_library(path) and ("%s:%s: "):format(path, line) or nil, bare
end

---An error's message without any position.
---@param problem any
---@return string
function trace.bare(problem)
  return (select(2, split(describe(problem))))
end

---@param outermost? function the search ends at this one's frame
---@return string?
local function innermost_user_position(outermost)
  for level = 2, MOST_FRAMES do
    local frame = debug.getinfo(level, "Slf")
    if not frame or frame.func == outermost then
      return nil
    elseif frame.currentline > 0 and not in_library(frame.short_src) then
      return ("%s:%d: "):format(frame.short_src, frame.currentline)
    end
  end
end

---A message handler for `xpcall` and `process.protect`: the message, after the user's `file:line:` if there is one.
---With MENISCUS_TRACE set, the whole traceback follows.
---@param problem any
---@return string
function trace.locate(problem)
  local position, message = split(describe(problem))
  if not position and message:find("^attempt to index a %a+ value %(local 'self'%)") then
    message = "call a method with a colon, as in project:next(5)"
  end
  message = (position or innermost_user_position() or "") .. message
  if (os.getenv("MENISCUS_TRACE") or "") ~= "" and not message:find("\nstack traceback:\n") then
    return debug.traceback(message, 2)
  end
  return message
end

---Calls a user's function. If it ends in `return library(...)`, Lua forgets its line, so an error from there is
---given the line on which the function begins.
---@param script function
---@param ... any
---@return any result
function trace.call(script, ...)
  local done, result = xpcall(script, function(problem)
    local start = debug.getinfo(script, "S")
    if split(describe(problem)) or innermost_user_position(trace.call) then
      return trace.locate(problem)
    end
    return trace.locate(("%s:%d: %s"):format(start.short_src, start.linedefined, describe(problem)))
  end, ...)
  if not done then
    error(result, 0)
  end
  return result
end

---Raises an error about what a user's function returned, at the line on which it begins.
---@param script function
---@param format string
---@param ... any
function trace.blame(script, format, ...)
  local start = debug.getinfo(script, "S")
  error(("%s:%d: %s"):format(start.short_src, start.linedefined, format:format(...)), 0)
end

return trace
