---The command line. Each command is a file in commands/, and a few lines over the library.
local notify = require "meniscus.notify"
local process = require "meniscus.host.process"
local trace = require "meniscus.trace"

---@class mn.Command
---@field summary string
---@field details? string
---@field example string
---@field arguments fun(parser: any) declares them on an argparse parser
---@field check? fun(arguments: table): string? says what is wrong with them, beyond what the parser sees
---@field run fun(arguments: table): integer? returns the exit status, if not 0

local DONE, FAILED, WRONG_USAGE, INTERRUPTED = 0, 1, 2, 130

---@param words string[]
---@return integer status
local function dispatch(words)
  _G.mn = require "meniscus"
  local name, rest = words[1], table.move(words, 2, #words, 1, {})
  if not name then
    return require "repl"()
  elseif name == "run" and rest[1] and not rest[1]:find("^%-.") then
    -- The script's arguments are its own, and must not be parsed.
    return require "meniscus.cli.commands.run".run { script = table.remove(rest, 1), args = rest } or DONE
  elseif name == "--version" then
    print("meniscus " .. process.version())
    return DONE
  elseif name == "--complete" then
    for _, candidate in ipairs(require "meniscus.cli.complete"(rest)) do
      print(candidate)
    end
    return DONE
  end

  local usage = require "meniscus.cli.usage"
  name = (name == "--help" or name == "-h") and "help" or name
  local arguments, problem = usage.parse(name, rest)
  if not arguments then
    notify("%s", problem)
    return WRONG_USAGE
  elseif arguments.shard then
    require "meniscus.shards.run"(usage.command(name), words, arguments)
    return DONE
  end
  return usage.command(name).run(arguments) or DONE
end

---@param words string[] the arguments, without the program's name
---@return integer status
return function(words)
  local outcome, result = process.protect(trace.locate, dispatch, words)
  if outcome == "done" then
    return result
  end
  notify("%s", outcome == "failed" and result or "interrupted; what was done is kept")
  return outcome == "failed" and FAILED or INTERRUPTED
end
