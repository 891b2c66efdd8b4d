local statistics = require "meniscus.statistics"
local tensor = require "meniscus.tensor"
local text = require "meniscus.text"

---A mean over replications, and half the width of its 95% interval.
---@class mn.Estimate
---@field mean number
---@field margin number NaN for a single replication

---One strategy's macro-F1 at each number of labels.
---@class mn.Curve
---@field name string
---@field mean number[]
---@field low number[] the 95% interval's lower end
---@field high number[] its upper end
---@field runs number[][] each replication's curve
---@field gain mn.Estimate the curve's mean height over random's, paired by replication

---The outcome of a simulation. It is plain data, and prints as a table.
---@class mn.Comparison
---@field set string
---@field classes string[]
---@field groups? integer how many there are, if the splits kept them whole
---@field replications integer
---@field labels integer[] the labels used at each point of the curves
---@field curves mn.Curve[] in the order asked for, with random's last
local Comparison = {}
Comparison.__index = Comparison

local MOST_ROWS = 12

---@param set mn.LabelledSet
---@param names string[] ending with the baseline
---@param replications { labels: integer[], curves: number[][] }[]
---@return mn.Comparison
local function new_comparison(set, names, replications)
  local function runs_of(index)
    local runs = {}
    for position, replication in ipairs(replications) do
      runs[position] = replication.curves[index]
    end
    return runs
  end
  local curves, baseline = {}, tensor(runs_of(#names))
  for index, name in ipairs(names) do
    local runs = runs_of(index)
    local mean, margin = statistics.interval(runs)
    local gain, gain_margin = statistics.interval((tensor(runs) - baseline):mean(2, true))
    curves[index] = {
      name = name,
      mean = mean:totable(),
      low = (mean - margin):maximum(0):totable(),
      high = (mean + margin):minimum(1):totable(),
      runs = runs,
      gain = { mean = gain[1], margin = gain_margin[1] },
    }
  end
  return setmetatable({
    set = set.pool.path,
    classes = set.classes,
    groups = set.groups and #set.group_sizes,
    replications = #replications,
    labels = replications[1].labels,
    curves = curves,
  }, Comparison)
end

---@param format string for the mean
---@param mean number
---@param margin number
---@return string
local function estimate(format, mean, margin)
  return format:format(mean) .. (margin == margin and (" ±%.3f"):format(margin) or "")
end

---@return string
function Comparison:__tostring()
  local rows, gains = { { "labels" } }, { "vs random" }
  for index, curve in ipairs(self.curves) do
    rows[1][index + 1] = curve.name
    gains[index + 1] = index < #self.curves and estimate("%+.3f", curve.gain.mean, curve.gain.margin) or ""
  end
  local stride = math.ceil(#self.labels / MOST_ROWS)
  for point, labels in ipairs(self.labels) do
    if point % stride == 0 or point == #self.labels then
      local row = { tostring(labels) }
      for index, curve in ipairs(self.curves) do
        local mean = curve.mean[point]
        row[index + 1] = estimate("%.3f", mean, math.max(curve.high[point] - mean, mean - curve.low[point]))
      end
      rows[#rows + 1] = row
    end
  end
  rows[#rows + 1] = #self.curves > 1 and gains or nil
  local over = self.replications > 1 and ("mean of %d splits, with its 95%% interval"):format(self.replications)
  local title = ("Macro-F1 on held-out %s of %s"):format(self.groups and "groups" or "images", self.set)
  local classes = table.concat(self.classes, ", ")
  return ("%s (%s)\nClasses: %s\n\n%s"):format(title, over or "one split", classes, text.columns(rows, "r"))
end

---Macro-F1 against labels, with the intervals as bands.
---@return mn.Figure
function Comparison:plot()
  local series = {}
  for index, curve in ipairs(self.curves) do
    series[index] = { name = curve.name, x = self.labels, y = curve.mean, low = curve.low, high = curve.high }
  end
  series[#series].dashed = true
  local name = self.set:match("([^/]+)/*$") or self.set
  return require "meniscus.plot".lines(series, {
    title = ("%s, %s"):format(name, text.count(self.replications, "split")),
    x_label = "Labels",
    y_label = "Macro-F1 on held-out " .. (self.groups and "groups" or "images"),
  })
end

---Prints the table and draws the plot in the terminal.
function Comparison:show()
  print(self)
  self:plot():show()
end

return new_comparison
