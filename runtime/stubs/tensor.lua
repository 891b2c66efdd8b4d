---@meta meniscus.tensor

---Arrays of 32-bit floats with up to four axes. Call the module on nested lists to make one.
---Axes and indices count from 1, or from -1 at the end. Every result is a new tensor.
---```lua
---local t = mn.tensor { { 1, 2 }, { 3, 4 } }
---print((t - t:mean(1)) / t:std(1))
---```
---@class mn.tensor
---@overload fun(elements: table): mn.Tensor
local tensor = {}

---An array of floats. `+ - * / ^ % //` work element by element, with NumPy's broadcasting.
---`t[i]` is a number or a copy of a row, `t[indices]` and `t[mask]` select, and all three can be assigned to.
---`#t` is the length of the first axis, and `==` compares shapes and elements.
---```lua
---local t = mn.tensor { 3, -1, 4, -1, 5 }
---t[t:lt(0)] = 0
---print(t[-1], t[{ 1, 2 }] * 2)
---```
---@class mn.Tensor
---@operator add(mn.Operand): mn.Tensor
---@operator sub(mn.Operand): mn.Tensor
---@operator mul(mn.Operand): mn.Tensor
---@operator div(mn.Operand): mn.Tensor
---@operator pow(mn.Operand): mn.Tensor
---@operator mod(mn.Operand): mn.Tensor
---@operator idiv(mn.Operand): mn.Tensor
---@operator unm: mn.Tensor
---@operator len: integer
---@field [integer|integer[]|mn.Indices|mn.Tensor] any
local Tensor = {}

---@alias mn.Operand mn.Tensor|number|table

---A tensor of zeros.
---@param ... integer|integer[] the shape
---@return mn.Tensor
function tensor.zeros(...) end

---A tensor of ones.
---@param ... integer|integer[] the shape
---@return mn.Tensor
function tensor.ones(...) end

---A tensor with one value throughout.
---@param shape integer|integer[]
---@param value number
---@return mn.Tensor
function tensor.full(shape, value) end

---The identity matrix.
---@param size integer
---@return mn.Tensor
function tensor.identity(size) end

---The numbers of the loop `for x = first, last, step`; `range(n)` is 1 to n.
---@param first number
---@param last? number
---@param step? number
---@return mn.Tensor
function tensor.range(first, last, step) end

---Evenly spaced numbers, including both ends.
---@param first number
---@param last number
---@param count integer
---@return mn.Tensor
function tensor.linspace(first, last, count) end

---Joins tensors along an axis that they have.
---@param parts (mn.Tensor|table)[]
---@param axis? integer the first by default
---@return mn.Tensor
function tensor.concat(parts, axis) end

---Joins tensors of one shape along a new axis.
---@param parts (mn.Tensor|table)[]
---@param axis? integer the first by default
---@return mn.Tensor
function tensor.stack(parts, axis) end

---Reads a NumPy `.npy` file, or a `.csv` file of numbers.
---```lua
---mn.tensor.identity(3):save("identity.npy")
---print(mn.tensor.load("identity.npy"))
---```
---@param path string
---@return mn.Tensor
function tensor.load(path) end

---Writes CSV if the path ends in `.csv`, and else a NumPy `.npy` file.
---@param path string
function Tensor:save(path) end

---The elements as nested Lua lists.
---@return table
function Tensor:totable() end

---The length of each axis.
---@return integer[]
function Tensor:shape() end

---The length of one axis, or else the number of elements.
---@param axis? integer
---@return integer
function Tensor:size(axis) end

---A tensor with the same elements.
---@return mn.Tensor
function Tensor:copy() end

---The same elements in another shape. One length may be -1, for whatever fits.
---@param ... integer|integer[] the shape
---@return mn.Tensor
function Tensor:reshape(...) end

---Swaps two axes, by default the first and the last.
---@param axis? integer
---@param other_axis? integer
---@return mn.Tensor
function Tensor:transpose(axis, other_axis) end

---A matrix's diagonal, or the square matrix with a vector on its diagonal.
---@return mn.Tensor
function Tensor:diagonal() end

---One element.
---@param ... integer an index for each axis
---@return number
function Tensor:get(...) end

---Changes one element, as in `t:set(row, column, value)`.
---@param ... number an index for each axis, then the value
function Tensor:set(...) end

---The part from `first` to `last` along an axis.
---@param axis integer
---@param first integer
---@param last? integer the end by default
---@return mn.Tensor
function Tensor:slice(axis, first, last) end

---The given positions along an axis, in the given order.
---@param indices mn.Indices|integer[]
---@param axis? integer the first by default
---@return mn.Tensor
function Tensor:take(indices, axis) end

---Releases the memory now, without waiting for the collector.
function Tensor:free() end

---The magnitude of each element.
---@return mn.Tensor
function Tensor:abs() end

---The square root of each element.
---@return mn.Tensor
function Tensor:sqrt() end

---The exponential of each element.
---@return mn.Tensor
function Tensor:exp() end

---The natural logarithm of each element.
---@return mn.Tensor
function Tensor:log() end

