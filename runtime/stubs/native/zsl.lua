---@meta meniscus.native.zsl

---The core's zero-shot models. Use them through `mn.zsl`.
---@class mn.native.zsl
local zsl = {}

---A map between features and class vectors, which scores any class that has a vector.
---@class mn.ZslModel
local Model = {}

---@class mn.ZslOptions
---@field method? "ridge"|"hinge"|"sje"|"ale"|"eszsl"|"dap" "ridge" by default
---@field random? mn.Random for hinge, sje and ale; by default a generator with seed 0
---@field epochs? integer for hinge, sje and ale; 50 by default
---@field rate? number for hinge, sje and ale; 0.1 by default
---@field class_penalty? number for ridge and eszsl; 0.3 by default
---@field feature_penalty? number for eszsl; 1 by default

---@param features mn.Tensor|table
---@param labels mn.Indices|integer[]
---@param classes mn.Tensor|table
---@param options? mn.ZslOptions
---@return mn.ZslModel
function zsl.fit(features, labels, classes, options) end

---How well each row of features suits each class. The highest score in a row wins.
---@param features mn.Tensor|table
---@param classes mn.Tensor|table a vector for each class, seen or not
---@return mn.Tensor
function Model:scores(features, classes) end

---The scores as a linear layer: `features:matmul(weights, { transpose = "right" }) + biases`. Dap has none.
---@param classes mn.Tensor|table a vector for each class, seen or not
---@return mn.Tensor weights a row for each class
---@return mn.Tensor biases
function Model:linear(classes) end

---Releases the memory now, without waiting for the collector.
function Model:free() end

return zsl
