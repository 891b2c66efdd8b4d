-- Plots of numbers by category: bars and boxes.
local axis = require "meniscus.plot.axis"
local column = require "meniscus.host.column"
local counted = require "meniscus.text".count
local data = require "meniscus.plot.data"
local fail = require "meniscus.fail"
local frame = require "meniscus.plot.frame"
local style = require "meniscus.plot.style"

local categories = {}

local OPTIONS = "x_label y_label y_range y_log horizontal"
local MOST_BARS = 5000

-- Categories go down the side when their names do not fit along the bottom. `turned` swaps coordinates to match.
local function arrange(slots, values, options, thickness)
  local horizontal = options.horizontal
  if horizontal == nil then
    horizontal = not slots:fits_across((tonumber(options.width) or frame.WIDTH) * 0.8)
  end
  local function turned(...)
    local along, value, next_along, next_value = ...
    if horizontal then
      return value, along, next_value, next_along
    end
    return ...
  end
  local parts = {}
  parts.x, parts.y = turned(slots, values)
  parts.x_label, parts.y_label = turned(options.x_label, options.y_label)
  parts.height = horizontal and math.min(math.max(slots.high * thickness, 160), 3000) or nil
  return parts, turned
end

local function known(value)
  return value == value
end

local function draw_segment(canvas, paint, x0, y0, x1, y1)
  canvas:segment(x0, y0, x1, y1, paint)
end

-- A line from `from` to a cap at `to`.
local function draw_whisker(canvas, turned, along, from, to, cap)
  draw_segment(canvas, style.RULE, turned(along, from, along, to))
  draw_segment(canvas, style.RULE, turned(along - cap, to, along + cap, to))
end

function categories.bar(given, options)
  options = data.options(options, OPTIONS .. " names")
  local series = data.series(given, { "y", "low", "high", "name" })
  local count = #series[1].y
  for i, one in ipairs(series) do
    if #one.y ~= count then
      fail("series %d has %s, but series 1 has %d", i, counted(#one.y, "value"), count)
    end
  end
  if count * #series > MOST_BARS then
    fail("a figure holds at most %d bars, not %d; try lines or a histogram", MOST_BARS, count * #series)
  end
  local slots = axis.categories(count, data.names(options.names, "names", count))
  local values = axis.numbers(data.columns(series, "y", "low", "high"), options, "y_", { zero = true, whole = true })
  local parts, turned = arrange(slots, values, options, math.max(13 * #series, 30))
  parts.entries = data.entries(series, function(canvas, x, y, i)
    style.block(canvas, i, { x - 9, y - 5.5, x + 9, y + 5.5 })
  end)
  return frame.figure(counted(count * #series, "bar"), parts, options, function(canvas)
    local slot = math.abs(slots:at(1) - slots:at(0.5)) * 2
    local width, base = math.min(slot * 0.76 / #series, 70), values:at(0)
    for i, one in ipairs(series) do
      for k = 1, count do
        local along, half = slots:at(k) + (i - (#series + 1) / 2) * width, width * 0.47
        if known(one.y:at(k)) then
          style.block(canvas, i, { turned(along - half, base, along + half, values:at(one.y:at(k))) })
        end
        if one.low and known(one.low:at(k) + one.high:at(k)) then
          local low, high, cap = values:at(one.low:at(k)), values:at(one.high:at(k)), math.min(half / 2, 5)
          draw_whisker(canvas, turned, along, (low + high) / 2, low, cap)
          draw_whisker(canvas, turned, along, (low + high) / 2, high, cap)
        end
      end
    end
    if not values.log and values.low < 0 then
      draw_segment(canvas, style.RULE, turned(slots.from, base, slots.to, base))
    end
  end)
end

-- Tukey's box: quartiles, and whiskers to the furthest values within one and a half boxes of it.
local function draw_box(canvas, turned, values, sorted, along, half, index)
  local first, third = data.quantile(sorted, 0.25), data.quantile(sorted, 0.75)
  local reach = 1.5 * (third - first)
  local below, up_to = data.rank(sorted, first - reach), data.rank(sorted, third + reach, true)
  local bottom, median, top = values:at(first), values:at(data.quantile(sorted, 0.5)), values:at(third)
  draw_whisker(canvas, turned, along, bottom, values:at(math.min(sorted:at(below + 1), first)), half / 2)
  draw_whisker(canvas, turned, along, top, values:at(math.max(sorted:at(up_to), third)), half / 2)
  local x0, y0, x1, y1 = turned(along - half, bottom, along + half, top)
  canvas:rectangle(x0, y0, x1, y1, { fill = style.WHITE })
  canvas:rectangle(x0, y0, x1, y1, { fill = style.colour(index), alpha = 0.55, stroke = style.INK })
  draw_segment(canvas, { stroke = style.INK, width = 2 }, turned(along - half, median, along + half, median))
  for _, outliers in ipairs { sorted:stepped(1, below, 1), sorted:stepped(up_to + 1, #sorted, 1) } do
    local x, y = turned(column.counting(#outliers):placed(0, 0, along), values:place(outliers))
    canvas:marks(x, y, { { fill = style.colour(index), alpha = 0.7, radius = 2.2 } }, nil, #outliers > 200)
  end
end

function categories.box(given, options)
  options = data.options(options, OPTIONS .. " names")
  local series, names = data.series(given, { "y", "name" }), {}
  for i, one in ipairs(series) do
    names[i] = one.name or i
  end
  local slots = axis.categories(#series, data.names(options.names, "names", #series) or names)
  local values = axis.numbers(data.columns(series, "y"), options, "y_")
  local parts, turned = arrange(slots, values, options, 32)
  return frame.figure(counted(#series, "box"), parts, options, function(canvas)
    local half = math.min(math.abs(slots:at(1) - slots:at(0.5)) * 0.6, 32)
    for i, one in ipairs(series) do
      local sorted = one.y:sorted(values.log)
      if #sorted > 0 then
        draw_box(canvas, turned, values, sorted, slots:at(i), half, i)
      end
    end
  end)
end

return categories
