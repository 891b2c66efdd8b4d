---@meta meniscus.replay

---Prioritised experience replay on a sum tree (Schaul et al. 2015).
---@class mn.replay
local replay = {}

---Experiences, which may be any Lua values, and their priorities. `#buffer` is how many it holds.
---@class mn.Replay
---@operator len: integer
local Replay = {}

---@class mn.ReplayOptions
---@field capacity? integer beyond which the oldest experience is dropped; 500 by default, and at most 2^24
---@field alpha? number 0 draws uniformly, 1 in proportion to the TD error; 0.5 by default
---@field beta? number how far the weights make up for that, from 0 to 1; 0.5 by default

---An empty buffer.
---```lua
---local buffer = mn.replay.new { capacity = 100 }
---buffer:update({ buffer:add("dull"), buffer:add("surprising") }, { 0.1, 4 })
---local experiences, slots, weights = buffer:sample(8, mn.random(1))
---print(table.concat(experiences, " "), slots, weights)
---```
---@param options? mn.ReplayOptions
---@return mn.Replay
function replay.new(options) end

---Keeps an experience, at the largest priority so far.
---@param experience any
---@return integer slot
function Replay:add(experience) end

---Draws experiences in proportion to their priorities, with replacement.
---@param count integer
---@param random mn.Random
---@return any[] experiences
---@return mn.Indices slots
---@return mn.Tensor weights for the loss; the largest is 1
function Replay:sample(count, random) end

---Sets each slot's priority to (|TD error| + 1.2e-7) ^ alpha.
---@param slots mn.Indices|integer[]
---@param errors mn.Tensor|number[]
function Replay:update(slots, errors) end

---Releases the memory now, without waiting for the collector.
function Replay:free() end

return replay
