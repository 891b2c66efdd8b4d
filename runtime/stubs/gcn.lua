---@meta meniscus.gcn

---A graph convolutional network that turns the pixel graph of a silhouette into features.
---@class mn.gcn
local gcn = {}

---Two layers of ReLU(A H W + b), then a sum over the nodes.
---@class mn.Gcn
local Gcn = {}

---@class mn.GcnOptions
---@field channels? integer the width of both layers; 256 by default
---@field node_features? boolean whether nodes know their position, local width and degree; by default each is just 1
---@field random? mn.Random draws the weights; by default a generator with seed 0

---@class mn.GcnTuneOptions
---@field classes? integer how many there are; by default the largest label
---@field iterations? integer 1,000 by default
---@field random? mn.Random draws the splits and the classifiers; by default a generator with seed 0

---An untuned network.
---@param options? mn.GcnOptions
---@return mn.Gcn
function gcn.new(options) end

---Reads a network that `Gcn:save` wrote.
---@param path string
---@return mn.Gcn
function gcn.load(path) end

---A row of features for each graph.
---@param graphs mn.PixelGraph[] from `mn.graph.pixels`
---@return mn.Tensor
function Gcn:embed(graphs) end

---A copy that is tuned on a few labelled graphs.
---@param graphs mn.PixelGraph[]
---@param labels mn.Indices|integer[] each graph's class, from 1
---@param options? mn.GcnTuneOptions
---@return mn.Gcn tuned
---@return number weighted_f1 the best that was seen on the held-out part, which is optimistic
function Gcn:tune(graphs, labels, options) end

---Writes the network as a safetensors file.
---@param path string
function Gcn:save(path) end

---Releases the memory now, without waiting for the collector.
function Gcn:free() end

return gcn
