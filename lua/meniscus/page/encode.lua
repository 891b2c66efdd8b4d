---The worker that fills the feature cache: first with the labelled images, and then in the pool's order, in which any
---beginning is a random sample. It works in slices, so that little is lost when it is ended.
local Workers = require "meniscus.page.workers"
local cache_features = require "meniscus.pool.features"
local descriptions = require "meniscus.describe.descriptions"
local gather = require "meniscus.project.gather"
local indices = require "meniscus.indices"
local notify = require "meniscus.notify"
local process = require "meniscus.host.process"
local tensor = require "meniscus.tensor"

local FIRST_SLICE, SLICE_SECONDS = 32, 3

---@param pool mn.Pool
---@param items mn.Indices|integer[]
---@return mn.Tensor mask
local function mask_of(pool, items)
  local mask = tensor.zeros(#pool)
  mask[items] = 1
  return mask
end

---@param slice mn.Pool
---@param encoders mn.Encoder[]
local function encode_slice(slice, encoders)
  for _, encoder in ipairs(encoders) do
    cache_features(slice, encoder)
  end
  collectgarbage() -- which closes the cache's files
  for _, problem in ipairs(slice:problems()) do
    notify("left out: %s", problem.message)
  end
end

---@param project mn.Project
---@param store mn.Store
---@param board mn.Board
local function encode(project, store, board)
  io.stderr:write(Workers.OPENED, "\n")
  local pool, described = project.pool, descriptions.load(store)
  local encoders = { pool:open_encoder(), described and require "meniscus.describe.language".encoder(described, pool) }
  local cached, labelled = tensor.ones(#pool), mask_of(pool, gather(store, pool).items)
  for _, encoder in ipairs(encoders) do
    cached = cached * mask_of(pool, pool.native:cached(encoder, pool.view))
  end
  local urgent = labelled:gt(cached):nonzero()
  local missing = indices.concat { urgent, (cached + labelled):eq(0):nonzero() }

  local done, size = 0, FIRST_SLICE
  while done < #missing do
    board:put("encoded", { count = #pool - #missing + done, first = done < #urgent and 0 or missing[done + 1] - 1 })
    local started, last = process.clock(), math.min(done + size, #missing)
    encode_slice(pool:part(missing:slice(done + 1, last)), encoders)
    done, size = last, math.ceil(size * math.min(2, SLICE_SECONDS / (process.clock() - started)))
    size = math.max(size, FIRST_SLICE)
  end
  board:put("encoded", { count = #pool, first = #pool, finished = true })
end

return encode
