-- All that surrounds a plot's data: the title, the axes, and a legend or a colour bar.
local arrange_legend = require "meniscus.plot.legend"
local canvases = require "meniscus.host.canvas"
local column = require "meniscus.host.column"
local fail = require "meniscus.fail"
local new_figure = require "meniscus.plot.figure"
local option = require "meniscus.options"
local style = require "meniscus.plot.style"
local text = require "meniscus.plot.text"

---@class mn.plot.Frame
---@field x mn.plot.Axis
---@field y mn.plot.Axis categories run down it
---@field x_label? any
---@field y_label? any
---@field entries? mn.plot.Entry[] for the legend
---@field scale? mn.plot.Axis for a colour bar
---@field scale_label? any
---@field width? number that the data would like, if the user gives the figure none
---@field height? number

local frame = { WIDTH = 680 }

local HEIGHT, SMALLEST = 420, 120
local MARGIN, GAP, TICK, BAR = style.MARGIN, 8, 4, 14

local function band(lines, font)
  return #lines > 0 and text.height(lines, font) + GAP or 0
end

-- Fits everything to the plot's present size, and returns the margins that it then needs.
local function needed_margins(parts, options, box, width, height)
  local x, y = parts.x, parts.y
  x:fit(box.left, box.right, true, options.height and height * 0.35 or 170)
  local from, to = y.slots and box.top or box.bottom, y.slots and box.bottom or box.top
  y:fit(from, to, false, options.width and width * 0.3 or 210)
  box.title = text.wrap(options.title, style.TITLE, width - 2 * MARGIN, 3)
  box.x_label = text.wrap(parts.x_label, style.LABEL, box.right - box.left, 2)
  box.y_label = text.wrap(parts.y_label, style.LABEL, box.bottom - box.top, 2)
  box.scale_label = text.wrap(parts.scale_label, style.LABEL, box.bottom - box.top, 2)
  local under = options.height and height / 3 or 400
  local legend = arrange_legend(parts.entries or {}, width, height - box.top - MARGIN, under)
  box.legend = legend

  local beside = not legend.under and legend.width > 0 and legend.width + 2 * GAP or 0
  if parts.scale then
    parts.scale:fit(box.bottom, box.top, false, 0)
    beside = 2 * GAP + BAR + 2 * TICK + parts.scale.depth + band(box.scale_label, style.LABEL)
  end
  local left, right = x:overhang()
  return {
    left = math.max(band(box.y_label, style.LABEL) + y.depth + (y.bare and 0 or 2 * TICK), left),
    right = math.max(beside, right),
    top = band(box.title, style.TITLE) + TICK,
    bottom = (x.bare and 0 or 1.5 * TICK) + x.depth + band(box.x_label, style.LABEL)
      + (legend.under and legend.height + GAP or 0),
  }
end

-- Labels depend on the plot's size, and its size on the labels. Margins only grow, so this settles.
local function lay_out(parts, options)
  local margins = { left = 0, right = 0, top = 0, bottom = 0 }
  local given_width = options.width and option.count("width", options.width, SMALLEST)
  local given_height = options.height and option.count("height", options.height, SMALLEST)
  while true do
    local sides, ends = margins.left + margins.right + 2 * MARGIN, margins.top + margins.bottom + 2 * MARGIN
    local width = given_width or math.ceil(parts.width and parts.width + sides or frame.WIDTH)
    local height = given_height or math.ceil(parts.height and parts.height + ends or math.max(HEIGHT, 300 + ends))
    if width - sides < 20 or height - ends < 20 then
      fail("%d × %d leaves no room for the data beside its labels; give a larger width or height", width, height)
    end
    local box = { left = MARGIN + margins.left, right = width - MARGIN - margins.right, width = width }
    box.top, box.bottom, box.height = MARGIN + margins.top, height - MARGIN - margins.bottom, height
    local settled = true
    for side, needed in pairs(needed_margins(parts, options, box, width, height)) do
      settled = settled and needed <= margins[side]
      margins[side] = math.max(margins[side], math.ceil(needed))
    end
    if settled then
      return box
    end
  end
end

local function rounded(position)
  return math.floor(position * 2 + 0.5) / 2
end

-- `side` is -1 for labels to the left of the axis at `x`, and 1 for labels to its right.
function frame.draw_upright_ticks(canvas, axis, x, side)
  for _, tick in ipairs(axis.ticks) do
    local y = rounded(axis:at(tick.value))
    canvas:segment(x, y, x + side * (tick.lines and TICK or TICK / 2), y, style.RULE)
    text.draw(canvas, tick.lines or {}, style.SMALL, x + side * 2 * TICK, y, (1 - side) / 2)
  end
