local json = require "meniscus.host.json"
local lists = require "meniscus.lists"
local novelty = require "meniscus.learning.novelty"
local tensor = require "meniscus.tensor"

---The parts of a native model that regresses on some rows of a shortlist. docs/models.md lists them.
---@param shortlist mn.Shortlist
---@param rows mn.Indices
---@param weights mn.Tensor a row for each of those
---@param classes string[]
---@param ... table<string, string|mn.Tensor>? further parts, which replace any of the same name
---@return table<string, string|mn.Tensor>
local function parts_of(shortlist, rows, weights, classes, ...)
  local space, support = shortlist.space, shortlist.focused:take(rows)
  local parts = {
    classes = json.encode(classes),
    focus = space.focus,
    support = support:transpose(),
    weights = weights * (1 - space.graph_share),
    landmark_scores = shortlist.links:take(rows):matmul(weights * space.graph_share, { transpose = "left" }),
    linear = tensor.zeros(#space.focus + 1, #classes),
  }
  for _, source in ipairs { space.parts, ... } do
    lists.merge(parts, source)
  end
  if not parts.novelty then
    local threshold = novelty.threshold(support, { positions = support }, { positions = shortlist.landmarks })
    parts.novelty = tensor { 1, 0, 0 } / threshold
  end
  return parts
end

return parts_of
