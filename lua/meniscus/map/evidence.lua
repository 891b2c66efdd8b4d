local Space = require "meniscus.map.space"
local graph = require "meniscus.graph"
local new_random = require "meniscus.random"
local tensor = require "meniscus.tensor"

---How far points are from the tested ones, in reaches. A reach is the usual gap between tested points, and is longer
---along a setting that was tested at only a few levels.
---@class mn.map.Evidence
---@field scales mn.Tensor reaches in a unit of each feature
---@field tested mn.Tensor the distinct tested points, in reaches
---@field package space mn.map.Space
local Evidence = {}
Evidence.__index = Evidence

local SHORTEST_REACH, LONGEST_GAP, SAMPLE = 0.05, 0.5, 300

---@param setting mn.Setting
---@return number gap the median one between levels, as a share of the range
local function level_gap(setting)
  local positions = {}
  for index, level in ipairs(setting.levels) do
    positions[index] = Space.position(setting, level)
  end
  local even = Space.even(setting, tensor(positions))
  return math.min((even:slice(1, 2) - even:slice(1, 1, -2)):median(), LONGEST_GAP)
end

---@param space mn.map.Space
---@param points mn.Tensor distinct
---@return mn.map.Evidence
function Evidence.of(space, points)
  local features, owners = space:features(points)
  local queries = features:take(new_random(0):sample(#features, math.min(#features, SAMPLE)))
  local _, distances = graph.nearest(features, { queries = queries, k = math.min(#features, 3) })
  local reach = math.max(distances:slice(2, -1):quantile(0.75), SHORTEST_REACH)
  local scales = {}
  for column, owner in ipairs(owners) do
    -- What happened with one material or nozzle is no evidence about another.
    scales[column] = space[owner].low and 1 / math.max(reach, level_gap(space[owner])) or 2
  end
  return setmetatable({ space = space, scales = tensor(scales), tested = features * scales }, Evidence)
end

---@param points mn.Tensor
---@param among? mn.Indices the tested points to consider; all by default
---@return mn.Tensor reaches from each point to the nearest tested one
function Evidence:distance(points, among)
  local tested, queries = among and self.tested:take(among) or self.tested, self.space:features(points) * self.scales
  if #tested == 0 then
    return tensor.full(#points, math.huge)
  end
  local _, distances = graph.nearest(tested, { queries = queries, k = 1 })
  return distances:reshape(-1)
end

return Evidence
