---Finds the labels that the other labels speak against.
local Classifier = require "meniscus.learning.classifier"
local indices = require "meniscus.indices"
local random = require "meniscus.random"

---A label that may be wrong.
---@class mn.Suspect
---@field item integer
---@field name? string the image's, where a project gives it
---@field label string the class that it was given
---@field suggested string the likeliest other class
---@field doubt number from 0 to 1; above a half, the other labels favour the suggested class

---@param learner mn.Learner
---@param answers mn.Answers
---@param count integer
---@param situation? mn.Situation
---@return mn.Suspect[] suspects the most doubtful first; none until there are two classes
local function review(learner, answers, count, situation)
  if #answers.classes < 2 then
    return {}
  end
  local fitted = Classifier.fit(learner, answers, situation or learner:situation(answers, random(0)))
  local given = fitted.labels:one_hot(#answers.classes)
  local rivals = given:where(-math.huge, fitted.held_out)
  local doubt = ((rivals:max(2) - (fitted.held_out * given):sum(2)) * fitted.sharpness):sigmoid() * fitted.testable
  local suggested, suspects = rivals:argmax(2), {}
  for rank, row in ipairs(doubt:argsort(1, true):take(indices.range(math.min(count, #doubt:nonzero())))) do
    local label, other = answers.classes[fitted.labels[row]], answers.classes[suggested[row]]
    suspects[rank] = { item = fitted.items[row], label = label, suggested = other, doubt = doubt[row] }
  end
  return suspects
end

return review