---The hyperbolic tangent of each element.
---@return mn.Tensor
function Tensor:tanh() end

---The logistic function of each element.
---@return mn.Tensor
function Tensor:sigmoid() end

---The sine of each element.
---@return mn.Tensor
function Tensor:sin() end

---The cosine of each element.
---@return mn.Tensor
function Tensor:cos() end

---Rounds down.
---@return mn.Tensor
function Tensor:floor() end

---Rounds up.
---@return mn.Tensor
function Tensor:ceil() end

---Rounds to the nearest whole number, and halves to the even one.
---@return mn.Tensor
function Tensor:round() end

---The sign of each element: -1, 0 or 1.
---@return mn.Tensor
function Tensor:sign() end

---A mask of the elements that are NaN.
---@return mn.Tensor
function Tensor:isnan() end

---A mask of the elements that are neither infinite nor NaN.
---@return mn.Tensor
function Tensor:isfinite() end

---Limits each element to a range.
---@param low? number
---@param high? number
---@return mn.Tensor
function Tensor:clamp(low, high) end

---The larger of each pair of elements.
---@param other mn.Operand
---@return mn.Tensor
function Tensor:maximum(other) end

---The smaller of each pair of elements.
---@param other mn.Operand
---@return mn.Tensor
function Tensor:minimum(other) end

---A mask: 1 where an element is less than the other, else 0.
---@param other mn.Operand
---@return mn.Tensor
function Tensor:lt(other) end

---A mask: 1 where an element is at most the other, else 0.
---@param other mn.Operand
---@return mn.Tensor
function Tensor:le(other) end

---A mask: 1 where an element is greater than the other, else 0.
---@param other mn.Operand
---@return mn.Tensor
function Tensor:gt(other) end

---A mask: 1 where an element is at least the other, else 0.
---@param other mn.Operand
---@return mn.Tensor
function Tensor:ge(other) end

---A mask: 1 where an element is equal to the other, else 0.
---@param other mn.Operand
---@return mn.Tensor
function Tensor:eq(other) end

---A mask: 1 where an element is not equal to the other, else 0.
---@param other mn.Operand
---@return mn.Tensor
function Tensor:ne(other) end

---Takes from `chosen` where this mask is not 0, and from `otherwise` elsewhere.
---```lua
---local t = mn.tensor { -2, 0.5, 3 }
---print(t:gt(0):where(t, t / 10))
---```
---@param chosen mn.Operand
---@param otherwise mn.Operand
---@return mn.Tensor
function Tensor:where(chosen, otherwise) end

---The positions of the elements that are not 0, counted row after row.
---@return mn.Indices
function Tensor:nonzero() end

---Whether the shapes match and every difference is within `absolute + relative * |other|`.
---@param other mn.Tensor|table
---@param relative? number 1e-5 by default
---@param absolute? number 1e-6 by default
---@return boolean
function Tensor:allclose(other, relative, absolute) end

---The sum along an axis, or of everything.
---```lua
---local t = mn.tensor { { 1, 3 }, { 2, 2 } }
---print(t:sum(), t:sum(1), t / t:sum(2, true))
---```
---@param axis integer
---@param keep? boolean keeps the axis, with length 1, for broadcasting
---@return mn.Tensor
---@overload fun(self: mn.Tensor): number
function Tensor:sum(axis, keep) end

---The mean along an axis, or of everything.
---@param axis integer
---@param keep? boolean keeps the axis, with length 1, for broadcasting
---@return mn.Tensor
---@overload fun(self: mn.Tensor): number
function Tensor:mean(axis, keep) end

---The population variance along an axis, or of everything.
---@param axis integer
---@param keep? boolean keeps the axis, with length 1, for broadcasting
---@return mn.Tensor
---@overload fun(self: mn.Tensor): number
function Tensor:var(axis, keep) end

---The population standard deviation along an axis, or of everything.
---@param axis integer
---@param keep? boolean keeps the axis, with length 1, for broadcasting
---@return mn.Tensor
---@overload fun(self: mn.Tensor): number
function Tensor:std(axis, keep) end

---The Euclidean length along an axis, or of everything.
---@param axis integer
---@param keep? boolean keeps the axis, with length 1, for broadcasting
---@return mn.Tensor
---@overload fun(self: mn.Tensor): number
function Tensor:norm(axis, keep) end

---The smallest element along an axis, or of everything.
---@param axis integer
---@param keep? boolean keeps the axis, with length 1, for broadcasting
---@return mn.Tensor
---@overload fun(self: mn.Tensor): number
function Tensor:min(axis, keep) end

---The largest element along an axis, or of everything.
---@param axis integer
---@param keep? boolean keeps the axis, with length 1, for broadcasting
---@return mn.Tensor
---@overload fun(self: mn.Tensor): number
function Tensor:max(axis, keep) end

---The median along an axis, or of everything.
---@param axis integer
---@param keep? boolean keeps the axis, with length 1, for broadcasting
---@return mn.Tensor
---@overload fun(self: mn.Tensor): number
function Tensor:median(axis, keep) end

