local categories = require "meniscus.plot.categories"
local data = require "meniscus.plot.data"
local draw_heat_map = require "meniscus.plot.heat_map"
local draw_histogram = require "meniscus.plot.histogram"
local fail = require "meniscus.fail"
local points = require "meniscus.plot.points"
local sheet = require "meniscus.plot.sheet"
local terminal = require "meniscus.plot.terminal"

---Figures for papers and for the terminal: lines, scatter, box, bar, histogram, heat map, contact sheet and map.
---@class mn.plot
local plot = {}

---Numbers to plot. NaN and infinities count as missing.
---@alias mn.plot.Numbers number[]|mn.Tensor|mn.Indices

---@class mn.plot.Options
---@field title? string
---@field width? integer of the whole figure; a PNG has twice as many pixels
---@field height? integer

---@class mn.plot.AxisOptions: mn.plot.Options
---@field x_label? string
---@field y_label? string
---@field x_range? number[] `{ low, high }`; a nil end fits the data
---@field y_range? number[] `{ low, high }`; a nil end fits the data
---@field x_log? boolean a logarithmic axis, which leaves out values that are not above 0
---@field y_log? boolean the same for y

---@class mn.plot.Line
---@field y mn.plot.Numbers
---@field x? mn.plot.Numbers 1, 2, 3... unless given
---@field low? mn.plot.Numbers with `high`, the edges of a band
---@field high? mn.plot.Numbers
---@field name? string for the legend
---@field dashed? boolean

---Draws lines, each with a band around it if it has `low` and `high`. A missing value leaves a gap.
---```lua
---local labels = { 10, 20, 40 }
---mn.plot.lines({
---  { name = "mine", x = labels, y = { 0.6, 0.8, 0.9 }, low = { 0.5, 0.75, 0.88 }, high = { 0.7, 0.85, 0.92 } },
---  { name = "random", x = labels, y = { 0.5, 0.6, 0.75 }, dashed = true },
---}, { x_label = "Labels", y_label = "Macro-F1" }):save("curves.svg")
---```
---@param series mn.plot.Line[]|mn.plot.Line|mn.plot.Numbers[]|mn.plot.Numbers several, one, or just their y
---@param options? mn.plot.AxisOptions
---@return mn.Figure
function plot.lines(series, options)
  return points.lines(series, options)
end

---@class mn.plot.Points
---@field y mn.plot.Numbers
---@field x? mn.plot.Numbers 1, 2, 3... unless given
---@field name? string for the legend
---@field classes? mn.Indices|integer[] each point's class, from 1; only in a lone series
---@field names? string[] of the classes

---Draws points, with a colour and a shape for each series or class.
---```lua
---local runs = { x = { 1, 2, 3, 4 }, y = { 2, 1, 4, 3 }, classes = { 1, 1, 2, 2 }, names = { "good", "cracked" } }
---mn.plot.scatter(runs, { x_label = "Speed", y_label = "Power" }):save("runs.png")
---```
---@param series mn.plot.Points[]|mn.plot.Points|mn.plot.Numbers[]|mn.plot.Numbers several, one, or just their y
---@param options? mn.plot.AxisOptions
---@return mn.Figure
function plot.scatter(series, options)
  return points.scatter(series, options)
end

---@class mn.plot.CategoryOptions: mn.plot.Options
---@field names? string[] of the categories
---@field horizontal? boolean categories down the side, as they are unasked when their names are long
---@field x_label? string of the categories, whichever way they run
---@field y_label? string of the values
---@field y_range? number[] `{ low, high }`; a nil end fits the data
---@field y_log? boolean a logarithmic axis of values

---@class mn.plot.Bars
---@field y mn.plot.Numbers one value for each category
---@field low? mn.plot.Numbers with `high`, the ends of error bars
---@field high? mn.plot.Numbers
---@field name? string for the legend

---Draws a bar for each category; the bars of several series stand side by side.
---```lua
---mn.plot.bar({ 41, 7, 12 }, { names = { "good", "crack", "pore" }, y_label = "Images" }):save("classes.png")
---```
---@param series mn.plot.Bars[]|mn.plot.Bars|mn.plot.Numbers[]|mn.plot.Numbers several, one, or just their y
---@param options? mn.plot.CategoryOptions
---@return mn.Figure
function plot.bar(series, options)
  return categories.bar(series, options)
end

---@class mn.plot.Box
---@field y mn.plot.Numbers the sample
---@field name? string