end

function frame.draw_level_ticks(canvas, axis, y)
  for _, tick in ipairs(axis.ticks) do
    local x, lines = rounded(axis:at(tick.value)), tick.lines or {}
    canvas:segment(x, y, x, y + (tick.lines and TICK or TICK / 2), style.RULE)
    if axis.slanted then
      text.draw(canvas, lines, style.SMALL, x, y + 2.5 * TICK, 1, 45)
    else
      text.draw(canvas, lines, style.SMALL, x, y + 1.5 * TICK + text.height(lines, style.SMALL) / 2, 0.5)
    end
  end
end

local function draw_grid(canvas, parts, box)
  for _, axis in ipairs { parts.x, parts.y } do
    for _, tick in ipairs(axis.slots and {} or axis.ticks) do
      local at = rounded(axis:at(tick.value))
      if tick.lines and axis == parts.x then
        canvas:segment(at, box.top, at, box.bottom, style.GRID)
      elseif tick.lines then
        canvas:segment(box.left, at, box.right, at, style.GRID)
      end
    end
  end
end

local function draw_colour_bar(canvas, scale, box)
  local x, colours = box.right + 2 * GAP, style.heat_scale()
  local downwards = column.counting(#colours):placed(#colours, -1 / (#colours - 1), 0)
  canvas:cells(downwards, 1, colours, x, box.top, BAR, box.bottom - box.top)
  frame.draw_upright_ticks(canvas, scale, x + BAR, 1)
  local label_x = x + BAR + 2 * TICK + scale.depth + GAP + text.height(box.scale_label, style.LABEL) / 2
  text.draw(canvas, box.scale_label, style.LABEL, label_x, (box.top + box.bottom) / 2, 0.5, 90)
end

-- The start of something `size` wide that is centred on `middle` as far as the figure's edges allow.
local function centred(size, middle, width)
  return math.max(math.min(middle - size / 2, width - MARGIN - size), MARGIN)
end

local function draw_labels(canvas, parts, box)
  local middle, title_width = (box.left + box.right) / 2, text.width(box.title, style.TITLE)
  local title_x = centred(title_width, middle, box.width) + title_width / 2
  text.draw(canvas, box.title, style.TITLE, title_x, MARGIN + text.height(box.title, style.TITLE) / 2, 0.5)
  local x = box.left - 2 * TICK - parts.y.depth - GAP - text.height(box.y_label, style.LABEL) / 2
  text.draw(canvas, box.y_label, style.LABEL, x, (box.top + box.bottom) / 2, 0.5, 90)
  local y = box.bottom + 1.5 * TICK + parts.x.depth + GAP + text.height(box.x_label, style.LABEL) / 2
  text.draw(canvas, box.x_label, style.LABEL, middle, y, 0.5)
  local legend = box.legend
  if legend.under then
    legend.draw(canvas, centred(legend.width, middle, box.width), box.height - MARGIN - legend.height)
  else
    legend.draw(canvas, box.right + 2 * GAP, box.top)
  end
end

---Draws a whole plot.
---@param summary string
---@param parts mn.plot.Frame
---@param options mn.plot.Options
---@param draw_data fun(canvas: mn.host.Canvas) called once the axes are placed; it cannot draw outside them
---@return mn.Figure
function frame.figure(summary, parts, options, draw_data)
  local box = lay_out(parts, options)
  local canvas = canvases.new(box.width, box.height)
  local empty = parts.x.empty or parts.y.empty or parts.scale and parts.scale.empty
  if empty then
    text.draw(canvas, { "no data" }, style.FAINT, (box.left + box.right) / 2, (box.top + box.bottom) / 2, 0.5)
  else
    draw_grid(canvas, parts, box)
    canvas:clip(box.left, box.top, box.right, box.bottom)
    draw_data(canvas)
    canvas:unclip()
  end
  if parts.x.bare then
    canvas:rectangle(box.left, box.top, box.right, box.bottom, { stroke = style.GREY })
  elseif empty or not parts.scale then
    canvas:segment(box.left, box.top, box.left, box.bottom + 0.5, style.RULE)
    canvas:segment(box.left, box.bottom, box.right, box.bottom, style.RULE)
  else
    draw_colour_bar(canvas, parts.scale, box)
  end
  frame.draw_level_ticks(canvas, parts.x, box.bottom)
  frame.draw_upright_ticks(canvas, parts.y, box.left, -1)
  draw_labels(canvas, parts, box)
  return new_figure(summary, options.title, canvas, box)
end

return frame
