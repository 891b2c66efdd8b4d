---@meta meniscus.native.model

---The core's models. docs/models.md lists the parts.
---@class mn.native.model
local model = {}

---@param parts table<string, mn.Tensor|string>
---@return mn.native.Model
function model.new(parts) end

---@param path string
---@return mn.native.Model
function model.load(path) end

---@param parts table<string, mn.Tensor|string> at least "mean", "lengths" and "components.N"
---@param features mn.Tensor
---@return mn.Tensor positions
function model.project(parts, features) end

---Ties each position to its nearest landmarks, or to one alone if it is that landmark.
---@param positions mn.Tensor
---@param landmarks mn.Tensor
---@return mn.Graph anchors
function model.anchor(positions, landmarks) end

---@class mn.native.Model
local Model = {}

---@param features mn.Tensor
---@param near? boolean the rows are slight variations of the first, and keep its place in the neighbour graph
---@return mn.Tensor probabilities
---@return mn.Tensor novelty one column
function Model:predict(features, near) end

---For each row: a number that is negative if no description fits it, then how strongly each attribute shows.
---@param features mn.Tensor
---@return mn.Tensor evidence
function Model:explain(features) end

---The last stage of `predict`, for images that are placed already.
---@param positions mn.Tensor
---@param anchors mn.Graph
---@return mn.Tensor probabilities
---@return mn.Tensor novelty one column
function Model:score(positions, anchors) end

---@param path string
function Model:save(path) end

---@param path string
---@param encoder? string where to take it from, unless by the model's own name for it
---@param prior_encoder? string
function Model:save_with_encoders(path, encoder, prior_encoder) end

---@return string? path of the file that it came from, if that holds its encoders
function Model:holder() end

---@param name string
---@return string?
function Model:text(name) end

---A copy of its encoder, if that is a GCN.
---@return mn.Gcn?
function Model:gcn() end

---@return string
function Model:hash() end

return model
