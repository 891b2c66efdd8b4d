---@meta meniscus.native.forest

---Extremely randomised trees, for process maps.
---@class mn.native.forest
local forest = {}

---@class mn.native.Forest
local Forest = {}

---@param points mn.Tensor|table
---@param labels mn.Indices|integer[]
---@param random mn.Random
---@param options { classes: integer, trees: integer, sample: integer } `sample` is the most rows that a tree sees
---@return mn.native.Forest
function forest.fit(points, labels, random, options) end

---Each class's share of the vote, for each row.
---@param points mn.Tensor|table
---@return mn.Tensor
function Forest:probabilities(points) end

---For each column, the Gini impurity that its splits removed beyond what chance would have.
---@return mn.Tensor
function Forest:gains() end

---Releases the memory now, without waiting for the collector.
function Forest:free() end

return forest
