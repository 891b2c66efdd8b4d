-- How figures look: fonts, colours, and what tells one series from another.
local column = require "meniscus.host.column"

local style = {}

local INK = 0x222222

style.TITLE = { size = 14, colour = INK, bold = true }
style.LABEL = { size = 13, colour = INK }
style.SMALL = { size = 11.5, colour = INK }
style.FAINT = { size = 11.5, colour = 0x777777 }
style.RULE = { stroke = INK }
style.GRID = { stroke = 0xe8e8e8 }
style.INK, style.WHITE, style.GREY = INK, 0xffffff, 0xc8c8c8
style.MARGIN = 12

-- Okabe and Ito's colours, which readers with any common colour blindness can tell apart. Their yellow is too faint
-- on white, so Paul Tol's wine takes its place.
local COLOURS = { 0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x882255, 0x444444 }

-- One for each round of the colours.
local DASHES = { {}, { 2, 2 }, { 9, 2, 2, 2 }, { 13, 3 }, { 7, 2, 2, 2, 2, 2 } }

-- Seven shapes against eight colours give 56 different markers. `size` evens out their areas.
local SHAPES = {
  { size = 1 },
  { size = 1.25, corners = 4, turn = 1 / 8 },
  { size = 1.45, corners = 3 },
  { size = 1.3, corners = 4 },
  { size = 1.45, corners = 3, turn = 1 / 2 },
  { size = 1.55, corners = 10, waist = 0.48 },
  { size = 1.6, corners = 8, waist = 0.42, turn = 1 / 8 },
}

local function cycle(list, index)
  return list[(index - 1) % #list + 1]
end

---@param index integer of a series
---@return integer
function style.colour(index)
  return cycle(COLOURS, index)
end

---How many times the colours have run out before this series.
---@param index integer
---@return integer
function style.round(index)
  return (index - 1) // #COLOURS
end

---@param index integer
---@param dashed? boolean
---@return mn.host.Paint
function style.line(index, dashed)
  local dashes = dashed and { 6, 4 } or cycle(DASHES, style.round(index) + 1)
  return { stroke = style.colour(index), width = 1.75, dashes = dashes }
end

---@param index integer
---@param radius number
---@param alpha? number
---@return mn.host.Marker
function style.marker(index, radius, alpha)
  local shape = cycle(SHAPES, index)
  return {
    fill = style.colour(index), alpha = alpha, radius = radius * shape.size,
    corners = shape.corners, turn = shape.turn, waist = shape.waist,
  }
end

---Fills a rectangle in a series' colour, with stripes once the colours have run out.
---@param canvas mn.host.Canvas
---@param index integer
---@param box number[] two opposite corners
---@param alpha? number
function style.block(canvas, index, box, alpha)
  local x0, y0, x1, y1 = table.unpack(box)
  canvas:rectangle(x0, y0, x1, y1, { fill = style.colour(index), alpha = alpha })
  if style.round(index) > 0 then
    local rise = cycle({ 1, -1, 0 }, style.round(index)) * math.abs(x1 - x0)
    canvas:clip(x0, y0, x1, y1)
    for y = math.min(y0, y1) - math.abs(rise), math.max(y0, y1) + math.abs(rise), 5 do
      canvas:segment(x0, y, x1, y + rise, { stroke = style.WHITE })
    end
    canvas:unclip()
  end
end

-- Even steps along viridis (Smith and van der Walt, CC0), whose lightness rises uniformly.
local HEAT = { 0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725 }

---@param share number of the way along the scale; clamped to 0..1
---@return integer colour
function style.heat(share)
  local position = math.min(math.max(share, 0), 1) * (#HEAT - 1)
  local step = math.min(math.floor(position), #HEAT - 2)
  local colour = 0
  for shift = 0, 16, 8 do
    local from, to = HEAT[step + 1] >> shift & 255, HEAT[step + 2] >> shift & 255
    colour = colour | math.floor(from + (to - from) * (position - step) + 0.5) << shift
  end
  return colour
end

---@return mn.host.Column colours the whole heat scale
function style.heat_scale()
  local colours = {}
  for i = 0, 256 do
    colours[i + 1] = style.heat(i / 256)
  end
  return (assert(column.new(colours)))
end

return style
