---A few labels lie anywhere in their class, but the many images that they claim show where its middle is.
---Nearness to those means steadies the regression.
local tensor = require "meniscus.tensor"

---@class mn.ClassMeans
---@field linear mn.Tensor gives nearness, on the regression's scale: a row for each focused dimension, then a constant
---@field discord number the share of the pool whose nearest mean is not of the class that the regression names
---@field share number of the final scores
local ClassMeans = {}
ClassMeans.__index = ClassMeans

local ROUNDS, GUESS_SHARPNESS, LABEL_WEIGHT = 3, 15, 2

-- A class that comes in many looks has no middle, and then the two disagree. The share fades between these discords.
local MOST_SHARE, HARMLESS, HOPELESS = 0.5, 0.2, 0.35

---@param positions mn.Tensor
---@param linear mn.Tensor
---@return mn.Tensor
local function nearness(positions, linear)
  return positions:matmul(linear:slice(1, 1, -2)) + linear[#linear]
end

---@param regressed mn.Tensor
---@param positions mn.Tensor focused
---@return mn.Tensor scores
function ClassMeans:blend(regressed, positions)
  return (1 - self.share) * regressed + self.share * nearness(positions, self.linear)
end

---@param situation mn.Situation
---@param regressed mn.Tensor the landmarks' scores
---@return mn.ClassMeans
local function class_means(situation, regressed)
  local given = LABEL_WEIGHT * situation.labels:one_hot(regressed:size(2))
  local landmarks, spread = situation.shortlist.landmarks, (regressed - regressed:mean(2, true)):std()
  local sums = situation.shortlist.focused:take(situation.labelled):matmul(given, { transpose = "left" })
  local self, scores, named = setmetatable({}, ClassMeans), regressed, regressed:argmax(2):totensor()
  for _ = 1, ROUNDS do
    local claims = (scores * GUESS_SHARPNESS):softmax()
    local means = (landmarks:matmul(claims, { transpose = "left" }) + sums) / (claims:sum(1) + given:sum(1) + 1e-6)
    local linear = tensor.concat { means, -0.5 * (means * means):sum(1, true) }
    linear = linear - linear:mean(2, true)
    local near = nearness(landmarks, linear)
    local scale = spread / math.max(near:std(), 1e-6)
    self.linear, self.discord = linear * scale, named:ne(near:argmax(2):totensor()):mean()
    self.share = MOST_SHARE * math.max(0, math.min((HOPELESS - self.discord) / (HOPELESS - HARMLESS), 1))
    scores = (1 - self.share) * regressed + self.share * scale * near
  end
  return self
end

return class_means
