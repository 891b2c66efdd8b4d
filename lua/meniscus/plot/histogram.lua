-- Histograms.
local axis = require "meniscus.plot.axis"
local counted = require "meniscus.text".count
local data = require "meniscus.plot.data"
local fail = require "meniscus.fail"
local frame = require "meniscus.plot.frame"
local option = require "meniscus.options"
local style = require "meniscus.plot.style"
local ticks = require "meniscus.plot.ticks"

local MOST_BINS, MOST_CHOSEN_BINS = 2000, 100

-- Freedman and Diaconis's width, or Sturges's if that is finer.
local function bin_width(samples, span)
  local width = span / 4
  for _, sorted in ipairs(samples) do
    if #sorted > 0 then
      local spread = data.quantile(sorted, 0.75) - data.quantile(sorted, 0.25)
      width = math.min(width, span / (math.log(#sorted, 2) + 1))
      width = spread > 0 and math.min(width, 2 * spread / (#sorted) ^ (1 / 3)) or width
    end
  end
  return math.max(width, span / MOST_CHOSEN_BINS)
end

-- Edges fall on round numbers, or midway between whole ones, so that every bin can hold equally many values.
local function bin_edges(samples, range, bins)
  local low, high = range.low, range.high
  local width = (high - low) / (bins or 1)
  if not bins then
    width = ticks.step(math.max(bin_width(samples, high - low) * 0.7, range.whole and 1 or 0))
    low = math.floor(low / width + 1e-6) * width - (range.whole and 0.5 or 0)
    bins = math.ceil((high - low) / width - 1e-6)
  end
  local edges = {}
  for i = 0, bins do
    edges[i + 1] = low + i * width
  end
  return edges
end

-- The outline of the bars. A value on an edge counts to its right even if, as 0.3 does, it falls short by rounding.
local function outline(sorted, edges, log)
  local xs, ys, slack = {}, {}, (edges[2] - edges[1]) * 1e-5
  for i = 1, #edges - 1 do
    local last = i == #edges - 1
    local held = data.rank(sorted, edges[i + 1] + (last and slack or -slack)) - data.rank(sorted, edges[i] - slack)
    for side = 0, 1 do
      local edge = log and 10 ^ edges[i + side] or edges[i + side]
      xs[#xs + 1], ys[#ys + 1] = math.min(math.max(edge, -1e300), 1e300), held
    end
  end
  return { x = data.column(xs, "x"), y = data.column(ys, "y") }
end

local function draw_bars(canvas, parts, steps, index, alone)
  local xs, ys, base = { parts.x:at(steps.x:at(1)) }, { parts.y:at(0) }, parts.y:at(0)
  for i = 1, #steps.x do
    xs[i + 1], ys[i + 1] = parts.x:at(steps.x:at(i)), parts.y:at(steps.y:at(i))
    if alone and i % 2 == 0 then
      local gap = xs[i + 1] - xs[i] > 4 and 0.5 or 0
      style.block(canvas, index, { xs[i] + gap, base, xs[i + 1] - gap, ys[i] })
    end
  end
  if not alone then
    xs[#xs + 1], ys[#ys + 1] = xs[#xs], base
    local x, y = data.column(xs, "x"), data.column(ys, "y")
    canvas:band(x, y:placed(0, 0, base), y, { fill = style.colour(index), alpha = 0.25 })
    canvas:line(x, y, style.line(index))
  end
end

return function(given, options)
  options = data.options(options, "x_label y_label x_range y_range x_log y_log bins")
  local series, log = data.series(given, { "x", "name" }), options.x_log
  if options.bins and option.count("bins", options.bins) > MOST_BINS then
    fail("a histogram has at most %d bins, not %d", MOST_BINS, options.bins)
  end
  local columns, total = data.columns(series, "x")
  local range = axis.numbers(columns, options, "x_", { tight = true, whole = not log })
  local samples, outlines = {}, {}
  for i, values in ipairs(columns) do
    samples[i] = values:placed(0, 1, 0, log):sorted()
  end
  local span = log and { low = math.log(range.low, 10), high = math.log(range.high, 10) } or range
  local edges = bin_edges(samples, span, options.bins)
  for i, sorted in ipairs(range.empty and {} or samples) do
    outlines[i] = outline(sorted, edges, log)
  end
  local parts = {
    x = axis.numbers(data.columns(outlines, "x"), options, "x_"),
    y = axis.numbers(data.columns(outlines, "y"), options, "y_", { zero = true, whole = true }),
    x_label = options.x_label,
    y_label = options.y_label or "Count",
    entries = data.entries(series, function(canvas, x, y, i)
      local paint = style.line(i)
      paint.fill, paint.alpha = paint.stroke, #series == 1 and 1 or 0.25
      canvas:rectangle(x - 9, y - 5, x + 9, y + 5, paint)
    end),
  }
  parts.x.whole = range.whole
  local summary = ("histogram of %s in %s"):format(counted(total, "value"), counted(#edges - 1, "bin"))
  return frame.figure(summary, parts, options, function(canvas)
    for i, steps in ipairs(outlines) do
      draw_bars(canvas, parts, steps, i, #series == 1)
    end
  end)
end
