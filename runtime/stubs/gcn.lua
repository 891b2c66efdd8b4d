---@meta meniscus.gcn

---A graph convolutional network that turns the pixel graph of a silhouette into features.
---@class mn.gcn
local gcn = {}

---Two layers of ReLU(A H W + b), then a sum over the nodes.
---@class mn.Gcn
local Gcn = {}

---@class mn.GcnOptions
---@field channels? integer the width of both layers; 256 by default, and at most 4,096
---@field node_features? boolean whether nodes know their position, local width and degree; by default each is just 1
---@field random? mn.Random draws the weights; by default a generator with seed 0

---@class mn.GcnTuneOptions
---@field classes? integer how many there are; by default the largest label
---@field iterations? integer 1,000 by default
---@field random? mn.Random draws the splits and the classifiers; by default a generator with seed 0

---An untuned network, with Glorot weights and zero biases.
---```lua
---local frame = mn.droplets.draw({ back_pressure = -4.5, dwell_voltage = 62, dwell_time = 33 }, mn.random(1))
---print(mn.gcn.new { node_features = true }:embed { mn.graph.pixels(frame) })
---```
---@param options? mn.GcnOptions
---@return mn.Gcn
function gcn.new(options) end

---A network with these layers, in the form that `Gcn:layers` gives.
---@param first mn.Tensor|table
---@param second mn.Tensor|table
---@return mn.Gcn
function gcn.from_layers(first, second) end

---Reads a network that `Gcn:save` wrote, or the tuned one in an exported model.
---@param path string
---@return mn.Gcn
function gcn.load(path) end

---A row of features for each graph; zeros for one without nodes.
---@param graphs mn.PixelGraph[] from `mn.graph.pixels`
---@return mn.Tensor
function Gcn:embed(graphs) end

---The gradient of a loss at each layer, from its gradient at the features of `Gcn:embed`.
---@param graphs mn.PixelGraph[]
---@param slopes mn.Tensor|table a row for each graph
---@return mn.Tensor[] gradients laid out like the layers
function Gcn:backward(graphs, slopes) end

---Copies of the two layers. Each has a row of weights for each of its inputs, then one of biases.
---@return mn.Tensor[]
function Gcn:layers() end

---A copy that is tuned on a few labelled graphs, which must then stay out of any test set.
---Every 50 iterations the graphs are split 6:4. Every 10, a new MLP learns the larger part. Each iteration lowers its
---cross-entropy on the smaller part, and the network with the best weighted F1 there is kept.
---```lua
---local random, graphs, labels = mn.random(1), {}, {}
---for index = 1, 6 do
---  local settings = { back_pressure = -4.5, dwell_voltage = index <= 3 and 50 or 68, dwell_time = 33 }
---  graphs[index], labels[index] = mn.graph.pixels((mn.droplets.draw(settings, random))), index <= 3 and 1 or 2
---end
---print(mn.gcn.new { channels = 16 }:tune(graphs, labels, { iterations = 20 }))
---```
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