---Draws a box for each sample: median, quartiles, whiskers to the last values within 1.5 boxes, and outliers.
---```lua
---mn.plot.box({ { name = "mine", y = { 31, 35, 28, 40, 33 } }, { name = "random", y = { 52, 61, 48, 95, 57 } } },
---  { y_label = "Labels needed" }):save("boxes.png")
---```
---@param series mn.plot.Box[]|mn.plot.Box|mn.plot.Numbers[]|mn.plot.Numbers several, one, or just their y
---@param options? mn.plot.CategoryOptions
---@return mn.Figure
function plot.box(series, options)
  return categories.box(series, options)
end

---@class mn.plot.Sample
---@field x mn.plot.Numbers the values to count
---@field name? string for the legend

---@class mn.plot.HistogramOptions: mn.plot.AxisOptions
---@field bins? integer equal parts of the range; unless given, chosen from the data and with round edges

---Draws how many values fall in each bin. Several samples share their bins and overlap.
---```lua
---mn.plot.histogram({ 0.91, 0.97, 0.55, 0.99, 0.83, 0.95 }, { x_label = "Confidence" }):save("confidence.png")
---```
---@param series mn.plot.Sample[]|mn.plot.Sample|mn.plot.Numbers[]|mn.plot.Numbers several, one, or just their x
---@param options? mn.plot.HistogramOptions
---@return mn.Figure
function plot.histogram(series, options)
  return draw_histogram(series, options)
end

---@class mn.plot.HeatMapOptions: mn.plot.Options
---@field rows? string[] their names, from the top
---@field columns? string[] their names
---@field values? boolean write each cell's value in it, if there is room
---@field x_label? string
---@field y_label? string
---@field label? string of the colour bar
---@field range? number[] `{ low, high }` of the colour scale; a nil end fits the data
---@field log? boolean a logarithmic colour scale

---Draws a matrix as coloured cells, with a colour bar. A missing value leaves its cell white.
---```lua
---local names = { "good", "crack" }
---mn.plot.heat_map({ { 40, 2 }, { 1, 7 } }, { rows = names, columns = names, values = true }):save("confusion.svg")
---```
---@param matrix mn.Tensor|number[][]
---@param options? mn.plot.HeatMapOptions
---@return mn.Figure
function plot.heat_map(matrix, options)
  return draw_heat_map(matrix, options)
end

---@class mn.plot.SheetOptions
---@field title? string
---@field captions? string[] one for each image
---@field columns? integer
---@field width? integer of the whole figure
---@field view? mn.View sets black and white; unless given, one scale covers all the images of a sample format

---Draws images side by side as a contact sheet, each whole and in its own proportions.
---```lua
---local image = mn.image.from_tensor(mn.tensor { { 0, 255 }, { 255, 0 } }, "u8")
---mn.plot.sheet({ image, image }, { captions = { "before", "after" } }):save("sheet.png")
---```
---@param images mn.Image[]
---@param options? mn.plot.SheetOptions
---@return mn.Figure
function plot.sheet(images, options)
  return sheet.of_images(images, options)
end

---@class mn.plot.MapOptions: mn.plot.Options
---@field classes? mn.Indices|integer[] each point's class, from 1
---@field names? string[] of the classes
---@field marked? mn.Indices|integer[] the positions of the labelled points, which stand out
---@field seed? integer for the layout; 1 unless given

---Draws a two-dimensional map on which similar points lie together, coloured by class.
---Points with two coordinates are drawn where they are; any others are laid out by `mn.layout.embed`.
---```lua
---local features = mn.tensor { { 0, 0, 1 }, { 0, 1, 1 }, { 9, 9, 0 }, { 9, 8, 0 } }
---mn.plot.map(features, { classes = { 1, 1, 2, 2 }, names = { "good", "crack" }, marked = { 1, 4 } }):save("map.png")
---```
---@param features mn.Tensor|number[][] a row for each point
---@param options? mn.plot.MapOptions
---@return mn.Figure
function plot.map(features, options)
  return points.map(features, options)
end

---Draws a figure or an image in the terminal, or prints its one-line description if standard output is not one.
---MENISCUS_GRAPHICS chooses how: kitty, iterm2, sixel, blocks or none.
---```lua
---mn.plot.show(mn.plot.lines { 3, 1, 4, 1, 5 })
---```
---@param picture mn.Figure|mn.Image
function plot.show(picture)
  if data.kind(picture) == "mn.Figure" then
    (picture --[[@as mn.Figure]]):show()
  elseif data.kind(picture) == "mn.Image" then
    local canvas, size = sheet.of_one(picture --[[@as mn.Image]])
    terminal.show(canvas, size, tostring(picture))
  else
    fail("only a figure or an image can be shown, not %s", data.kind(picture))
  end
end

return plot
