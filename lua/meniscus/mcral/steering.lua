---The paper's section 4.4: a phase diagram from MCRAL's labels and predictions, and a walk through its classes.
local droplets = require "meniscus.droplets"
local map = require "meniscus.map"

local steering = {}

local START = { back_pressure = -4.5, dwell_voltage = 59, dwell_time = 32 }
local WALK = { "front", "exit", "hybrid", "middle" }

---@param set mn.LabelledSet
---@param result { images: integer[], classes: integer[] } positions in the set, and what each was taken for
---@param settings string a CSV of each file's process settings
---@return mn.Map
function steering.fit(set, result, settings)
  local classes = {}
  for index, image in ipairs(result.images) do
    classes[set.items[image]] = set.classes[result.classes[index]]
  end
  local project = { pool = set.pool }
  function project.outcomes()
    return classes, {}
  end
  return map.join(project --[[@as mn.Project]], { table = settings })
end

---Asks a map of the simulated droplets for each class in turn, and tries its advice on the simulator.
---@param phases mn.Map
---@return { diagram: mn.Figure, rows: string[][], missed: integer } walk as a figure and a table, and its failures
function steering.walk(phases)
  local here, arrows, missed = START, {}, 0
  local rows = { { "Wanted", "Dwell voltage (V)", "Dwell time (µs)", "Map's probability", "Simulator gave" } }
  for _, class in ipairs(WALK) do
    local advice = phases:advise(here, class, { hold = { "back_pressure" } })
    local best = advice.nearest or { settings = advice.to, probability = advice.probability }
    here = best.settings or here
    arrows[#arrows + 1] = advice.safe and advice or nil
    local outcome = droplets.outcome(here)
    missed = missed + (outcome == class and 0 or 1)
    local chance = ("%.2f%s"):format(best.probability or 0, advice.safe and "" or " (not safe)")
    rows[#rows + 1] = { class, ("%.1f"):format(here.dwell_voltage), ("%.1f"):format(here.dwell_time), chance, outcome }
  end
  local slices = { back_pressure = START.back_pressure }
  local diagram = phases:plot { x = "dwell_voltage", y = "dwell_time", slices = slices, advice = arrows }
  return { diagram = diagram, rows = rows, missed = missed }
end

return steering
