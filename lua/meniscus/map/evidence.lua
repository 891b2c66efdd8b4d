local Space = require "meniscus.map.space"
local graph = require "meniscus.graph"
local new_random = require "meniscus.random"
local tensor = require "meniscus.tensor"

---How far points are from the tested ones, in reaches. A reach is the usual distance between tested points.
---A setting that was tested at a few levels is different: each level speaks for the values half way to the next.
---@class mn.map.Evidence
---@field scales mn.Tensor reaches in a unit of each feature
---@field tested mn.Tensor the distinct tested points, in reaches
---@field package space mn.map.Space
---@field package grids table<integer, { levels: mn.Tensor, gap: number }> by feature
local Evidence = {}
Evidence.__index = Evidence

local SHORTEST_REACH, SAMPLE = 0.05, 300

-- With this share of all combinations tested, a missing one is a hole, and not the usual distance.
local FILLED_GRID = 0.4

---@param setting mn.Setting
---@return { levels: mn.Tensor, gap: number }? grid nothing if the values are text, or are close together
local function grid_of(setting)
  local positions = {}
  for index, level in ipairs(setting.low and setting.levels or {}) do
    positions[index] = Space.position(setting, level)
  end
  local levels = Space.even(setting, tensor(positions))
  local gap = setting.low and (levels:slice(1, 2) - levels:slice(1, 1, -2)):median() or 0
  return gap >= SHORTEST_REACH and { levels = levels, gap = gap } or nil
end

---@param space mn.map.Space
---@param features mn.Tensor of the distinct points
---@return number
local function reach_of(space, features)
  local combinations = 1.0
  for _, setting in ipairs(space) do
    combinations = combinations * (setting.tie and 1 or #setting.levels)
  end
  if #features >= FILLED_GRID * combinations and #space > 1 then
    return SHORTEST_REACH
  end
  local queries = features:take(new_random(0):sample(#features, math.min(#features, SAMPLE)))
  local _, distances = graph.nearest(features, { queries = queries, k = 3 })
  return math.max(distances:slice(2, -1):quantile(0.75), SHORTEST_REACH)
end

---@param space mn.map.Space
---@param points mn.Tensor distinct, and at least three
---@return mn.map.Evidence
function Evidence.of(space, points)
  local features, owners = space:features(points)
  local reach, scales, grids = reach_of(space, features), {}, {}
  for column, owner in ipairs(owners) do
    grids[column] = grid_of(space[owner])
    -- What happened with one material or nozzle is no evidence about another.
    scales[column] = space[owner].low and 1 / math.max(reach, grids[column] and grids[column].gap / 2 or 0) or 2
  end
  return setmetatable({ space = space, grids = grids, scales = tensor(scales), tested = features * scales }, Evidence)
end

---Points in reaches, each moved up to half a gap towards its nearest levels.
---@param points mn.Tensor
---@return mn.Tensor
function Evidence:place(points)
  local columns = self.space:features(points):transpose()
  for column = 1, #columns do
    local grid, values = self.grids[column], columns[column]
    if grid then
      local nearest = grid.levels:take((values:reshape(-1, 1) - grid.levels):abs():argmin(2))
      columns[column] = values + (nearest - values):clamp(-grid.gap / 2, grid.gap / 2)
    end
  end
  return columns:transpose() * self.scales
end

---@param points mn.Tensor
---@param among mn.Indices the tested points to consider
---@return mn.Tensor reaches from each point to the nearest of those
function Evidence:distance(points, among)
  if #among == 0 then
    return tensor.full(#points, math.huge)
  end
  local _, distances = graph.nearest(self.tested:take(among), { queries = self:place(points), k = 1 })
  return distances:reshape(-1)
end

return Evidence
