-- Phase diagrams: panels on shared axes, each with the regions of the classes, measured points, and arrows.
local arrange_legend = require "meniscus.plot.legend"
local axis = require "meniscus.plot.axis"
local canvases = require "meniscus.host.canvas"
local data = require "meniscus.plot.data"
local fail = require "meniscus.fail"
local frame = require "meniscus.plot.frame"
local new_figure = require "meniscus.plot.figure"
local option = require "meniscus.options"
local style = require "meniscus.plot.style"
local tensor = require "meniscus.tensor"
local text = require "meniscus.plot.text"

---Numbers from `low` to `high`, whose positions are shares of that range, or else `levels`, at 1, 2, 3...
---@alias mn.plot.Scale { label: string, low: number?, high: number?, log: boolean?, levels: any[] }

---@class mn.plot.Panel
---@field probabilities mn.Tensor class × y × x, on a lattice that spans the scales evenly
---@field evidence mn.Tensor y × x, from 0 for none to 1
---@field x mn.Tensor the positions of the measured points
---@field y mn.Tensor
---@field classes mn.Indices of the measured points
---@field title? string
---@field arrows { from: number[], to: number[]?, number: integer? }[] one without an end marks the present settings

---@class mn.plot.Phases
---@field x mn.plot.Scale
---@field y mn.plot.Scale
---@field classes string[]
---@field heading? string for the classes
---@field subtitle? string
---@field panels mn.plot.Panel[]
---@field columns integer

local MARGIN, GAP, INSET, SHADES, DEEPEST_TINT = style.MARGIN, 14, 7, 40, 0.46
local MOST_VECTOR_MARKERS = 2500
local NOW = { fill = style.WHITE, stroke = 0x000000, width = 1.8, radius = 5.5 }
local ADVISED = { fill = 0xffe14d, stroke = 0x000000, width = 1.1, radius = 10, corners = 10, waist = 0.45 }

local function tint(colour, strength)
  local mixed = 0
  for shift = 0, 16, 8 do
    mixed = mixed | math.floor(255 + ((colour >> shift & 255) - 255) * strength + 0.5) << shift
  end
  return mixed
end

