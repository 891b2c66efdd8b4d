---A few of a pool's images, which stand for it when a view is proposed or tried.
local fail = require "meniscus.fail"
local image = require "meniscus.image"
local notify = require "meniscus.notify"
local tensor = require "meniscus.tensor"

local sample = {}

local MEDIAN_IMAGES, MEDIAN_PIXELS = 31, 1 << 19

---Calls `work` on each of the first images, which are a random sample, until it has succeeded `count` times.
---@param pool mn.Pool
---@param count integer
---@param work fun(picture: mn.Image, name: string): any
---@param most? integer how many to try; ten times `count` by default
---@return any[] results
---@return string[] problems
function sample.each(pool, count, work, most)
  local results, problems = {}, {}
  for item = 1, math.min(#pool, most or (10 * count)) do
    local name = pool:names({ item })[1]
    local done, result = pcall(function()
      local picture <close> = pool:image(item)
      return work(picture, name)
    end)
    if done then
      results[#results + 1] = result
    else
      problems[#problems + 1] = ("%s: %s"):format(name, tostring(result):gsub("^[^%s]+:%d+: ", ""))
    end
    if #results == count then
      break
    end
  end
  return results, problems
end

---The size at which a picture has at most so many pixels.
---@param picture mn.Image
---@param pixels number
---@return integer width
---@return integer height
function sample.fit(picture, pixels)
  local width, height = picture:size()
  local zoom = math.min(1, math.sqrt(pixels / width / height))
  return math.ceil(width * zoom), math.ceil(height * zoom)
end

---Images of one size and format, each reduced.
---@class mn.Frames
---@field width integer of the originals
---@field height integer
---@field format mn.SampleFormat
---@field read integer the number of images that they were picked from
---@field [integer] any

---Reads a sample, and keeps the images of the commonest size and format.
---@param pool mn.Pool
---@param count integer
---@param reduce fun(picture: mn.Image): any
---@return mn.Frames
function sample.frames(pool, count, reduce)
  local kinds, common = {}, {}
  local read = sample.each(pool, count, function(picture)
    local format, width, height = picture:format(), picture:size()
    local key = table.concat({ format, width, height }, " ")
    kinds[key] = kinds[key] or { width = width, height = height, format = format }
    table.insert(kinds[key], reduce(picture))
    common = #kinds[key] > #common and kinds[key] or common
    return true
  end)
  common.read = #read
  return common
end

---What stays when the things that move are gone.
---@param pool mn.Pool
---@return mn.Image
function sample.median(pool)
  local frames = sample.frames(pool, MEDIAN_IMAGES, function(picture)
    return picture:resize(sample.fit(picture, MEDIAN_PIXELS)):grey():to_tensor()
  end)
  if #frames < 3 then
    fail("a median needs three images of one size, which %s lacks", pool.path)
  elseif #frames < frames.read then
    notify("the images differ in size or depth; the median is of those of %dx%d", frames.width, frames.height)
  end
  local median = tensor.stack(table.move(frames, 1, #frames, 1, {})):median(1)
  return image.from_tensor(median, frames.format):resize(frames.width, frames.height)
end

return sample
