---An image's raw novelty is its squared distance to the nearest label, plus 1 less its best regressed score.
---Its novelty is that over a threshold, which this sets. Above 1, the image is unfamiliar.
local tensor = require "meniscus.tensor"

local novelty = {}

local SAME, FALSE_ALARMS, UNUSUAL_LABELS = 1e-4, 0.01, 2

-- Frames of a still scene are so alike that any change at all would pass a threshold set by them alone.
local LEAST = 0.5

---@class mn.Probe
---@field positions mn.Tensor focused
---@field backing? mn.Tensor their best regressed scores, unless only the distance counts

---@param support mn.Tensor
---@param probe mn.Probe
---@return mn.Tensor raw with each image's own label left out
---@return mn.Tensor distances from each image to each label but its own
---@return mn.Tensor own 1 where the label is the image's
local function raw_novelty(support, probe)
  local distances = probe.positions:squared_distances(support)
  local own = distances:lt(SAME)
  distances = own:where(4, distances)
  return distances:min(2) + 1 - (probe.backing or 1), distances, own
end

---What one image of the pool in a hundred exceeds. A strategy labels the oddest images, but new ones as odd keep
---coming. So a labelled image counts too, as if its nearest neighbour had the label; its score would then fall by
---about as much as that distance.
---
---A class that has no label would raise the threshold until it hid itself, so it is also at most what two of the labels
---exceed when each is held out. Those also stand in for the pool where little of it is unlabelled.
---@param support mn.Tensor the labelled images' focused positions
---@param labels mn.Probe as if each were held out
---@param landmarks mn.Probe
---@return number
function novelty.threshold(support, labels, landmarks)
  local raw, distances, own = raw_novelty(support, landmarks)
  local unlabelled = raw:take(own:any(2):eq(0):nonzero())
  local labelled = distances:min(1):take(own:any(1):nonzero()) * (landmarks.backing and 2 or 1)
  local of_pool, limit = tensor.concat { unlabelled, labelled }, math.huge
  if #labels.positions > 0 then
    local held_out = raw_novelty(support, labels)
    of_pool = #unlabelled * FALSE_ALARMS < 2 and tensor.concat { unlabelled, held_out } or of_pool
    limit = held_out:quantile(math.max(1 - UNUSUAL_LABELS / #held_out, 0.75))
  end
  return math.max(#of_pool > 0 and math.min(of_pool:quantile(1 - FALSE_ALARMS), limit) or 2, LEAST)
end

---The share of a pool that may be unfamiliar though every class has labels.
---@param labels integer
---@return number
function novelty.chance(labels)
  return math.max(FALSE_ALARMS, UNUSUAL_LABELS / labels)
end

return novelty
