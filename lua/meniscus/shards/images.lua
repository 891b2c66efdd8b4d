---The share of `embed` and `predict` that shards do: reading and encoding images. The rest takes little time.
local descriptions = require "meniscus.describe.descriptions"
local encoders = require "meniscus.encoder"
local fail = require "meniscus.fail"
local job = require "meniscus.shards.job"
local native = require "meniscus.native.pool"
local notify = require "meniscus.notify"
local pools = require "meniscus.pool"
local settings = require "meniscus.project.settings"
local views = require "meniscus.view"

local images = {}

---@param sources string[]
---@return string[] sources
local function without_tables(sources)
  for _, source in ipairs(sources) do
    if pools.is_table(source) then
      fail("%s is a table of features, so there are no images for shards to encode", source)
    end
  end
  return sources
end

---Features depend on the scale of 16-bit and float images, and a new pool's scale on all of its images.
---@param view mn.View
---@param share mn.native.Pool
---@param path string
local function fix_scales(view, share, path)
  local trial = views.new(view:text())
  share:cover(trial)
  if trial:text() ~= view:text() then
    notify("reading all of %s for its scale; to spare each shard that, run `meniscus status` on it first", path)
    native.open(path):cover(view)
  end
end

---@param paths string[]
---@param view mn.View
---@param readers mn.Encoder[]
---@param pool? string the path whose images may yet widen the view
local function encode(paths, view, readers, pool)
  local role, caches, recipes = assert(job.role), {}, {}
  for index, record in ipairs(role.records or {}) do
    caches[index] = record.folder .. "/cache"
  end
  for index, encoder in ipairs(readers) do
    recipes[index] = encoder:recipe()
  end
  role.depend_on { ["the view"] = view:text(), ["the encoder or its precision"] = table.concat(recipes, "\n") }
  for _, path in ipairs(paths) do
    local share = native.open(path, role.index and { shard = role.index, shards = role.count } or { caches = caches })
    role.depend_on({}, { ["the images in " .. path] = share:shard_sums(role.count) })
    if role.index and path == pool then
      fix_scales(view, share, path)
    end
    for _, encoder in ipairs(role.index and readers or {}) do
      local _, warning = share:encode(encoder, view)
      if warning then
        fail("%s", warning)
      end
    end
  end
  role.finish()
end

---Encodes images as a project would, without fitting its model.
---@param pool string
---@param given mn.ProjectOptions
---@param predicted? string[] the images to be classified; none means the pool's
function images.for_project(pool, given, predicted)
  if not job.role then
    return
  end
  local paths = without_tables(predicted and predicted[1] and predicted or { pool })
  local reading, store = settings.reading(pool, given)
  local encoder = reading.encoder --[[@as any]]
  encoder = type(encoder) == "userdata" and encoder or encoders.open(encoder, { precision = reading.precision })
  local described = predicted and store and descriptions.load(store)
  local second = described and encoders.open(described.encoder, { precision = encoder:precision() })
  encode(paths, reading.view, { encoder, second }, pool)
end

---@param model mn.Model
---@param sources string[]
function images.for_model(model, sources)
  if job.role then
    job.depend_on { ["the model"] = model:hash() }
    local paths = without_tables(sources)
    local view, encoder, second = model:readers()
    encode(paths, view, { encoder, second })
  end
end

return images
