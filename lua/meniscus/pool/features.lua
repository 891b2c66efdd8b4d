---A pool's images under one encoder, read from the cache.
local fail = require "meniscus.fail"
local notify = require "meniscus.notify"

---@class mn.CachedFeatures
---@field package pool mn.Pool
---@field package encoder mn.Encoder
---@field package native mn.native.Features
local Features = {}
Features.__index = Features

---@param self mn.CachedFeatures
local function encode(self)
  local native, warning = self.pool.native:encode(self.encoder, self.pool.view)
  self.native = native
  if warning then
    notify("the features could not be cached: %s. Set MENISCUS_CACHE to a folder with room.", warning)
  end
  require "meniscus.disk.cache".trim_now_and_then()
end

---Damage shows only when a row is read. The images concerned are then encoded again.
---@param self mn.CachedFeatures
---@param method "take"|"save"
---@param ... any
---@return any
local function read(self, method, ...)
  local result, damage = self.native[method](self.native, ...)
  if damage then
    local size = #self.pool
    encode(self)
    if #self.pool < size then
      fail("images in %s have changed since it was opened; open it again", self.pool.path)
    end
    result, damage = self.native[method](self.native, ...)
  end
  return damage and fail("%s", damage) or result
end

---@param items mn.Indices|integer[]
---@return mn.Tensor
function Features:take(items)
  return read(self, "take", items)
end

---@param items mn.Indices|integer[]
---@param path string of a `.npy` file
function Features:save(items, path)
  read(self, "save", items, path)
end

---Encodes what the cache lacks, and leaves out of the pool the images that cannot be read.
---@param pool mn.Pool
---@param encoder mn.Encoder
---@return mn.CachedFeatures
local function open(pool, encoder)
  local self = setmetatable({ pool = pool, encoder = encoder }, Features)
  encode(self)
  return self
end

return open
