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
---@return any[] results
---@return string[] problems
function sample.each(pool, count, work)
  local results, problems = {}, {}
  for item = 1, math.min(#pool, 10 * count) do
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

---@param picture mn.Image
---@return string
function sample.size_of(picture)
  return ("%dx%d"):format(picture:size())
end

---What stays when the things that move are gone.
---@param pool mn.Pool
---@return mn.Image
function sample.median(pool)
  local groups, common = {}, nil
  sample.each(pool, MEDIAN_IMAGES, function(picture)
    local key, width, height = sample.size_of(picture) .. " " .. picture:format(), picture:size()
    local group = groups[key] or { key = key, width = width, height = height, format = picture:format() }
    group[#group + 1] = picture:resize(sample.fit(picture, MEDIAN_PIXELS)):grey():to_tensor()
    groups[key], common = group, common and #common >= #group and common or group
    return true
  end)
  if not common or #common < 3 then
    fail("a median needs three images of one size, which %s lacks", pool.path)
  elseif next(groups, next(groups)) then
    notify("the images differ in size or depth; the median is of the commonest kind, %s", common.key)
  end
  local median = tensor.stack(table.move(common, 1, #common, 1, {})):median(1)
  return image.from_tensor(median, common.format):resize(common.width, common.height)
end

return sample
