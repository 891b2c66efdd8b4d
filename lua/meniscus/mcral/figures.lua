---The sections of a report that repeat the paper's figures 3, 4 and 6.
local evidence = require "meniscus.study.evidence"
local lists = require "meniscus.lists"
local plot = require "meniscus.plot"
local tensor = require "meniscus.tensor"

local describe, values = evidence.describe, evidence.values

local figures = {}

local MOST_CLASSES = 12

---@param results table[]
---@return mn.Tensor
local function f1_of(results)
  return values(results, "weighted_f1")
end

---@param own table[]
---@param baseline? table[]
---@return string
local function gain(own, baseline)
  return baseline and baseline ~= own and describe(f1_of(own) - f1_of(baseline), "%+.3f") or "–"
end

---@param report mn.Report
---@param results table<string, table[]>
---@param methods string[]
function figures.methods(report, results, methods)
  local rows = { { "Method", "Weighted F1", "Deviation", "Macro-F1", "Labels", "Gain on al", "Gain on random" } }
  local boxes, labels, height = {}, {}, 100 + 32 * #methods
  for index, method in ipairs(methods) do
    local own = results[method]
    boxes[index], labels[index] = { name = method, y = f1_of(own) }, values(own, "labels"):mean()
    rows[index + 1] = {
      method,
      describe(f1_of(own)),
      ("%.3f"):format(f1_of(own):std()),
      describe(values(own, "macro_f1")),
      ("%.1f"):format(labels[index]),
      gain(own, results.al),
      gain(own, results.random),
    }
  end
  report:heading("Methods and their labels"):figures({
    plot.box(boxes, { horizontal = true, y_label = "Weighted F1 on the test set", width = 580, height = height }),
    plot.bar(labels, { horizontal = true, names = methods, y_label = "Labels used", width = 420, height = height }),
  }, "Figure 3. Each method's score over the replications, and the labels that it used on average.")
  report:table(rows, "lr")
end

---@param report mn.Report
---@param results table<string, table[]>
---@param set mn.LabelledSet
function figures.classes(report, results, set)
  local sizes, order = set.truth:counts(#set.classes):top(MOST_CLASSES)
  local panels = {}
  for place, class in ipairs(order) do
    local boxes = {}
    for _, method in ipairs { "al", "mcral", "mcral-intrinsic", "supervised" } do
      local scores = results[method] and values(results[method], "f1"):transpose()
      boxes[#boxes + 1] = scores and { name = method, y = scores[class] }
    end
    local title = ("%s (%d)"):format(set.classes[class], sizes[place])
    local settings = { title = title, y_label = "F1", y_range = { 0, 1 }, horizontal = true, width = 500, height = 220 }
    panels[place] = boxes[1] and plot.box(boxes, settings)
  end
  if panels[1] then
    local which = #panels < #set.classes and "the largest classes" or "each class"
    report:heading("Class by class"):figures(panels, "Figure 4. F1 on the test set for %s, with its size.", which)
  end
end

---The trials that change one of the bonus's three values.
---@class mn.mcral.Sweep
---@field symbol string
---@field name string
---@field measure string what the value is set against
---@field points { value: number, trial: string }[]

---@param report mn.Report
---@param results table<string, table[]>
---@param sweeps mn.mcral.Sweep[]
---@param trials string[] for the table
function figures.bonus(report, results, sweeps, trials)
  local panels, measures = {}, tensor.concat(lists.field(results.mcral, "steps")):transpose()
  for which, sweep in ipairs(sweeps) do
    local boxes = {}
    for index, point in ipairs(sweep.points) do
      boxes[index] = { name = ("%g"):format(point.value), y = f1_of(results[point.trial]) }
    end
    local title = ("%s %s"):format(sweep.name, sweep.symbol)
    panels[which] =
      plot.box(boxes, { x_label = title, y_label = "Weighted F1", horizontal = false, width = 333, height = 280 })
    local settings = { x_label = sweep.measure, y_label = "Steps", bins = 20, width = 333, height = 240 }
    panels[#sweeps + which] = plot.histogram(measures[which], settings)
  end
  local rows = { { "Reward added (bonus:m:n:z)", "Weighted F1", "Gain on mcral", "Labels", "Steps that earned it" } }
  for index, trial in ipairs(trials) do
    local own = results[trial]
    local labels, share = values(own, "labels"):mean(), 100 * values(own, "bonus_share"):mean()
    rows[index + 1] =
      { trial, describe(f1_of(own)), gain(own, results.mcral), ("%.1f"):format(labels), ("%.0f%%"):format(share) }
  end
  report:heading("The intrinsic reward"):figures(
    panels,
    "Figure 6. Above, the test score as one of the bonus's values moves away from the paper's. Below, what the steps "
      .. "of mcral without the bonus met on the validation set."
  )
  report:table(rows, "lr")
end

return figures
