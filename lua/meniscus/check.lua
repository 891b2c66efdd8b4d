local Answers = require "meniscus.learning.answers"
local Learner = require "meniscus.learning.learner"
local Space = require "meniscus.learning.space"
local agent_cases = require "meniscus.mcral.cases"
local indices = require "meniscus.indices"
local new_round = require "meniscus.learning.round"
local operator_cases = require "meniscus.ontology.cases"
local pools = require "meniscus.pool"
local random = require "meniscus.random"
local scripts = require "meniscus.scripts"
local strategies = require "meniscus.learning.strategy"
local text = require "meniscus.text"
local trace = require "meniscus.trace"

---How a script fared on each edge case. It is plain data, and prints as a list.
---@class mn.Findings
---@field kind "strategy"|"reward"|"state"|"operator" what it was taken for
---@field passed boolean whether every case did
---@field cases { name: string, problem: string?, hint: string? }[]
local Findings = {}
Findings.__index = Findings

---@class mn.Case
---@field name string
---@field hint string what is particular about it
---@field images integer
---@field labels integer
---@field classes? integer 3 unless given
---@field skipped? integer
---@field count? integer 5 unless given
---@field spread? number 0 makes the images alike

---@type mn.Case[]
local CASES = {
  { name = "an ordinary round", images = 60, labels = 12, hint = "there are 60 images and 12 labels in 3 classes" },
  {
    name = "no labels",
    images = 60,
    labels = 0,
    hint = "round.labelled and round.classes are empty, and round.margin is 0 throughout",
  },
  {
    name = "one class",
    images = 60,
    labels = 4,
    classes = 1,
    hint = "round.probabilities has one column, and round.margin and round.entropy are 0 throughout",
  },
  { name = "a batch of one", images = 60, labels = 12, count = 1, hint = "one image is still returned as a list" },
  {
    name = "a batch larger than the pool",
    images = 12,
    labels = 6,
    count = 100,
    hint = "count is lowered to the number of open images, and every one of them must be returned",
  },
  {
    name = "answers that are not classes",
    images = 20,
    labels = 6,
    skipped = 9,
    hint = 'images marked "can\'t tell" are not in round.labelled, but round.open is 0 for them',
  },
  {
    name = "images that are all alike",
    images = 20,
    labels = 6,
    spread = 0,
    hint = "every distance is 0, so dividing by one gives NaN",
  },
  { name = "a pool of one image", images = 1, labels = 0, hint = "the image has no neighbours" },
}

---@param case mn.Case
---@return mn.Learner
---@return mn.Answers
local function stage(case)
  local generator, classes, answers = random(1), {}, Answers.new()
  for image = 1, case.images do
    classes[image] = image % (case.classes or 3) + 1
    if image <= case.labels + (case.skipped or 0) then
      answers:add(image, image <= case.labels and "class " .. classes[image] or nil)
    end
  end
  local centres = indices(classes):one_hot(8) * 3
  local features = (centres + generator:normal(case.images, 8)) * (case.spread or 1)
  local pool = pools.open(features)
  return Learner.new(Space.fit(features, pool:blocks()), pool, pool.native:items(indices.range(case.images))), answers
end

---Asks a freshly loaded script twice over, as two calls of `meniscus next` would.
---@param strategy mn.Strategy
---@param case mn.Case
local function try(strategy, case)
  local learner, answers = stage(case)
  local function ask()
    return strategies.ask(strategies.load(strategy), new_round(learner, answers, random(1)), case.count or 5, {}, 1)
  end
  if ask() ~= ask() then
    error("it picked other images when asked again; take any chance from round.random", 0)
  end
end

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
  local cases = ({ strategy = { LIST = CASES, try = try }, operator = operator_cases })[kind] or agent_cases
  for index, case in ipairs(cases.LIST) do
    local passed, problem = xpcall(cases.try, trace.locate, script, case, kind)
    findings.cases[index] = { name = case.name, problem = problem, hint = not passed and case.hint or nil }
    findings.passed = findings.passed and passed
  end
  return findings
end

return check