---A linearly interpolated quantile along an axis, or of everything.
---@param share number from 0 to 1
---@param axis integer
---@param keep? boolean keeps the axis, with length 1, for broadcasting
---@return mn.Tensor
---@overload fun(self: mn.Tensor, share: number): number
function Tensor:quantile(share, axis, keep) end

---Whether some element is not 0; along an axis, a mask.
---@param axis integer
---@param keep? boolean keeps the axis, with length 1, for broadcasting
---@return mn.Tensor
---@overload fun(self: mn.Tensor): boolean
function Tensor:any(axis, keep) end

---Whether no element is 0; along an axis, a mask.
---@param axis integer
---@param keep? boolean keeps the axis, with length 1, for broadcasting
---@return mn.Tensor
---@overload fun(self: mn.Tensor): boolean
function Tensor:all(axis, keep) end

---Where the first smallest element is along an axis, or among all, counted row after row.
---@param axis integer
---@return mn.Indices
---@overload fun(self: mn.Tensor): integer
function Tensor:argmin(axis) end

---Where the first largest element is along an axis, or among all, counted row after row.
---@param axis integer
---@return mn.Indices
---@overload fun(self: mn.Tensor): integer
function Tensor:argmax(axis) end

---Running sums along an axis.
---@param axis? integer the last by default
---@return mn.Tensor
function Tensor:cumsum(axis) end

---Turns scores into probabilities that sum to 1 along an axis.
---@param axis? integer the last by default
---@return mn.Tensor
function Tensor:softmax(axis) end

---Scales each row to unit length. Rows of zeros stay zero.
---@param axis? integer the last by default
---@return mn.Tensor
function Tensor:normalise(axis) end

---Sorts along an axis, with NaN last.
---@param axis? integer the last by default
---@param descending? boolean
---@return mn.Tensor
function Tensor:sort(axis, descending) end

---The positions that sort along an axis, row after row. Ties keep their order, and NaN is last.
---@param axis? integer the last by default
---@param descending? boolean
---@return mn.Indices
function Tensor:argsort(axis, descending) end

---The k largest elements along an axis (all, if there are fewer), descending, with NaN last.
---```lua
---print(mn.tensor { 0.1, 0.7, 0.2 }:top(2))
---```
---@param k integer
---@param axis? integer the last by default
---@return mn.Tensor values
---@return mn.Indices positions row after row; ties go to the lower one
function Tensor:top(k, axis) end

---@class mn.MatmulOptions
---@field transpose? "neither"|"left"|"right"|"both" the operands to use transposed, which costs no copy

---The matrix product of matrices or vectors.
---```lua
---local x = mn.random(1):normal(100, 3)
---print(x:matmul(x, { transpose = "left" }) / #x)
---```
---@param other mn.Tensor|table
---@param options? mn.MatmulOptions
---@return mn.Tensor product a number for two vectors
function Tensor:matmul(other, options) end

---The sum of the products of two tensors of one shape.
---@param other mn.Tensor|table
---@return number
function Tensor:dot(other) end

---The outer product of two vectors.
---@param other mn.Tensor|table
---@return mn.Tensor
function Tensor:outer(other) end

---The squared Euclidean distance from each row to each of the other's rows.
---@param other? mn.Tensor|table this matrix by default
---@return mn.Tensor
function Tensor:squared_distances(other) end

---@class mn.SolveOptions
---@field assume? "general"|"positive"|"lower"|"upper" positive definite (by Cholesky) and triangular are faster

---The x for which `self:matmul(x)` is `right`.
---```lua
---local a = mn.tensor { { 2, 1 }, { 1, 3 } }
---print(a:solve({ 3, 5 }, { assume = "positive" }))
---```
---@param right mn.Tensor|table a vector or a matrix
---@param options? mn.SolveOptions
---@return mn.Tensor
function Tensor:solve(right, options) end

---The inverse of a square matrix.
---@param options? mn.SolveOptions
---@return mn.Tensor
function Tensor:inverse(options) end

---The lower triangular factor of a positive definite matrix.
---@return mn.Tensor
function Tensor:cholesky() end

---The largest eigenvalues of a symmetric matrix, and their vectors.
---```lua
---print(mn.tensor { { 2, 1 }, { 1, 2 } }:eigen(1))
---```
---@param k? integer all by default, or if there are fewer
---@return mn.Tensor values descending
---@return mn.Tensor vectors as unit columns, each with its component of greatest magnitude positive
function Tensor:eigen(k) end

---@class mn.KmeansOptions
---@field random? mn.Random for the k-means++ start; `mn.random(0)` by default
---@field iterations? integer the most rounds, 100 by default

---Groups the rows into k clusters.
---```lua
---print(mn.tensor { { 0, 0 }, { 0, 1 }, { 9, 9 } }:kmeans(2))
---```
---@param k integer
---@param options? mn.KmeansOptions
---@return mn.Tensor centres
---@return mn.Indices assignment each row's nearest centre
function Tensor:kmeans(k, options) end

return tensor
