---The geometry of a pool, found without labels: where each image lies, and how alike any two are.
---docs/methods.md has the recipe.
local graph = require "meniscus.graph"
local native = require "meniscus.native.model"
local projection = require "meniscus.learning.projection"
local tensor = require "meniscus.tensor"

---@class mn.Space
---@field parts table<string, mn.Tensor> what a model needs of it: the projection and the landmarks
---@field diffusion mn.Tensor how strongly the neighbour graph links each two landmarks
---@field aspects mn.Tensor a row for each aspect, which stretches squared differences so that it alone counts
---@field focus mn.Tensor multiplies positions before they are compared
---@field graph_share number of the kernel
local Space = {}
Space.__index = Space

---Images placed in a space.
---@class mn.Points
---@field positions mn.Tensor
---@field anchors? mn.Graph to their nearest landmarks; none for the landmarks themselves

Space.MOST_LANDMARKS = 2048

local NEIGHBOURS, REACH, GRAPH_SHARE = 10, 0.97, 0.25

---@param landmarks mn.Tensor
---@return mn.Tensor
local function diffuse(landmarks)
  local links = graph.connect(landmarks, { k = NEIGHBOURS, weights = "rank" }):symmetrise("sum")
  local scales = projection.reciprocal(links:degrees():sqrt())
  local walk = links:dense() * (REACH * scales):outer(scales)
  local reach = (tensor.identity(#landmarks) - walk):inverse({ assume = "positive" }):normalise()
  return reach:matmul(reach, { transpose = "right" })
end

---@param parts table<string, mn.Tensor>
---@param diffusion mn.Tensor
---@param aspects mn.Tensor
---@return mn.Space
function Space.new(parts, diffusion, aspects)
  local self = { parts = parts, diffusion = diffusion, aspects = aspects, graph_share = GRAPH_SHARE }
  self.focus = tensor.ones(parts.landmarks:size(2))
  return setmetatable(self, Space)
end

---@param features mn.Tensor the landmarks'
---@param blocks mn.FeatureBlock[]
---@return mn.Space
function Space.fit(features, blocks)
  local parts, aspects = projection.fit(features, blocks)
  parts.landmarks = native.project(parts, features)
  return Space.new(parts, diffuse(parts.landmarks), aspects)
end

---The same space with a further share of every distance given to one aspect. The graph knows little of that aspect,
---and so counts for less.
---@param aspect integer
---@param share number
---@return mn.Space
function Space:focused_on(aspect, share)
  local focused = Space.new(self.parts, self.diffusion, self.aspects)
  focused.focus, focused.graph_share = (1 - share + share * self.aspects[aspect]):sqrt(), GRAPH_SHARE * (1 - share)
  return focused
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

---How strongly the graph links each of some points to each of some others.
---@param points mn.Points
---@param links mn.Tensor the others' links to the landmarks
---@return mn.Tensor
function Space.linked(points, links)
  if not points.anchors then
    return links:transpose()
  end
  local by_landmark <close> = links:transpose()
  return points.anchors:matmul(by_landmark)
end

---How alike images are, from 0 to 1.
---@param distances mn.Tensor squared, between focused positions
---@param linked mn.Tensor how strongly the graph links them
---@return mn.Tensor
function Space:kernel(distances, linked)
  local exponents = math.log(1 - self.graph_share) - distances
  local near <close> = exponents:exp()
  exponents:free() -- touching fresh memory costs more than this arithmetic, so these are not left to the collector
  local by_graph <close> = self.graph_share * linked
  return near + by_graph
end

return Space
