---The work on a request that reads images. The server leaves it to a forked process.
local fail = require "meniscus.fail"
local image = require "meniscus.image"
local viewing = require "meniscus.viewing"

local pictures = {}

---@class mn.PictureOptions
---@field size integer the longest side at most
---@field as_model boolean
---@field black? number
---@field white? number

---@param picture mn.Image
---@param size integer
---@return integer width
---@return integer height
local function fit(picture, size)
  local width, height = picture:size()
  local zoom = math.min(1, size / math.max(width, height))
  return math.max(1, math.floor(width * zoom + 0.5)), math.max(1, math.floor(height * zoom + 0.5))
end

---The values that the model takes for black and white.
---@param pool mn.Pool
---@param picture mn.Image
---@return number black
---@return number white
local function scale_of(pool, picture)
  local black, white = pool.view:scale(picture:format())
  return black or 0, white or 255
end

---@param pool mn.Pool
---@param item integer
---@param options mn.PictureOptions
---@return mn.Image picture of 8 bits
function pictures.render(pool, item, options)
  local picture = pool:image(item)
  local low, high = scale_of(pool, picture)
  local black, white = options.black or low, options.white or high
  if options.as_model then
    picture = pool.view:render(picture)
    black, white = (black - low) / (high - low) * 255, (white - low) / (high - low) * 255
  end
  picture = picture:resize(fit(picture, options.size))
  if picture:format() == "u8" and black == 0 and white == 255 then
    return picture
  end
  return image.from_tensor((picture:to_tensor() - black) * (255 / (white - black)), "u8")
end

---@param pool mn.Pool
---@param item integer
---@return table facts
function pictures.facts(pool, item)
  local picture = pool:image(item)
  local facts = { format = picture:format() }
  facts.width, facts.height, facts.channels = picture:size()
  facts.low, facts.high = picture:range()
  facts.black, facts.white = scale_of(pool, picture)
  return facts
end

---@param pool mn.Pool
---@param region any
---@return string view the pool's with that region, as text
function pictures.with_region(pool, region)
  if region ~= false and type(region) ~= "table" then
    fail("a region is its left, top, width and height, or false for the whole image")
  end
  return viewing.change(pool, { region = region }):text()
end

return pictures
