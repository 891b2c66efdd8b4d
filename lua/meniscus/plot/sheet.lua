-- Contact sheets, and single images as figures.
local canvases = require "meniscus.host.canvas"
local counted = require "meniscus.text".count
local data = require "meniscus.plot.data"
local fail = require "meniscus.fail"
local new_figure = require "meniscus.plot.figure"
local option = require "meniscus.options"
local style = require "meniscus.plot.style"
local text = require "meniscus.plot.text"
local views = require "meniscus.view"

local sheet = {}

local MOST_IMAGES = 1000
local MARGIN, GAP, DENSITY = style.MARGIN, 8, 2

-- Stands an image in a box, next to its caption. The view shrinks it smoothly; the canvas enlarges it in blocks.
local function draw_image(canvas, image, view, x, y, box_width, box_height)
  local width, height = image:size()
  local scale = math.min(box_width / width, box_height / height) * DENSITY
  scale = scale >= 4 and math.floor(scale) or scale
  local function pixels(length, most)
    return math.max(math.floor(length * math.min(scale, most) + 0.5), 1)
  end
  local rendered <close> = view:render(image, pixels(width, 1), pixels(height, 1))
  width, height = pixels(width, scale) / DENSITY, pixels(height, scale) / DENSITY
  x, y = x + (box_width - width) / 2, y + box_height - height
  canvas:rectangle(x - 0.5, y - 0.5, x + width + 0.5, y + height + 0.5, { fill = style.GREY })
  canvas:image(rendered, x, y, width, height)
end

-- Also returns a view with one scale for all the images, so that their brightness can be compared.
local function survey(images)
  if data.kind(images) ~= "table" then
    fail("a sheet takes a list of images, not %s", data.kind(images))
  elseif #images > MOST_IMAGES then
    fail("a sheet holds at most %d images, not %d", MOST_IMAGES, #images)
  end
  local aspects, ranges, view = {}, {}, views.new()
  for i = 1, #images do
    local image = images[i]
    if data.kind(image) ~= "mn.Image" then
      fail("a sheet takes a list of images, but item %d is %s", i, data.kind(image))
    end
    local width, height = image:size()
    local low, high = image:range()
    local range = ranges[image:format()] or { low, high }
    aspects[i], ranges[image:format()] = height / width, { math.min(range[1], low), math.max(range[2], high) }
  end
  for format, range in pairs(ranges) do
    view:cover(format, range[1], range[2])
  end
  table.sort(aspects)
  return math.min(math.max(aspects[#aspects // 2 + 1] or 0.5, 1 / 8), 4), view
end

function sheet.of_images(images, options)
  options = option.check(options, { "title", "width", "captions", "columns", "view" })
  local aspect, view = survey(images)
  if options.view ~= nil and data.kind(options.view) ~= "mn.View" then
    fail("view must be an mn.View, not %s", data.kind(options.view))
  end
  local captions = data.names(options.captions, "captions", #images) or {}
  local columns = options.columns and option.count("columns", options.columns)
    or math.max(math.min(math.ceil(math.sqrt(#images * aspect * 1.5)), #images), 1)
  local rows = math.max(math.ceil(#images / columns), 1)
  columns = options.columns and columns or math.max(math.ceil(#images / rows), 1)
  local natural = math.min(math.max(720 // columns, 72), 220 // math.sqrt(aspect), 4000 // columns)
  local width = options.width and option.count("width", options.width, 120)
    or math.floor(columns * (natural + GAP) - GAP + 2 * MARGIN)
  local cell = (width - 2 * MARGIN + GAP) / columns - GAP
  if cell < 2 then
    fail("a width of %d leaves no room for %d columns", width, columns)
  end

  local lines, caption_height = {}, 0
  for i = 1, #images do
    lines[i] = text.wrap(captions[i], style.SMALL, cell, 2)
    caption_height = math.max(caption_height, text.height(lines[i], style.SMALL) + (lines[i][1] and 4 or 0))
  end
  local title = text.wrap(options.title, style.TITLE, width - 2 * MARGIN, 3)
  local top = MARGIN + text.height(title, style.TITLE) + (title[1] and GAP or 0)
  local pitch = cell * aspect + caption_height + GAP
  local height = math.ceil(top + rows * pitch - GAP + MARGIN)
  local canvas = canvases.new(width, height)
  text.draw(canvas, title, style.TITLE, width / 2, (MARGIN + top - GAP) / 2, 0.5)
  text.draw(canvas, { #images == 0 and "no images" or nil }, style.FAINT, width / 2, top + pitch / 2, 0.5)
  for i, image in ipairs(images) do
    local x, y = MARGIN + (i - 1) % columns * (cell + GAP), top + (i - 1) // columns * pitch
    draw_image(canvas, image, options.view or view, x, y, cell, cell * aspect)
    y = y + cell * aspect + 4 + text.height(lines[i], style.SMALL) / 2
    text.draw(canvas, lines[i], style.SMALL, x + cell / 2, y, 0.5)
  end
  local summary = "sheet of " .. counted(#images, "image")
  return new_figure(summary, options.title, canvas, { width = width, height = height })
end

---One image with nothing around it, neither tiny nor huge.
---@param image mn.Image
---@return mn.host.Canvas
---@return { width: integer, height: integer }
function sheet.of_one(image)
  local width, height = image:size()
  local longest = math.max(width, height)
  local scale = longest < 200 and math.ceil(200 / longest) or math.min(640 / longest, 1)
  local size = { width = math.ceil(width * scale), height = math.ceil(height * scale) }
  local canvas = canvases.new(size.width, size.height)
  draw_image(canvas, image, views.new(), 0, 0, size.width, size.height)
  return canvas, size
end

return sheet
