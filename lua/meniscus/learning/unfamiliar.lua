---Finds groups of images that look like each other, and like no labelled image.
local Classifier = require "meniscus.learning.classifier"
local indices = require "meniscus.indices"
local random = require "meniscus.random"

local MOST_GROUPS, FEWEST_IN_GROUP, MOST_IN_GROUP = 8, 3, 24

-- A group starts at an unfamiliar image. It takes in nearly unfamiliar ones, if they are more like that than any label.
local NEARLY = 0.85

---@param learner mn.Learner
---@param answers mn.Answers
---@param situation? mn.Situation
---@return mn.Indices[] groups of items, each with its most typical first; none without labels
---@return number flagged how many of the shortlist's unfamiliar rows the fullest group has
local function unfamiliar(learner, answers, situation)
  if not answers.items[1] then
    return {}, 0
  end
  situation = situation or learner:situation(answers, random(0))
  local shortlist, classifier = situation.shortlist, Classifier.fit(learner, answers, situation)
  local nearest = shortlist.distances:take(situation.labelled):min(1)
  local novelty = (nearest + 1 - classifier.backing) / classifier.novelty_threshold
  novelty[indices.concat { situation.labelled, situation.skipped, situation.withheld }] = 0

  local rows, groups, flagged = novelty:gt(NEARLY):nonzero(), {}, 0
  local distances = shortlist.distances:take(rows):take(rows, 2)
  local joins, seeds = distances:lt(NEARLY * nearest:take(rows)), novelty:take(rows):gt(1)
  while #groups < MOST_GROUPS and seeds:any() do
    local seed = (joins:sum(2) * seeds):argmax()
    local members = joins[seed]:nonzero()
    if #members < FEWEST_IN_GROUP then
      break
    end
    local closest = distances[seed]:take(members):argsort():slice(1, math.min(#members, MOST_IN_GROUP))
    groups[#groups + 1] = shortlist.items:take(rows:take(members:take(closest)))
    flagged = math.max(flagged, seeds:dot(joins[seed]))
    seeds, joins = seeds * (1 - joins[seed]), joins * (1 - joins[seed])
  end
  return groups, flagged
end

return unfamiliar
