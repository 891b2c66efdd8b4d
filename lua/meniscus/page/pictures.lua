---The work on a request that reads images, or many names. The server leaves it to a forked process.
local fail = require "meniscus.fail"
local image = require "meniscus.image"
local indices = require "meniscus.indices"
local runs = require "meniscus.model.runs"
local viewing = require "meniscus.viewing"

local pictures = {}

local NEIGHBOURS, SEARCHED_NAMES = 12, 10000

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

---Sorts frame_9 before frame_10.
---@param name string
---@return string
local function counting_order(name)
  return name:gsub("%d+", function(digits)
    return ("0"):rep(20 - #digits) .. digits
  end) .. name
end

---The frames around an image in its run.
---@param pool mn.Pool
---@param item integer
---@return { items: integer[], index: integer } neighbours `index` is the image's own place, from 0
function pictures.neighbours(pool, item)
  local entry = pool.native:first_entries({ item })[1]
  local first, last = math.max(1, entry - SEARCHED_NAMES), math.min(pool.native:entry_count(), entry + SEARCHED_NAMES)
  local entries, own = indices.range(first, last), entry - first + 1
  local names, run_names, keys, entry_of = pool.native:names(entries), runs.names(pool, entries), {}, {}
  for index, name in ipairs(names) do
    if run_names[index] == run_names[own] then
      keys[#keys + 1] = counting_order(name)
      entry_of[keys[#keys]] = entries[index]
    end
  end
  table.sort(keys)
  local place = 1
  while entry_of[keys[place]] ~= entry do
    place = place + 1
  end
  local near = {}
  for index = math.max(1, place - NEIGHBOURS), math.min(#keys, place + NEIGHBOURS) do
    near[#near + 1] = entry_of[keys[index]]
  end
  return { items = pool.native:items(near):totable(), index = math.min(place - 1, NEIGHBOURS) }
end

return pictures
