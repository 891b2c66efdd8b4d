local fail = require "meniscus.fail"
local lists = require "meniscus.lists"
local syntax = require "repl.syntax"

---Turns a session into a script for `meniscus run`.
local script = {}

---@param source string
---@param name string
---@return boolean
local function mentions(source, name)
  for _, token in ipairs((syntax.tokens(source))) do
    if token.text == name then
      return true
    end
  end
  return false
end

---@param step repl.Step
---@param show string the script's name for the function that displays
---@param sets_result boolean whether the script needs `_`
---@return string
local function line_of(step, show, sets_result)
  local assignment = sets_result and step.has_result and "_ = " or ""
  if not step.expression then
    local source = step.source:gsub("^%s*\n", ""):gsub("%s+$", "")
    return load(source .. "\ndo end") and source or ("do %s\nend"):format(source)
  elseif step.shown then
    return ("%s%s(%s)"):format(assignment, show, step.expression)
  elseif load(step.expression) or assignment ~= "" then
    return assignment .. step.expression
  end
  return ("do local _ = %s end"):format(step.expression)
end

---The statements that succeeded, with those that showed a result showing it again.
---@param steps repl.Step[]
---@return string
function script.text(steps)
  local all, show = table.concat(lists.field(steps, "source"), "\n"), "show"
  while mentions(all, show) do
    show = show .. "_"
  end
  local lines, sets_result = {}, mentions(all, "_")
  for _, step in ipairs(steps) do
    if not (step.expression or ""):find("^help%f[^%w_]") then
      lines[#lines + 1] = line_of(step, show, sets_result):gsub("^%s*%(", ";(")
    end
  end
  local body = table.concat(lines, "\n") .. "\n"
  return (mentions(body, show) and ('local %s = require "repl.display".show\n\n'):format(show) or "") .. body
end

local written = {}

---Writes the script. A file that this process did not write is never replaced.
---@param steps repl.Step[]
---@param path string
function script.save(steps, path)
  if not written[path] and require "lfs".attributes(path) then
    fail('"%s" exists already: choose another name, or remove it first', path)
  end
  local text = script.text(steps)
  local file = assert(io.open(path, "w"))
  written[path] = true
  assert(file:write(text))
  assert(file:close())
  local _, problem = load(text, "@" .. path)
  if problem then
    fail("saved, but it needs an edit before it runs: %s", problem)
  end
end

return script
