---@meta meniscus.mlp

---A multilayer perceptron for classifying, which trains as scikit-learn's `MLPClassifier` does.
---@class mn.mlp
local mlp = {}

---A fitted multilayer perceptron.
---@class mn.Mlp
local Mlp = {}

---@class mn.MlpOptions
---@field classes? integer how many there are; by default the largest label
---@field hidden? integer[] the widths of up to 8 hidden layers; { 128, 128 } by default
---@field random? mn.Random draws the first weights and the batches; by default a generator with seed 0
---@field epochs? integer the most passes over the rows; 200 by default
---@field batch? integer the most rows in a step; 200 by default
---@field rate? number Adam's learning rate; 0.001 by default
---@field penalty? number the strength of the L2 penalty; 0.0001 by default
---@field tolerance? number training ends after 11 epochs in a row that gain less than this; 0.0001 by default

---Trains a new network on labelled rows.
---```lua
---local network = mn.mlp.fit({ { 0, 0 }, { 0, 1 }, { 1, 0 }, { 1, 1 } }, { 1, 2, 2, 1 }, { random = mn.random(1) })
---print(network:probabilities { { 0, 1 }, { 1, 1 } })
---```
---@param features mn.Tensor|table a row for each example
---@param labels mn.Indices|integer[] each row's class, from 1
---@param options? mn.MlpOptions
---@return mn.Mlp
function mlp.fit(features, labels, options) end

---The probability of each class for each row. A row's answer is the same alone or in any batch.
---@param features mn.Tensor|table
---@return mn.Tensor
function Mlp:probabilities(features) end

---The training loss of each epoch, penalty included.
---@return mn.Tensor
function Mlp:losses() end

---Copies of the layers. Each has a row of weights for each of its inputs, then one of biases.
---@return mn.Tensor[]
function Mlp:layers() end

---Releases the memory now, without waiting for the collector.
function Mlp:free() end

return mlp
