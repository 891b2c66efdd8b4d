---Finds groups of images that look like each other, and like no labelled image.
local new_round = require "meniscus.learning.round"
local random = require "meniscus.random"

local MOST_GROUPS, MOST_IN_GROUP = 8, 24

---@param learner mn.Learner
---@param answers mn.Answers
---@return mn.Indices[] groups of items, each with its most typical first; none without labels
local function strangers(learner, answers)
  local round, groups = new_round(learner, answers, random(0)), {}
  local left = round.variance:gt(0.7) * round.open * math.min(#answers.items, 1)
  while #groups < MOST_GROUPS and left:any() do
    local likeness = round.kernel[(round.kernel:matmul(left) * left):argmax()]
    local members = likeness:gt(0.5) * left
    local _, rows = (likeness * members):top(math.min(MOST_IN_GROUP, #members:nonzero()))
    groups[#groups + 1], left = round.items:take(rows), left - members
  end
  return groups
end

return strangers
