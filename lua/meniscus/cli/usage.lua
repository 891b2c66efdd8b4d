---The commands' names, arguments and help.
local argparse = require "argparse"
local spelling = require "meniscus.spelling"
local text = require "meniscus.text"

local usage = {}

local GROUPS = {
  { title = "Prepare images", "view", "cut" },
  { title = "Teach a project", "label", "next", "teach", "describe", "tune", "status", "repair" },
  { title = "Use it", "audit", "predict", "export", "map", "embed", "merge" },
  { title = "Experiment", "simulate", "study", "ontology", "run", "new", "check" },
  { title = "Get going", "demo", "doctor", "help" },
}

---@type string[]
usage.NAMES = {}
local known = {}
for _, group in ipairs(GROUPS) do
  for _, name in ipairs(group) do
    usage.NAMES[#usage.NAMES + 1], known[name] = name, true
  end
end

---@param name string
---@return boolean
function usage.is_command(name)
  return known[name] or false
end

---@param name string
---@return mn.Command
function usage.command(name)
  return (require("meniscus.cli.commands." .. name))
end

---@param name string
---@return any parser
function usage.parser(name)
  local command = usage.command(name)
  local description = command.summary .. "." .. (command.details and "\n\n" .. command.details or "")
  local parser = argparse("meniscus " .. name, description, "Example:\n   " .. command.example:gsub("\n", "\n   "))
  parser:help_max_width(100):usage_max_width(100):help_description_margin(26)
  command.arguments(parser)
  return parser
end

---@param name string
---@param words string[]
---@return table? arguments
---@return string? problem
function usage.parse(name, words)
  if not known[name] then
    return nil, ('there is no command "%s"%s'):format(name, spelling.hint(name, usage.NAMES))
  end
  local parser = usage.parser(name)
  local parsed, result = parser:pparse(words)
  local check = usage.command(name).check
  local problem = not parsed and result
    or result.shard_folder and not result.shard and "--shard-folder needs --shard I/N"
    or check and check(result)
  if not problem then
    return result
  end
  return nil, ("%s\n%s\nFor an example: meniscus %s --help"):format(problem, parser:get_usage(), name)
end

---@return string
function usage.overview()
  local rows = {}
  for _, group in ipairs(GROUPS) do
    for index, name in ipairs(group) do
      rows[#rows + 1] = { index == 1 and group.title or "", name, usage.command(name).summary }
    end
  end
  return table.concat({
    "Meniscus turns a folder of images into a classifier, for a few dozen labels.",
    "Usage: meniscus COMMAND ...     or just meniscus, for a Lua prompt",
    text.columns(rows, "l"),
    "Start with: meniscus demo. Every command takes --help.",
  }, "\n\n")
end

return usage
