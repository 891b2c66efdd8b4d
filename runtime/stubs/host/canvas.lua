---@meta meniscus.host.canvas

---Drawing, on cairo.
---@class mn.host.canvas
local canvas = {}

---A recording of what was drawn, which plays back as PNG or SVG. y runs downwards; colours are 0xRRGGBB.
---@class mn.host.Canvas
local Canvas = {}

---@class mn.host.Paint
---@field fill? integer
---@field alpha? number of the fill
---@field stroke? integer
---@field width? number of the stroke
---@field dashes? number[] lengths on and off

---@class mn.host.Marker: mn.host.Paint
---@field radius? number
---@field corners? integer a disc has none
---@field turn? number of the first corner from straight up, in whole turns
---@field waist? number the radius of every other corner, as a share

---@class mn.host.Font
---@field size number
---@field colour? integer
---@field bold? boolean

---Makes a white canvas.
---@param width integer
---@param height integer
---@return mn.host.Canvas
function canvas.new(width, height) end

---Paints the rectangle between two corners.
---@param x0 number
---@param y0 number
---@param x1 number
---@param y1 number
---@param paint mn.host.Paint
function Canvas:rectangle(x0, y0, x1, y1, paint) end

---Strokes a straight line.
---@param x0 number
---@param y0 number
---@param x1 number
---@param y1 number
---@param paint mn.host.Paint
function Canvas:segment(x0, y0, x1, y1, paint) end

---Keeps drawing inside a rectangle, until `unclip`.
---@param x0 number
---@param y0 number
---@param x1 number
---@param y1 number
function Canvas:clip(x0, y0, x1, y1) end

---Undoes the last `clip`. Lines and markers that became pixels appear now, at the latest.
function Canvas:unclip() end

---The width of a text, which must be valid UTF-8.
---@param text string
---@param font mn.host.Font
---@return number
function Canvas:measure(text, font) end

---Draws one line of text, whose capitals are centred on `y`.
---@param text string
---@param font mn.host.Font
---@param x number
---@param y number
---@param align? number the share of its width that lies before the point
---@param degrees? number anticlockwise about the point
function Canvas:text(text, font, x, y, align, degrees) end

---Strokes a line through points, with gaps for missing ones.
---@param x mn.host.Column
---@param y mn.host.Column
---@param paint mn.host.Paint
function Canvas:line(x, y, paint) end

---Fills the space between two lines, with gaps for missing points.
---@param x mn.host.Column
---@param low mn.host.Column
---@param high mn.host.Column
---@param paint mn.host.Paint
function Canvas:band(x, low, high, paint) end

---Draws a marker at each point.
---@param x mn.host.Column
---@param y mn.host.Column
---@param markers mn.host.Marker[]
---@param classes? mn.host.Column which marker each point gets, or else the first
---@param rasterise? boolean draw them as one layer of pixels
function Canvas:marks(x, y, markers, classes, rasterise) end

---Fills a rectangle with a grid of colours. Cells that share a pixel are averaged.
---@param shades mn.host.Column from 0 to 1, row by row
---@param columns integer
---@param colours mn.host.Column from shade 0 to shade 1
---@param x number
---@param y number
---@param width number
---@param height number
function Canvas:cells(shades, columns, colours, x, y, width, height) end

---Stretches an 8-bit image over a rectangle, without smoothing.
---@param image mn.Image
---@param x number
---@param y number
---@param width number
---@param height number
function Canvas:image(image, x, y, width, height) end

---The bytes of a file. A PNG has two pixels to a unit.
---@param format "png"|"svg"
---@return string
function Canvas:encode(format) end

---Releases the recording now, without waiting for the collector.
function Canvas:free() end

return canvas
