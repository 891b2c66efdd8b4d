-- Plots of points on two axes of numbers: lines, scatter plots and maps.
local axis = require "meniscus.plot.axis"
local column = require "meniscus.host.column"
local counted = require "meniscus.text".count
local data = require "meniscus.plot.data"
local fail = require "meniscus.fail"
local frame = require "meniscus.plot.frame"
local layout = require "meniscus.layout"
local style = require "meniscus.plot.style"

local points = {}

local OPTIONS = "x_label y_label x_range y_range x_log y_log"

-- Each marker costs an SVG file some 400 bytes.
local MOST_VECTOR_MARKERS = 2500
local MOST_CLASSES = 10000

local function read(given, keys, options)
  local series = data.series(given, keys)
  for _, one in ipairs(series) do
    one.x = one.x or column.counting(#one.y)
  end
  local xs, total = data.columns(series, "x")
  return series, total, {
    x = axis.numbers(xs, options, "x_", { whole = true }),
    y = axis.numbers(data.columns(series, "y", "low", "high"), options, "y_"),
    x_label = options.x_label,
    y_label = options.y_label,
  }
end

local function band_paint(index)
  return { fill = style.colour(index), alpha = 0.18 }
end

function points.lines(given, options)
  options = data.options(options, OPTIONS)
  local series, total, parts = read(given, { "y", "x", "low", "high", "name", "dashed" }, options)
  parts.entries = data.entries(series, function(canvas, x, y, i)
    if series[i].low then
      canvas:rectangle(x - 13, y - 5, x + 13, y + 5, band_paint(i))
    end
    canvas:segment(x - 13, y, x + 13, y, style.line(i, series[i].dashed))
  end)
  local summary = ("%s through %s"):format(counted(#series, "line"), counted(total, "point"))
  return frame.figure(summary, parts, options, function(canvas)
    local x, y = parts.x, parts.y
    for i, one in ipairs(series) do
      if one.low then
        canvas:band(x:place(one.x), y:place(one.low), y:place(one.high), band_paint(i))
      end
    end
    for i, one in ipairs(series) do
      canvas:line(x:place(one.x), y:place(one.y), style.line(i, one.dashed))
    end
  end)
end

-- Markers shrink and fade as they multiply, so that density shows.
local function marker_for(index, total)
  local radius = math.min(math.max(11 / total ^ 0.22, 0.7), 3.6)
  return style.marker(index, radius, math.min(math.max(4 / total ^ 0.27, 0.08), 0.85))
end

local function outlined(marker)
  marker.stroke, marker.width = 0x000000, 1.1
  return marker
end

local function draw_sample(canvas, x, y, marker)
  canvas:marks(data.column({ x }, "x"), data.column({ y }, "y"), { marker })
end

-- One table for each class, with its name.
local function read_classes(classes, names)
  local low, high, whole = classes:extent()
  names = data.names(names, "names")
  if low < 1 or not whole then
    fail("classes must be whole numbers from 1")
  elseif high > (names and #names or MOST_CLASSES) then
    fail("there is a class %.0f, but %s", high,
      names and "only " .. counted(#names, "name") or ("at most %d can be drawn"):format(MOST_CLASSES))
  end
  local list = {}
  for i = 1, names and #names or math.max(high, 0) do
    list[i] = { name = names and names[i] or ("class %d"):format(i) }
  end
  return list
end

function points.scatter(given, options)
  options = data.options(options, OPTIONS)
  local series, total, parts = read(given, { "y", "x", "name", "classes", "names" }, options)
  local groups = series[1].classes and read_classes(series[1].classes, series[1].names) or series
  if #series > 1 and #data.columns(series, "classes") > 0 then
    fail("only a lone series can have classes")
  end
  parts.entries = data.entries(groups, function(canvas, x, y, i)
    draw_sample(canvas, x, y, style.marker(i, 3.8))
  end)
  local markers = {}
  for i = 1, #groups do
    markers[i] = marker_for(i, total)
  end
  return frame.figure("scatter of " .. counted(total, "point"), parts, options, function(canvas)
    for i, one in ipairs(series) do
      local x, y, dense = parts.x:place(one.x), parts.y:place(one.y), #one.x > MOST_VECTOR_MARKERS / #series
      canvas:marks(x, y, one.classes and markers or { markers[i] }, one.classes, dense)
    end
  end)
end

local function read_marked(given, count)
  local marked = data.column(given or {}, "marked")
  local low, high, whole = marked:extent()
  if low < 1 or high > count or not whole then
    fail("marked must hold positions from 1 to %d", count)
  end
  return marked
end

function points.map(features, options)
  options = data.options(options, "classes names marked seed")
  local count, width = data.matrix_shape(features, "points")
  local classes = options.classes and data.column(options.classes, "classes")
  if classes and #classes ~= count then
    fail("classes has %s, but there are %d points", counted(#classes, "value"), count)
  end
  local groups = classes and read_classes(classes, options.names) or { {} }
  local marked = read_marked(options.marked, count)
  local plane = (width == 2 or count == 0) and features or layout.embed(features, { seed = options.seed })
  local cells = data.cells(plane)
  local xs, ys = cells:stepped(1, #cells, 2), cells:stepped(2, #cells, 2)
  local parts = { x = axis.numbers({ xs }, {}, ""), y = axis.numbers({ ys }, {}, ""), width = 480, height = 480 }
  parts.x.bare, parts.y.bare = true, true

  local markers, bold = {}, {}
  for i = 1, #groups do
    markers[i] = marker_for(i, count)
    markers[i].alpha = markers[i].alpha * (#marked > 0 and 0.7 or 1)
    bold[i] = outlined(style.marker(i, math.min(math.max(11 / (#marked + 1) ^ 0.17, 1.5), 5)))
  end
  parts.entries = data.entries(groups, function(canvas, x, y, i)
    draw_sample(canvas, x, y, style.marker(i, 3.8))
  end)
  if #marked > 0 then
    table.insert(parts.entries, { name = "labelled", draw = function(canvas, x, y)
      draw_sample(canvas, x, y, outlined { fill = style.WHITE, radius = 4.5 })
    end })
  end
  return frame.figure("map of " .. counted(count, "point"), parts, options, function(canvas)
    local x, y = parts.x:place(xs), parts.y:place(ys)
    canvas:marks(x, y, markers, classes, count > MOST_VECTOR_MARKERS)
    local marked_classes = classes and classes:select(marked)
    canvas:marks(x:select(marked), y:select(marked), bold, marked_classes, #marked > MOST_VECTOR_MARKERS)
  end)
end

return points
