---The geometry of a pool, found without labels: where each image lies, and how alike any two are.
---docs/methods.md has the recipe.
local graph = require "meniscus.graph"
local native = require "meniscus.native.model"
local tensor = require "meniscus.tensor"

---@class mn.Space
---@field parts table<string, mn.Tensor> what a model needs of it: the projection and the landmarks
---@field diffusion mn.Tensor how strongly the neighbour graph links each two landmarks
local Space = {}
Space.__index = Space

---Images placed in a space.
---@class mn.Points
---@field positions mn.Tensor
---@field anchors? mn.Graph to their nearest landmarks; none for the landmarks themselves

Space.MOST_LANDMARKS = 2048
Space.GRAPH_SHARE = 0.2

local COMPONENTS, FLOOR_COMPONENT = 48, 21
local NEIGHBOURS, REACH = 10, 0.97
local VARIED_SIZES, VARIED_OBJECTS = 0.5, 0.02
local SCALE_SAMPLE = 512

---@param deviations mn.Tensor
---@return mn.Tensor scales 0 for a constant feature
local function reciprocal(deviations)
  return deviations:gt(1e-12):where(1 / deviations, 0)
end

---The leading variances and axes of centred rows, from the smaller of their two Gram matrices.
---@param rows mn.Tensor
---@return mn.Tensor variances
---@return mn.Tensor axes as columns
function Space.principal_axes(rows)
  local count = math.max(1, math.min(COMPONENTS, #rows - 1))
  if #rows >= rows:size(2) then
    return rows:matmul(rows, { transpose = "left" }):eigen(count)
  end
  local variances, vectors = rows:matmul(rows, { transpose = "right" }):eigen(count)
  return variances, rows:matmul(vectors, { transpose = "left" }):normalise(1)
end

---Each takes a block's centred features and returns its components and its length, 0 for any.
---@type table<string, fun(centred: mn.Tensor, block: mn.FeatureBlock): mn.Tensor, number>
local PROJECTIONS = {}

function PROJECTIONS.embedding(centred)
  local deviations = centred:std(1)
  local scales = reciprocal(deviations + 0.1 * deviations:mean())
  local variances, axes = Space.principal_axes((centred * scales):normalise())
  local floor = math.max(variances[math.min(FLOOR_COMPONENT, #variances)], 1e-3 * variances[1], 1e-12)
  return axes * (variances + floor) ^ -0.25 * scales:reshape(-1, 1), 1
end

function PROJECTIONS.measures(centred)
  return (reciprocal(centred:std(1)) / math.sqrt(centred:size(2))):diagonal(), 0
end

-- Where images are all of about one size, small differences in it would only add noise. Not so for crops.
function PROJECTIONS.size(centred, block)
  local components = PROJECTIONS.measures(centred, block)
  local least = block.of_objects and VARIED_OBJECTS or VARIED_SIZES
  return centred:std(1):mean() > least and components or components * 0, 0
end

---The squared distance of a typical pair. The mean holds it up where most frames are nearly the same.
---@param positions mn.Tensor
---@return number
local function typical_distance(positions)
  local distances = positions:slice(1, 1, math.min(#positions, SCALE_SAMPLE)):squared_distances()
  return math.max(distances:median(), 0.5 * distances:mean())
end

---Scales the blocks so that a typical pair of images is 1 apart, half of that by size if sizes vary.
---@param parts table<string, mn.Tensor>
---@param blocks mn.FeatureBlock[]
---@param positions mn.Tensor
local function set_unit(parts, blocks, positions)
  local sized = blocks[#blocks].kind == "size"
  local by_look = typical_distance(sized and positions:slice(2, 1, -3) or positions)
  local by_size = sized and 2 * positions:slice(2, -2):var(1):sum() or 0
  local shares = (by_look > 1e-9 and 1 or 0) + (by_size > 0 and 1 or 0)
  for index, block in ipairs(blocks) do
    local typical = block.kind == "size" and by_size or by_look
    local gain = typical > 1e-9 and (typical * shares) ^ -0.5 or 0
    parts["components." .. index] = parts["components." .. index] * gain
    parts.lengths[index] = parts.lengths[index] * gain
  end
end

---@param landmarks mn.Tensor
---@return mn.Tensor
local function diffuse(landmarks)
  local links = graph.connect(landmarks, { k = NEIGHBOURS, weights = "rank" }):symmetrise("sum")
  local scales = reciprocal(links:degrees():sqrt())
  local walk = links:dense() * (REACH * scales):outer(scales)
  local reach = (tensor.identity(#landmarks) - walk):inverse({ assume = "positive" }):normalise()
  return reach:matmul(reach, { transpose = "right" })
end

---@param parts table<string, mn.Tensor>
---@param diffusion mn.Tensor
---@return mn.Space
function Space.new(parts, diffusion)
  return setmetatable({ parts = parts, diffusion = diffusion }, Space)
end

---@param features mn.Tensor the landmarks'
---@param blocks mn.FeatureBlock[]
---@return mn.Space
function Space.fit(features, blocks)
  local parts, first = { mean = features:mean(1), lengths = tensor.zeros(#blocks) }, 1
  for index, block in ipairs(blocks) do
    local last = first + block.width - 1
    local centred = features:slice(2, first, last) - parts.mean:slice(1, first, last)
    parts["components." .. index], parts.lengths[index] = PROJECTIONS[block.kind](centred, block)
    first = last + 1
  end
  set_unit(parts, blocks, native.project(parts, features:slice(1, 1, math.min(#features, SCALE_SAMPLE))))
  parts.landmarks = native.project(parts, features)
  return Space.new(parts, diffuse(parts.landmarks))
end

---@param features mn.Tensor
---@return mn.Points
function Space:place(features)
  local positions = native.project(self.parts, features)
  return { positions = positions, anchors = native.anchor(positions, self.parts.landmarks) }
end

---How strongly the graph links each point to each landmark.
---@param points mn.Points
---@return mn.Tensor
function Space:links(points)
  return points.anchors and points.anchors:matmul(self.diffusion) or self.diffusion
end

---How alike each of some points is to each of some others, from 0 to 1.
---@param points mn.Points
---@param distances mn.Tensor squared, from the points to the others
---@param links mn.Tensor the others' links to the landmarks
---@return mn.Tensor
function Space.kernel(points, distances, links)
  local linked = points.anchors and points.anchors:matmul(links:transpose()) or links
  return (math.log(1 - Space.GRAPH_SHARE) - distances):exp() + Space.GRAPH_SHARE * linked
end

return Space
