---Where in an image the evidence for a class lies: how far its odds fall when each part is left out.
local images = require "meniscus.image"
local plot = require "meniscus.plot"
local tensor = require "meniscus.tensor"
local views = require "meniscus.view"

---@class mn.Evidence
---@field class string
---@field heat mn.Tensor from 0 to 1, in at most 64 rows and columns that cover the whole image
---@field seen mn.Tensor the same, but covering only what the model's view sees
---@field x number the hottest place, in the image's pixels from its left
---@field y number and from its top
---@field strength number about how much that place adds to the logarithm of the class's odds
---@field package image mn.Image
local Evidence = {}
Evidence.__index = Evidence

local SIDE, PICTURE_SIDE = 64, 640
local AMBER, OPACITY = { 255, 150, 0 }, 0.55

-- Weaker evidence than this stays pale, so that noise does not look like a finding.
local CLEAR_STRENGTH = 0.2

---@param width number
---@param height number
---@param longest integer
---@return integer width
---@return integer height
local function fit(width, height, longest)
  local scale = longest / math.max(width, height)
  return math.max(math.floor(width * scale + 0.5), 1), math.max(math.floor(height * scale + 0.5), 1)
end

---Adds up a bell for each part.
---@param boxes mn.Tensor a row of left, top, width and height for each part
---@param weights mn.Tensor
---@param frame number[] the box to cover
---@return mn.Tensor
local function paint(boxes, weights, frame)
  local counts, bells, columns = { fit(frame[3], frame[4], SIDE) }, {}, boxes:transpose()
  for axis, count in ipairs(counts) do
    local step, sides = frame[axis + 2] / count, columns[axis + 2]:reshape(-1, 1)
    local places = frame[axis] + (tensor.range(count) - 0.5) * step
    local offsets = (places - columns[axis]:reshape(-1, 1) - sides / 2) / (0.6 * sides):maximum(step)
    bells[axis] = (-0.5 * offsets * offsets):exp()
  end
  return bells[2]:matmul(bells[1] * weights:reshape(-1, 1), { transpose = "left" }):maximum(0)
end

---@param image mn.Image
---@param class string
---@param odds mn.Tensor the logarithm of the class's: for the whole image, and then without each part
---@param boxes mn.Tensor what the view sees, and then each part, with its share of the credit
---@return mn.Evidence
local function new_evidence(image, class, odds, boxes)
  local width, height = image:size()
  local falls = (odds[1] - odds) * boxes:transpose()[5]
  local heat, seen = paint(boxes, falls, { 0, 0, width, height }), paint(boxes, falls, boxes[1]:totable())
  local hottest, columns = heat:argmax() - 1, heat:size(2)
  return setmetatable({
    image = image,
    class = class,
    heat = heat / math.max(heat:max(), CLEAR_STRENGTH),
    seen = seen / math.max(seen:max(), CLEAR_STRENGTH),
    x = (hottest % columns + 0.5) * width / columns,
    y = (hottest // columns + 0.5) * height / #heat,
    strength = heat:max(),
  }, Evidence)
end

---The image with the evidence laid over it in amber.
---@return mn.Image
function Evidence:overlay()
  local width, height = self.image:size()
  width, height = fit(width, height, PICTURE_SIDE)
  local picture = views.new():render(self.image, width, height):to_tensor():reshape(height, width, -1)
  local tint = OPACITY * images.from_tensor(self.heat):resize(width, height):to_tensor():reshape(height, width, 1)
  return images.from_tensor(picture * (1 - tint) + tint * tensor(AMBER), "u8")
end

---A figure of the image beside its overlay.
---@return mn.Figure
function Evidence:plot()
  local plain = views.new():render(self.image)
  return plot.sheet({ plain, self:overlay() }, { title = tostring(self), columns = 2, width = 900 })
end

---Shows that figure.
function Evidence:show()
  self:plot():show()
end

---@return string
function Evidence:__tostring()
  if self.strength < CLEAR_STRENGTH then
    return ("no one place speaks clearly for %s"):format(self.class)
  end
  return ("the evidence for %s is strongest at %.0f, %.0f"):format(self.class, self.x, self.y)
end

return new_evidence
