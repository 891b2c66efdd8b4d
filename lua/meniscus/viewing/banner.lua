---Finds an instrument's banner: a band of one level, with some writing on it, that ends sharply at the picture.
local indices = require "meniscus.indices"
local tensor = require "meniscus.tensor"

local MOST_SHARE, LEAST_ROWS = 0.25, 4
local SAME_LEVEL, PLAIN = 12, 0.98
local SHARP_STEP, EDGE_ROWS = 0.5, 2

---@param strips mn.Tensor images x rows x columns, from the edge inwards
---@return integer rows
local function depth_of(strips)
  local level = strips:slice(2, 1, LEAST_ROWS):median()
  local plain = (strips - level):abs():le(SAME_LEVEL):mean(3):mean(1)
  local means, depth = plain:cumsum() / tensor.range(1, #plain), 0
  for row = LEAST_ROWS, #plain - EDGE_ROWS do
    local written = plain:slice(1, 1, row - EDGE_ROWS):min() < PLAIN
    local inside = plain:slice(1, row + EDGE_ROWS, #plain)
    local beyond = math.max(inside[1], inside:quantile(0.9) --[[@as number]])
    if written and means[row] > 0.5 and plain[row] - beyond > SHARP_STEP then
      depth = row + EDGE_ROWS
    end
  end
  return depth
end

---@param pictures mn.Image[] grey, from 0 to 255, and of one size
---@return integer top rows of banner
---@return integer bottom
local function find_banner(pictures)
  local width, height = pictures[1]:size()
  local rows, tops, bottoms = math.floor(height * MOST_SHARE), {}, {}
  if rows < 4 * LEAST_ROWS then
    return 0, 0
  end
  for index, picture in ipairs(pictures) do
    tops[index] = picture:crop(0, 0, width, rows):to_tensor()
    bottoms[index] = picture:crop(0, height - rows, width, rows):to_tensor():take(indices.range(rows, 1, -1))
  end
  return depth_of(tensor.stack(tops)), depth_of(tensor.stack(bottoms))
end

return find_banner
