---Means with intervals, and what they say about a claim.
local statistics = require "meniscus.statistics"
local tensor = require "meniscus.tensor"

local evidence = {}

---"Not shown" means that the interval reaches both sides of 0.
---@alias mn.Verdict "held"|"did not hold"|"not shown"|"not tested"

---One field of each of some results.
---@param results table[]
---@param field string|fun(result: table): number
---@return mn.Tensor
function evidence.values(results, field)
  local values = {}
  for index, result in ipairs(results) do
    values[index] = type(field) == "function" and field(result) or result[field]
  end
  return tensor(values)
end

---For a paired interval, give it the differences.
---@param values mn.Tensor one for each replication
---@return mn.Estimate
function evidence.estimate(values)
  local mean, margin = statistics.interval(values:reshape(-1, 1))
  return { mean = mean[1], margin = margin[1] }
end

---As in "0.812 ± 0.014".
---@param values mn.Tensor
---@param format? string for the mean; "%.3f" by default
---@return string
function evidence.describe(values, format)
  local estimate = evidence.estimate(values)
  format = format or "%.3f"
  local margin = #values > 1 and ("\u{A0}±\u{A0}" .. format:gsub("+", "")):format(estimate.margin) or ""
  return (format:format(estimate.mean):gsub("^%-", "−")) .. margin
end

---A line for `mn.plot.lines`: the mean of some runs, inside its 95% interval.
---@param name string
---@param x mn.plot.Numbers
---@param runs mn.Tensor a row for each replication, and a column for each x
---@return mn.plot.Line
function evidence.band(name, x, runs)
  local mean, margin = statistics.interval(runs)
  return { name = name, x = x, y = mean, low = mean - margin, high = mean + margin }
end

---Judges the claim that each of some paired differences is above 0, by the one that speaks for it least.
---@param differences { name: string, values: mn.Tensor }[]
---@return mn.Verdict
---@return string grounds
function evidence.judge(differences)
  local VERDICTS, weakest, rank, lowest = { "did not hold", "not shown", "held" }, nil, math.huge, math.huge
  for _, difference in ipairs(differences) do
    local estimate = evidence.estimate(difference.values)
    local own = estimate.mean - estimate.margin > 0 and 3 or estimate.mean + estimate.margin < 0 and 1 or 2
    if own < rank or own == rank and estimate.mean < lowest then
      weakest, rank, lowest = difference, own, estimate.mean
    end
  end
  if not weakest then
    return "not tested", "What it compares was not run."
  end
  return VERDICTS[rank], ("%s: %s"):format(weakest.name, evidence.describe(weakest.values, "%+.3f"))
end

return evidence
