---@meta meniscus.host.column

---The numbers along one axis of a plot, in double precision.
---@class mn.host.column
local column = {}

---Numbers that never change. Each is finite, or NaN for a missing one.
---@class mn.host.Column
---@operator len: integer
local Column = {}

---Copies numbers. Those beyond ±1e300 become missing.
---@param values number[]|mn.Tensor|mn.Indices
---@return mn.host.Column? column nil if a list holds anything else
---@return integer? position of that item
function column.new(values) end

---The numbers from 1 to `count`.
---@param count integer
---@return mn.host.Column
function column.counting(count) end

---One value.
---@param position integer
---@return number
function Column:at(position) end

---The least and greatest values, or infinity and minus infinity if there are none.
---@param positive? boolean count only values above 0
---@return number low
---@return number high
---@return boolean whole whether all are whole numbers
function Column:extent(positive) end

---The values that are not missing, in rising order.
---@param positive? boolean keep only values above 0
---@return mn.host.Column
function Column:sorted(positive) end

---The values at the positions that a `for` loop would visit.
---@param first integer
---@param last integer
---@param step integer
---@return mn.host.Column
function Column:stepped(first, last, step) end

---The values at some positions; missing where there is no such position.
---@param positions mn.host.Column
---@return mn.host.Column
function Column:select(positions) end

---(value − origin) × factor + offset, for each value.
---@param origin number
---@param factor number
---@param offset number
---@param logarithmic? boolean take each value's common logarithm first
---@return mn.host.Column
function Column:placed(origin, factor, offset, logarithmic) end

return column
