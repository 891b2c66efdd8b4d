---@meta meniscus.graph

---Nearest neighbours and the sparse graphs that they make, graphs of silhouettes, and assignments.
---@class mn.graph
local graph = {}

---Weighted edges between nodes, held as a sparse matrix. `#graph` is the number of nodes.
---@class mn.Graph
---@operator len: integer
local Graph = {}

---@class mn.NearestOptions
---@field k? integer 10 by default; all the candidates if there are fewer
---@field metric? "euclidean"|"manhattan" Euclidean by default
---@field queries? mn.Tensor rows to search for; by default, each point looks for its nearest others

---@class mn.ConnectOptions: mn.NearestOptions
---@field weights? "rank"|"heat"|"one" 1 / rank scaled to sum to 1 (the default), exp(-distance / dimensions), or 1

---Finds the k nearest rows of `points`. A query's result is the same alone or in any batch.
---```lua
---print(mn.graph.nearest(mn.tensor { { 0, 0 }, { 3, 4 }, { 0, 1 } }, { k = 1 }))
---```
---@param points mn.Tensor|table
---@param options? mn.NearestOptions
---@return mn.Indices neighbours k for each query in turn
---@return mn.Tensor distances a row for each query, ascending, with ties to the lower index
function graph.nearest(points, options) end

---The graph with edges from each point, or each query, to its k nearest points.
---```lua
---local points = mn.random(1):normal(50, 4)
---local graph = mn.graph.connect(points, { metric = "manhattan", weights = "heat" })
---print(graph:symmetrise("union"):density():argmax())
---```
---@param points mn.Tensor|table
---@param options? mn.ConnectOptions
---@return mn.Graph
function graph.connect(points, options) end

---Gives each row a column of its own, so that the sum of their gains is largest.
---```lua
---print(mn.graph.assign { { 9, 8 }, { 7, 1 } })
---```
---@param gains mn.Tensor|table with at least as many columns as rows
---@return mn.Indices columns
function graph.assign(gains) end

---The graph with every edge in both directions.
---@param how "sum"|"union" an edge that had both directions weighs their sum, or the larger
---@return mn.Graph
function Graph:symmetrise(how) end

---The ends and the weights of one node's edges.
---@param node integer
---@return mn.Indices nodes
---@return mn.Tensor weights
function Graph:neighbours(node) end

---The sum of the weights of each node's edges.
---@return mn.Tensor
function Graph:degrees() end

---The mean weight of each node's edges, or 0 if it has none.
---@return mn.Tensor
function Graph:density() end

---The weights as a matrix, with a row for each node.
---@return mn.Tensor
function Graph:dense() end

---The product with a tensor: for each node, the weighted sum of its neighbours' rows.
---@param tensor mn.Tensor|table
---@return mn.Tensor
function Graph:matmul(tensor) end

---Releases the memory now, without waiting for the collector.
function Graph:free() end

---The filled cells of a shrunken silhouette, joined by exp(-sqrt(Manhattan distance)). `#graph` counts them.
---@class mn.PixelGraph
---@operator len: integer
local PixelGraph = {}

---@class mn.PixelOptions
---@field size? integer cells along the image's longer side, which are never smaller than pixels; 64 by default
---@field nodes? integer the cells grow until there are no more nodes than this; 384 by default, and at most 2,048
---@field view? mn.View finds the silhouette; a plain view by default
---@field silhouette? boolean the image is a silhouette already: 8 bits, and 0 on the background

---The graph of an image's silhouette, for `mn.gcn`. Thin parts stay joined, and separate objects stay apart.
---An image with nothing in it has no nodes.
---```lua
---local frame = mn.droplets.draw({ back_pressure = -4.5, dwell_voltage = 62, dwell_time = 33 }, mn.random(1))
---print(mn.graph.pixels(frame))
---```
---@param image mn.Image
---@param options? mn.PixelOptions
---@return mn.PixelGraph
function graph.pixels(image, options) end

---Each node's column and row, as offsets from the objects' left and top, in reading order.
---@return mn.Tensor
function PixelGraph:cells() end

---Each node's x, y, local width and degree, scaled to lie mostly between 0 and 1.
---@return mn.Tensor
function PixelGraph:features() end

---The edges' weights as a matrix. Those below 0.0001, and the diagonal, are 0.
---@return mn.Tensor
function PixelGraph:dense() end

---Releases the memory now, without waiting for the collector.
function PixelGraph:free() end

return graph
