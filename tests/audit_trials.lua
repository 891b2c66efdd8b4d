-- Simulated audits of a process whose true figures are known, for the coverage spec and benchmark.
local measure = require "meniscus.audit.measure"
local mn = require "meniscus"
local sample = require "meniscus.audit.sample"

local trials = {}

-- A process is { classes = count, groups = { { { truth, predicted }, ... }, ... } }.
-- Returns its true accuracy, recall and precision, and its rarest class.
function trials.truth(process)
  local truth, predicted = {}, {}
  for _, group in ipairs(process.groups) do
    for _, image in ipairs(group) do
      truth[#truth + 1], predicted[#truth + 1] = image[1], image[2]
    end
  end
  local scores = mn.statistics.scores(truth, predicted, process.classes)
  local right, sizes = scores.confusion:diagonal(), scores.confusion:sum(2)
  local rarest = sizes:gt(0):where(sizes, math.huge):argmin()
  local precision = right / scores.confusion:sum(1)
  return { accuracy = scores.accuracy, recall = right / sizes, precision = precision, rare = rarest }
end

-- Audits one day: so many of the process's groups, drawn with replacement.
local function audit_day(process, groups, count, random)
  local day, group_of, predicted = {}, {}, {}
  for group = 1, groups do
    for _, image in ipairs(random:pick(process.groups)) do
      day[#day + 1], group_of[#day + 1], predicted[#day + 1] = image, group, image[2]
    end
  end
  predicted = mn.indices(predicted)
  local sizes, images = predicted:counts(process.classes):totable(), {}
  for index, place in ipairs(sample(predicted, mn.tensor.zeros(process.classes):totable(), count, random)) do
    local truth, class = table.unpack(day[place])
    images[index] = { stratum = class, population = sizes[class], predicted = class, group = group_of[place] }
    images[index].kind, images[index].class = "audit", truth
  end
  return measure(images)
end

-- The share of intervals that hold the truth, and their mean width, for each measure.
function trials.coverage(process, groups, count, repeats, random)
  local truth, found = trials.truth(process), {}
  local function check(name, estimate, value)
    local sums = found[name] or { intervals = 0, covered = 0, width = 0 }
    if estimate then
      local covered = estimate.low <= value + 1e-6 and value - 1e-6 <= estimate.high
      sums.intervals, sums.covered = sums.intervals + 1, sums.covered + (covered and 1 or 0)
      found[name], sums.width = sums, sums.width + estimate.high - estimate.low
    end
  end
  for _ = 1, repeats do
    local figures = audit_day(process, groups, count, random)
    check("accuracy", figures.accuracy, truth.accuracy)
    for _, class in ipairs(figures.classes) do
      check("recall", class.recall, truth.recall[class.name])
      check("rare", class.name == truth.rare and class.recall, truth.recall[class.name])
      check("precision", class.precision, truth.precision[class.name])
    end
  end
  for _, sums in pairs(found) do
    sums.covered, sums.width = sums.covered / sums.intervals, sums.width / sums.intervals
  end
  return found
end

return trials