-- A run of tints for each class, then one of greys for the boundaries.
local function palette_for(classes)
  local colours = {}
  for class = 1, classes + 1 do
    for shade = 0, SHADES - 1 do
      local strength = shade / (SHADES - 1)
      colours[#colours + 1] = class > classes and tint(0x808080, strength)
        or tint(style.colour(class), DEEPEST_TINT * strength)
    end
  end
  return data.column(colours, "colours")
end

local function axis_for(scale)
  if not scale.low then
    return axis.categories(#scale.levels, scale.levels)
  end
  local ends = data.column({ scale.low, scale.high }, "the range")
  return axis.numbers({ ends }, { log = scale.log }, "", { tight = true, whole = scale.high - scale.low < 9 })
end

-- The weights that interpolate `nodes` values at each pixel along an axis; a category fills its whole slot.
local function stretch(along, nodes, pixels)
  local centres, inset = tensor.range(pixels):reshape(-1, 1) - 0.5, 2 * INSET
  local steps = tensor.range(0, nodes - 1)
  if along.slots or nodes == 1 then
    return (centres * nodes / pixels):floor():eq(steps)
  end
  local places = (centres - inset) / (pixels - 2 * inset) * (nodes - 1)
  local before = places:floor():clamp(0, nodes - 2)
  return before:eq(steps) * (before + 1 - places) + before:eq(steps - 1) * (places - before)
end

-- The weights that blur values along an axis of numbers.
local function blur(along, nodes)
  local steps = tensor.range(nodes)
  return (-((steps:reshape(-1, 1) - steps) * (along.slots and 10 or 25 / nodes)) ^ 2):softmax()
end

local function edges(image, direction)
  local after = tensor.concat({ image:slice(direction, 2), image:slice(direction, -1) }, direction)
  return after:ne(tensor.concat({ image:slice(direction, 1, 1), image:slice(direction, 1, -2) }, direction))
end

-- Probabilities are interpolated before the likeliest class is chosen, which keeps the boundaries smooth.
local function draw_regions(canvas, panel, x, y, box, palette)
  local width, height, classes = box.right - box.left, box.bottom - box.top, #panel.probabilities
  local across, down = stretch(x, panel.evidence:size(2), 2 * width), stretch(y, #panel.evidence, 2 * height)
  down = y.slots and down or down:take(tensor.range(#down):argsort(1, true))
  local function enlarged(values)
    return down:matmul(values):matmul(across, { transpose = "right" })
  end
  local highest, winner = enlarged(panel.probabilities[1]), tensor.zeros(#down, #across)
  for class = 2, classes do
    local probability = enlarged(panel.probabilities[class])
    winner, highest = probability:gt(highest):where(class - 1, winner), probability:maximum(highest)
  end
  local boundary = edges(winner, 1):maximum(edges(winner, 2))
  local evidence = blur(y, #panel.evidence):matmul(panel.evidence):matmul(blur(x, across:size(2)):transpose())
  local strength = (enlarged(evidence) * boundary:where(1, 0.4 + 0.6 * highest ^ 2)):clamp(0, 1)
  local entries = boundary:where(classes, winner) * SHADES + (strength * (SHADES - 1)):round()
  canvas:cells(data.cells(entries / (#palette - 1)), #across, palette, box.left, box.top, width, height)
end

local function placed(along, scale, positions)
  local column = data.column(positions, "positions")
  return along:place(scale.low and column:placed(0, scale.high - scale.low, scale.low) or column)
end

local function mark(canvas, x, y, marker)
  canvas:marks(data.column({ x }, "x"), data.column({ y }, "y"), { marker })
end

local function measured(class, radius)
  local marker = style.marker(class, radius)
  marker.stroke, marker.width = radius > 1.8 and style.WHITE or nil, 0.5
  return marker
end

-- The shaft and the head stop short of the markers at the ends.
local function draw_arrow(canvas, x0, y0, x1, y1, number)
  local length = math.sqrt((x1 - x0) ^ 2 + (y1 - y0) ^ 2)
  if length < 1 then
    return
  end
  local dx, dy, reach = (x1 - x0) / length, (y1 - y0) / length, math.max(length - 15, length / 2)
  local head_x, head_y = x0 + dx * reach, y0 + dy * reach
  canvas:segment(x0, y0, head_x, head_y, { stroke = style.WHITE, width = 4.5 })
  canvas:segment(x0, y0, head_x, head_y, { stroke = 0x000000, width = 2 })
  mark(canvas, head_x, head_y, { fill = 0x000000, radius = 6, corners = 3, turn = math.atan(dx, -dy) / (2 * math.pi) })
  if number then
    text.draw(canvas, { tostring(number) }, style.TITLE, (x0 + x1) / 2 + 12 * dy, (y0 + y1) / 2 - 12 * dx, 0.5)
  end
end

local function draw_advice(canvas, phases, panel, x, y, box)
  local function locate(point)
    local across, down = placed(x, phases.x, { point[1] }):at(1), placed(y, phases.y, { point[2] }):at(1)
    return math.min(math.max(box.left, across), box.right), math.min(math.max(box.top, down), box.bottom)
  end
  local ends = {}
  for _, arrow in ipairs(panel.arrows) do
    local x0, y0 = locate(arrow.from)
    if arrow.to then
      local x1, y1 = locate(arrow.to)
      draw_arrow(canvas, x0, y0, x1, y1, arrow.number)
      ends[#ends + 1] = { x1, y1, ADVISED }
    end
    table.insert(ends, 1, { x0, y0, NOW })
  end
  for _, point in ipairs(ends) do
    mark(canvas, table.unpack(point))
  end
end

local function draw_panel(canvas, phases, panel, x, y, box, palette)
  draw_regions(canvas, panel, x, y, box, palette)
  canvas:rectangle(box.left, box.top, box.right, box.bottom, { stroke = style.INK })
  local markers = {}
  for class = 1, #phases.classes do
    local room = math.sqrt((box.right - box.left) * (box.bottom - box.top) / (#panel.x + 1))
    markers[class] = measured(class, math.min(math.max(room / 7, 0.5), 3.4))
  end
  local xs, ys = placed(x, phases.x, panel.x), placed(y, phases.y, panel.y)
  canvas:clip(box.left, box.top, box.right, box.bottom)
  canvas:marks(xs, ys, markers, data.column(panel.classes, "classes"), #xs > MOST_VECTOR_MARKERS / #phases.panels)
  canvas:unclip()
  draw_advice(canvas, phases, panel, x, y, box)
  local title = text.wrap(panel.title, style.SMALL, box.right - box.left, 2)
  local title_y = box.top - 3 - text.height(title, style.SMALL) / 2
  text.draw(canvas, title, style.SMALL, (box.left + box.right) / 2, title_y, 0.5)
end

local function legend_entries(phases)
  local entries = {}
  local function add(name, fill, marker)
    entries[#entries + 1] = { name = name, draw = function(canvas, x, y)
      if fill then
        canvas:rectangle(x - 12, y - 7, x + 12, y + 7, { fill = fill, stroke = not marker and style.GREY or nil })
      end
      if marker then
        mark(canvas, x, y, marker)
      end
    end }
  end
  for class, name in ipairs(phases.classes) do
    local numbered = phases.heading and tonumber(name) and phases.heading .. " = " .. name
    add(numbered or name, tint(style.colour(class), DEEPEST_TINT), measured(class, 3.4))
  end
  add("no evidence", style.WHITE)
  local now, advised = false, false
  for _, panel in ipairs(phases.panels) do
    for _, arrow in ipairs(panel.arrows) do
      now, advised = true, advised or arrow.to ~= nil
    end
  end
  if now then
    add("now", nil, NOW)
  end
  if advised then
    add("advised", nil, ADVISED)
  end
  return entries
end

local function fit_axes(x, y, box)
  local x_inset, y_inset = x.slots and 0 or INSET, y.slots and 0 or INSET
  x:fit(box.left + x_inset, box.right - x_inset, true, 110)
  y:fit(y.slots and box.top or box.bottom - y_inset, y.slots and box.bottom or box.top + y_inset, false, 130)
end

local function band(lines, font)
  return #lines > 0 and text.height(lines, font) + 5 or 0
end

-- The margins are measured at the panels' natural size, and the panels then take what a given size leaves.
local function lay_out(phases, x, y, options)
  local columns, rows = phases.columns, math.ceil(#phases.panels / phases.columns)
  local width = ({ 500, 360 })[columns] or 295
  local height = y.slots and math.min(40 * #y.names + 40, 420) or math.floor(width * 0.8)
  fit_axes(x, y, { left = 0, right = width, top = 0, bottom = height })
  local layout = { left = math.ceil(MARGIN + band({ "" }, style.LABEL) + y.depth + 14), header = 0, rows = rows }
  layout.legend = arrange_legend(legend_entries(phases), 800, math.huge, math.huge)
  local sides = layout.left + layout.legend.width + MARGIN + columns * GAP
  layout.width = options.width and option.count("width", options.width, 120) or math.ceil(sides + columns * width)
  layout.panel_width = math.floor((layout.width - sides) / columns)
  for _, panel in ipairs(phases.panels) do
    local title = text.wrap(panel.title, style.SMALL, layout.panel_width, 2)
    layout.header = math.max(layout.header, band(title, style.SMALL))
  end
  local room = layout.width - layout.left - layout.legend.width - MARGIN
  layout.title = text.wrap(options.title, style.TITLE, room, 2)
  layout.subtitle = text.wrap(phases.subtitle, style.FAINT, room, 3)
  layout.top = math.ceil(MARGIN + band(layout.title, style.TITLE) + band(layout.subtitle, style.FAINT))
  layout.header = math.ceil(layout.header)
  local ends = layout.top + rows * (layout.header + GAP) + x.depth + band({ "" }, style.LABEL) + MARGIN
  layout.height = options.height and option.count("height", options.height, 120)
    or math.ceil(math.max(ends + rows * height, layout.top + layout.header + layout.legend.height + MARGIN))
  layout.panel_height = math.floor((layout.height - ends) / rows)
  if math.min(layout.panel_width, layout.panel_height) < 40 then
    fail("%d × %d leaves no room for the panels; give a larger width or height", layout.width, layout.height)
  end
  return layout
end

---@param phases mn.plot.Phases
---@param options mn.plot.Options
---@return mn.Figure
return function(phases, options)
  local x, y, palette = axis_for(phases.x), axis_for(phases.y), palette_for(#phases.classes)
  local layout = lay_out(phases, x, y, options)
  local canvas, right, bottom = canvases.new(layout.width, layout.height), 0, 0
  for index, panel in ipairs(phases.panels) do
    local column, row = (index - 1) % phases.columns, (index - 1) // phases.columns
    local box = { left = layout.left + column * (layout.panel_width + GAP) }
    box.top = layout.top + layout.header + row * (layout.panel_height + layout.header + GAP)
    box.right, box.bottom = box.left + layout.panel_width, box.top + layout.panel_height
    fit_axes(x, y, box)
    draw_panel(canvas, phases, panel, x, y, box, palette)
    if column == 0 then
      frame.draw_upright_ticks(canvas, y, box.left, -1)
    end
    if index + phases.columns > #phases.panels then
      frame.draw_level_ticks(canvas, x, box.bottom)
    end
    right, bottom = math.max(right, box.right), box.bottom
  end

  local middle, top = (layout.left + right) / 2, layout.top + layout.header
  local title_height = band(layout.title, style.TITLE)
  text.draw(canvas, layout.title, style.TITLE, middle, MARGIN + title_height / 2 - 2, 0.5)
  text.draw(canvas, layout.subtitle, style.FAINT, middle, (MARGIN + title_height + layout.top) / 2 - 2, 0.5)
  local x_label = text.wrap(phases.x.label, style.LABEL, right - layout.left, 1)
  text.draw(canvas, x_label, style.LABEL, middle, bottom + x.depth + 21, 0.5)
  local y_label = text.wrap(phases.y.label, style.LABEL, bottom - top, 1)
  text.draw(canvas, y_label, style.LABEL, MARGIN + 8, (top + bottom) / 2, 0.5, 90)
  layout.legend.draw(canvas, right + GAP, top)
  local summary = text.clean(("phase diagram of %s and %s"):format(phases.x.label, phases.y.label))
  return new_figure(summary, options.title, canvas, layout)
end
