local agent_cases = require "meniscus.check.agent"
local operator_cases = require "meniscus.check.operator"
local scripts = require "meniscus.scripts"
local strategies = require "meniscus.learning.strategy"
local strategy_cases = require "meniscus.check.strategy"
local text = require "meniscus.text"
local trace = require "meniscus.trace"

---How a script fared on each edge case. It is plain data, and prints as a list.
---@class mn.Findings
---@field kind "strategy"|"reward"|"state"|"operator" what it was taken for
---@field passed boolean whether every case did
---@field cases { name: string, problem: string?, hint: string? }[]
local Findings = {}
Findings.__index = Findings

---@return string
function Findings:__tostring()
  local lines, told, failures = {}, {}, 0
  for _, case in ipairs(self.cases) do
    lines[#lines + 1] = (case.problem and "FAILED  " or "ok      ") .. case.name
    if case.problem then
      failures = failures + 1
      local explanation = ("        %s\n        Here %s."):format(case.problem, case.hint)
      lines[#lines + 1], told[case.problem] = not told[case.problem] and explanation or nil, true
    end
  end
  local verdict = self.passed and "All %s for %s passed." or failures .. " of %s for %s failed."
  local kind = (self.kind == "operator" and "an " or "a ") .. self.kind
  return table.concat(lines, "\n") .. "\n\n" .. verdict:format(text.count(#self.cases, "case"), kind)
end

local CASES = { strategy = strategy_cases, reward = agent_cases, state = agent_cases, operator = operator_cases }
local KINDS = { round = "strategy", step = "reward", observation = "state", genome = "operator" }

---Goes by the name of the function's first parameter, or else by their number: a strategy cannot do with one.
---@param script any
---@return "strategy"|"reward"|"state"|"operator"
local function kind_of(script)
  local is_script = type(script) == "string" and not strategies.names_agent(script)
  local value = is_script and scripts.load("strategies", "strategy", script) or script
  if type(value) == "table" and (value.genome or value.embedding) then
    return "operator"
  elseif type(value) ~= "function" then
    strategies.load(script)
    return "strategy"
  end
  local shape = debug.getinfo(value, "u")
  return KINDS[debug.getlocal(value, 1)] or (shape.nparams > 1 or shape.isvararg) and "strategy" or "reward"
end

---Tries a strategy, a reward, a state or an operator on edge cases, and explains what fails. It tells them apart by
---their parameters: `(round, count)`, `(step)`, `(observation)` and `(genome, random)`.
---```lua
---print(mn.check(function(round, count)
---  return round:best(round.entropy / round.entropy:max(), count)
---end))
---```
---@param script mn.Strategy|mn.Reward|mn.State|mn.Operator
---@return mn.Findings
local function check(script)
  local kind = kind_of(script)
  local findings = setmetatable({ kind = kind, passed = true, cases = {} }, Findings)
  local cases = CASES[kind]
  for index, case in ipairs(cases.LIST) do
    local passed, problem = xpcall(cases.try, trace.locate, script, case, kind)
    findings.cases[index] = { name = case.name, problem = problem, hint = not passed and case.hint or nil }
    findings.passed = findings.passed and passed
  end
  return findings
end

return check
