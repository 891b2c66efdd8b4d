local fail = require "meniscus.fail"
local files = require "meniscus.host.files"
local terminal = require "meniscus.plot.terminal"
local text = require "meniscus.plot.text"

---A finished picture. It keeps nothing of the data that it was drawn from.
---@class mn.Figure
---@field width integer in the units of its SVG; its PNG has twice as many pixels each way
---@field height integer
---@field package canvas mn.host.Canvas
---@field package description string
local Figure = { __name = "mn.Figure" }
Figure.__index = Figure

function Figure:__tostring()
  return ("mn.Figure: %s (%d × %d)"):format(self.description, self.width, self.height)
end

-- Cairo numbers its glyphs and clips alike in every file, and their names would clash within one HTML page.
local function with_own_names(svg)
  local numbers, count = {}, 0
  svg = svg:gsub('([("#])([%a-]+%d[%d-]*)([")])', function(before, name, after)
    if not numbers[name] then
      count = count + 1
      numbers[name] = count
    end
    return before .. "@-" .. numbers[name] .. after
  end)
  return (svg:gsub("@", "f" .. files.digest(svg):sub(1, 8)))
end

---The figure as SVG text, which can also go straight into an HTML page.
---Its letters are outlines, so it looks the same where the font is missing.
---@return string
function Figure:svg()
  local head, rest = with_own_names(self.canvas:encode("svg")):match("(<svg.->)(.*)")
  local title = self.description:gsub("[<>&]", { ["<"] = "&lt;", [">"] = "&gt;", ["&"] = "&amp;" })
  return ("%s\n<title>%s</title>%s"):format(head, title, rest)
end

---Writes the figure as PNG or SVG, according to the path's extension.
---```lua
---mn.plot.lines({ 3, 1, 4, 1, 5 }):save("digits.png"):save("digits.svg")
---```
---@param path string
---@return mn.Figure self
function Figure:save(path)
  local format = type(path) == "string" and path:lower():match("%.(%a+)$")
  if format ~= "png" and format ~= "svg" then
    fail('cannot save a figure as "%s": the name must end in .png or .svg', tostring(path))
  end
  files.save(path, format == "svg" and self:svg() or self.canvas:encode("png"))
  return self
end

---Draws the figure in the terminal, or prints its one-line description if standard output is not one.
function Figure:show()
  terminal.show(self.canvas, self, tostring(self))
end

---@param summary string what it shows
---@param title any
---@param canvas mn.host.Canvas
---@param size { width: integer, height: integer }
---@return mn.Figure
return function(summary, title, canvas, size)
  local description = title and ('"%s", %s'):format(text.clean(title), summary) or summary
  return setmetatable({ canvas = canvas, description = description, width = size.width, height = size.height }, Figure)
end
