---@meta meniscus.indices

---Lists of positions, for selecting from tensors. Call the module on a Lua list to make one.
---```lua
---local labels = mn.indices { 2, 1, 2 }
---print(labels:counts(2), table.concat(labels:lookup { "good", "crack" }, " "))
---```
---@class mn.indices
---@overload fun(list: integer[]): mn.Indices
local indices = {}

---A fixed list of positions, with `#`, `[i]`, `==` and `ipairs`. A Lua list does wherever one is accepted.
---@class mn.Indices
---@operator len: integer
---@field [integer] integer
local Indices = {}

---The positions of the loop `for i = first, last, step`; `range(n)` is 1 to n.
---@param first integer
---@param last? integer
---@param step? integer
---@return mn.Indices
function indices.range(first, last, step) end

---Joins lists of positions.
---@param parts (mn.Indices|integer[])[]
---@return mn.Indices
function indices.concat(parts) end

---The positions as a Lua list.
---@return integer[]
function Indices:totable() end

---The positions as a vector, which is exact up to 2^24.
---@return mn.Tensor
function Indices:totensor() end

---The entries at the given positions.
---@param positions mn.Indices|integer[]
---@return mn.Indices
function Indices:take(positions) end

---The entries from `first` to `last`.
---@param first integer
---@param last? integer the end by default
---@return mn.Indices
function Indices:slice(first, last) end

---A matrix with a row for each entry: 1 in its column, and 0 elsewhere.
---@param classes integer the number of columns
---@return mn.Tensor
function Indices:one_hot(classes) end

---How often each of 1 to `classes` occurs.
---@param classes integer
---@return mn.Tensor
function Indices:counts(classes) end

---A Lua list of `list[i]` for each entry i.
---@param list any[]
---@return any[]
function Indices:lookup(list) end

---Releases the memory now, without waiting for the collector.
function Indices:free() end

return indices
