---An image's raw novelty is its squared distance to the nearest label, plus 1 less its best regressed score.
---Its novelty is that over a threshold, which this sets. Above 1, the image is unfamiliar.
local tensor = require "meniscus.tensor"

local novelty = {}

local SAME, FALSE_ALARMS, UNUSUAL_LABELS = 1e-4, 0.01, 2

-- Frames of a still scene are so alike that any change at all would pass a threshold set by them alone.
local LEAST = 0.5

---@class mn.Probe
---@field positions mn.Tensor focused
---@field backing mn.Tensor|number their best regressed scores

---@param support mn.Tensor
---@param probe mn.Probe
---@return mn.Tensor raw with each image's own label left out
---@return mn.Tensor labelled 1 for the images that have one
local function raw_novelty(support, probe)
  local distances = probe.positions:squared_distances(support)
  local own = distances:lt(SAME)
  return own:where(4, distances):min(2) + 1 - probe.backing, own:any(2)
end

---What one image of the pool in a hundred exceeds. A class that has no label would raise that until it hid itself, so
---the threshold is also at most what two of the labels exceed when each is held out. Those also stand in for the
---pool where little of it is unlabelled.
---@param support mn.Tensor the labelled images' focused positions
---@param probes mn.Probe[] labels as if held out, and then the landmarks
---@return number
function novelty.threshold(support, probes)
  local of_landmarks, labelled = raw_novelty(support, probes[2])
  local of_pool, limit = of_landmarks:take(labelled:eq(0):nonzero()), math.huge
  if #probes[1].positions > 0 then
    local held_out = raw_novelty(support, probes[1])
    of_pool = #of_pool * FALSE_ALARMS < 2 and tensor.concat { of_pool, held_out } or of_pool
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
