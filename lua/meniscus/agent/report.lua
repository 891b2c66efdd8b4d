---The report of `study train-agent`: how the agent fares on new pools, how it got there, and what it looks for.
local evidence = require "meniscus.study.evidence"
local inputs = require "meniscus.agent.inputs"
local lists = require "meniscus.lists"
local plot = require "meniscus.plot"
local tensor = require "meniscus.tensor"

---The candidates that some episodes tried, state after state.
---@alias mn.Lesson { rows: mn.Tensor, advantages: mn.Tensor }

---@alias mn.Generation { scorer: mn.Scorer?, lessons: mn.Lesson[] }
---@alias mn.AgentTrial { source: string, curve: number[], mean_macro_f1: number, macro_f1: number }

---@class mn.AgentOutcome
---@field scorer mn.Scorer
---@field generations mn.Generation[] each with the scorer that practised in it
---@field results table<string, mn.AgentTrial[]> by method
---@field batch integer labels between the points of a curve

local TRIES = require "meniscus.agent.practice".TRIES
local MOST_INPUTS = 12
local WIDTH, HEIGHT = 470, 340

---@param report mn.Report
---@param outcome mn.AgentOutcome
---@param methods string[]
local function add_test(report, outcome, methods)
  local results, curves, leads = outcome.results, {}, {}
  local labels = tensor.range(#results[methods[1]][1].curve) * outcome.batch
  local at_end = ("At %d labels"):format(labels[-1])
  local rows = { { "Strategy", "Mean macro-F1", at_end, "Agent's lead", "Agent is better" } }
  for index, method in ipairs(methods) do
    local runs, verdict, lead = tensor(lists.field(results[method], "curve")), "", ""
    if results.agent and method ~= "agent" then
      local differences = tensor(lists.field(results.agent, "curve")) - runs
      leads[#leads + 1] = evidence.band("over " .. method, labels, differences)
      lead = evidence.describe(differences:mean(2), "%+.3f")
      verdict = evidence.judge { { name = method, values = differences:mean(2) } }
    end
    curves[index] = { name = method, x = labels, y = runs:mean(1) }
    rows[index + 1] = { method, evidence.describe(runs:mean(2)), evidence.describe(runs:slice(2, -1)), lead, verdict }
  end
  report:heading("On new pools"):table(rows, "lrrrv")
  local function panel(series, title)
    return plot.lines(series, { x_label = "Labels", y_label = title, width = WIDTH, height = HEIGHT })
  end
  local figures = { panel(curves, "Macro-F1"), leads[1] and panel(leads, "Agent's lead") }
  local caption = "The mean of %d pools, at %d labels a round, scored on images that training never used. Every "
    .. "strategy gets the same pools, and the leads are paired. Intervals and bands are 95%%."
  report:figures(figures, caption, #results[methods[1]], outcome.batch)
end

---For each lesson, the mean advantage of the candidate that some scores put first among those tried from a state.
---@param lessons mn.Lesson[]
---@param score fun(rows: mn.Tensor): mn.Tensor
---@return mn.Tensor
local function favourites(lessons, score)
  return evidence.values(lessons, function(lesson)
    local chosen = score(lesson.rows):reshape(-1, TRIES):argmax(2):one_hot(TRIES)
    return chosen:dot(lesson.advantages:reshape(-1, TRIES)) / #chosen
  end)
end

---@param report mn.Report
---@param generations mn.Generation[]
local function add_training(report, generations)
  local rows = { { "Generation", "Candidates tried", "Agent's favourite", "Default's favourite", "Difference" } }
  for number, generation in ipairs(generations) do
    local lessons, scorer = generation.lessons, generation.scorer
    local default = favourites(lessons, function(tried)
      return inputs.column(tried, "default's score")
    end)
    local agent = scorer and favourites(lessons, function(tried)
      return scorer:values(tried)
    end)
    rows[number + 1] = {
      number,
      #tensor.concat(lists.field(lessons, "advantages")),
      agent and evidence.describe(agent, "%+.3f") or "untrained",
      evidence.describe(default, "%+.3f"),
      agent and evidence.describe(agent - default, "%+.3f") or "",
    }
  end
  report:heading("Training"):paragraph(
    "From each state, %d candidates were tried. The table gives how much more than their mean the one that "
      .. "each strategy liked best earned, in units of their spread, before the agent had learnt from that generation. "
      .. "A blind choice scores 0.", TRIES)
  report:table(rows, "lr")
end

---@param report mn.Report
---@param scorer mn.Scorer
---@param lessons mn.Lesson[]
local function add_preferences(report, scorer, lessons)
  local rows, effects = tensor.concat(lists.field(lessons, "rows")), {}
  -- What the candidates of a state have in common cannot decide among them.
  local steps = rows:reshape(-1, TRIES, #inputs.NAMES):std(2):mean(1):diagonal() / 2
  for index = 1, #inputs.NAMES do
    effects[index] = (scorer:values(rows + steps[index]) - scorer:values(rows - steps[index])):mean()
  end
  local _, largest = tensor(effects):abs():top(MOST_INPUTS)
  local options = { names = largest:lookup(inputs.NAMES), horizontal = true, y_label = "Change in the agent's value" }
  report:heading("What it looks for"):figures({ plot.bar(tensor(effects):take(largest), options) },
    "The inputs that sway it most: the mean effect of raising one by its usual spread among a state's candidates, with "
      .. "the others held. Inputs that go together share their effect.")
end

---@param study mn.StudyRun
---@param outcome mn.AgentOutcome
---@param methods string[]
local function write_report(study, outcome, methods)
  local report, generations = study:report("An agent that transfers"), outcome.generations
  report:paragraph("The agent in agent.safetensors was trained on %s, with the reward %s and the seed %d.%s",
    study.data or "synthetic features and simulated droplets", study.settings.reward, study.seed,
    study.quick and " This was a quick run, far too short for it to learn much." or "")
  report:paragraph("The test below uses pools of the same kind. To see whether the agent transfers to another set, "
    .. "run: meniscus simulate SET --strategy %s/agent.safetensors,default", study.folder)
  add_test(report, outcome, methods)
  add_training(report, generations)
  add_preferences(report, outcome.scorer, generations[#generations].lessons)
  report:save()
end

return write_report
