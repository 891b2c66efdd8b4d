---@meta meniscus.random

---Seeded random numbers. Call the module with a seed, and a stream if you need several independent generators.
---```lua
---local random = mn.random(42)
---print(random:normal(2, 3), random:sample(1000, 5), random:pick { "front", "exit" })
---```
---@class mn.random
---@overload fun(seed: integer, stream?: integer): mn.Random
local random = {}

---A generator. The same seed and stream always give the same numbers.
---@class mn.Random
local Random = {}

---Numbers from 0 up to but not including 1: a tensor, or one number without a shape.
---@param length integer|integer[] of the first axis, or the whole shape
---@param ... integer of the other axes
---@return mn.Tensor
---@overload fun(self: mn.Random): number
function Random:uniform(length, ...) end

---Normal numbers with mean 0 and deviation 1: a tensor, or one number without a shape.
---@param length integer|integer[] of the first axis, or the whole shape
---@param ... integer of the other axes
---@return mn.Tensor
---@overload fun(self: mn.Random): number
function Random:normal(length, ...) end

---A whole number from `low` to `high`; `integer(n)` is from 1 to n.
---@param low integer
---@param high? integer
---@return integer
function Random:integer(low, high) end

---One entry of a list.
---@param list any[]|mn.Indices|mn.Tensor
---@return any
function Random:pick(list) end

---The positions 1 to n in random order.
---@param n integer
---@return mn.Indices
function Random:permutation(n) end

---Draws k distinct positions from 1 to n, in random order.
---@param n integer
---@param k integer
---@return mn.Indices
function Random:sample(n, k) end

---One position, drawn in proportion to its weight.
---@param weights mn.Tensor|number[]
---@return integer
function Random:weighted(weights) end

---Puts a Lua list in random order, in place.
---@param list any[]
---@return any[] list
function Random:shuffle(list) end

---Releases the generator now, without waiting for the collector.
function Random:free() end

return random
