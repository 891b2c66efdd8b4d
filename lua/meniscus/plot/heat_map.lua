-- Heat maps.
local axis = require "meniscus.plot.axis"
local counted = require "meniscus.text".count
local data = require "meniscus.plot.data"
local frame = require "meniscus.plot.frame"
local style = require "meniscus.plot.style"
local text = require "meniscus.plot.text"
local ticks = require "meniscus.plot.ticks"

-- Up to here each cell is a shape of its own, and may show its value.
local MOST_VECTOR_CELLS = 1600
local SMALLEST_FONT = 6

-- Whole numbers in full; the rest with enough digits to tell some fifty steps of the scale apart.
local function cell_labels(cells, log)
  local low, high, whole = cells:extent()
  local largest, labels = math.max(-low, high), {}
  for i = 1, #cells do
    local value = cells:at(i)
    local size = log and math.abs(value) or largest
    local span = (log or low == high) and size or high - low
    local precision = whole and size < 1e7 and 1 or math.max(span / 30, 1e-300)
    labels[i] = value == value and ticks.label(value, size == 0 and 1 or precision, size) or ""
  end
  return labels
end

local function draw_cells(canvas, parts, shades, columns, labels)
  local x, y = parts.x, parts.y
  local width, height = x:at(1.5) - x:at(0.5), y:at(1.5) - y:at(0.5)
  local size = math.min(style.SMALL.size * math.min((width - 5) / text.width(labels, style.SMALL), 1), height - 3)
  for i = 1, #shades do
    local shade, left, top = shades:at(i), x:at((i - 1) % columns + 0.5), y:at((i - 1) // columns + 0.5)
    if shade == shade then
      local edge = math.min(width, height) / 60
      canvas:rectangle(left + edge, top + edge, left + width - edge, top + height - edge, { fill = style.heat(shade) })
    end
    if labels[i] and size >= SMALLEST_FONT then
      local font = { size = size, colour = shade < 0.45 and style.WHITE or 0x000000 }
      text.draw(canvas, { labels[i] }, font, left + width / 2, top + height / 2, 0.5)
    end
  end
end

-- The length that `count` cells would like, given what each needs for its name or value.
local function side(count, needed)
  return math.min(math.max(count * needed, math.min(count * 64, 400), 130), math.max(needed * 60, 520))
end

return function(matrix, options)
  options = data.options(options, "x_label y_label rows columns values label range log")
  local rows, columns = data.matrix_shape(matrix, "the matrix")
  local cells = data.cells(matrix)
  local few = #cells <= MOST_VECTOR_CELLS
  local labels = few and options.values and cell_labels(cells, options.log) or {}
  local widest = labels[1] and text.width(labels, style.SMALL) + 10 or 0
  local parts = {
    x = axis.categories(columns, data.names(options.columns, "columns", columns)),
    y = axis.categories(rows, data.names(options.rows, "rows", rows)),
    scale = axis.numbers({ cells }, options, "", { tight = true, whole = true }),
    x_label = options.x_label,
    y_label = options.y_label,
    scale_label = options.label,
    width = math.ceil(side(columns, math.max(widest, options.columns and 19 or 1))),
    height = side(rows, (labels[1] or options.rows) and 19 or 1),
  }
  local summary = ("heat map of %s and %s"):format(counted(rows, "row"), counted(columns, "column"))
  return frame.figure(summary, parts, options, function(canvas)
    local x, y, shades = parts.x, parts.y, parts.scale:place(cells, 0, 1)
    if few then
      draw_cells(canvas, parts, shades, columns, labels)
    else
      canvas:cells(shades, columns, style.heat_scale(), x.from, y.from, x.to - x.from, y.to - y.from)
    end
  end)
end
