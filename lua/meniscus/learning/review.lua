---Finds the labels that the other labels speak against.
local Classifier = require "meniscus.learning.classifier"
local indices = require "meniscus.indices"
local lists = require "meniscus.lists"
local random = require "meniscus.random"
local tensor = require "meniscus.tensor"

---A label that may be wrong.
---@class mn.Suspect
---@field item integer
---@field name? string the image's, where a project gives it
---@field label string the class that it was given
---@field suggested string the likeliest other class
---@field doubt number from 0 to 1; above a half, the other labels favour the suggested class

local CHUNK = 2048

---With more labels than a shortlist holds, no one of them has much pull on the model, so its own answers serve.
---@param classifier mn.RidgeClassifier
---@param learner mn.Learner
---@param items mn.Indices
---@return mn.Tensor log_chances
local function by_the_model(classifier, learner, items)
  local model, chunks = classifier:model(), {}
  for chunk in lists.chunks(#items, CHUNK) do
    chunks[#chunks + 1] = model:predict(learner.features(items:take(chunk)))
  end
  return tensor.concat(chunks):maximum(1e-30):log()
end

---@param learner mn.Learner
---@param answers mn.Answers
---@param count integer
---@param situation? mn.Situation
---@return mn.Suspect[] suspects the most doubtful first; none until there are two classes
local function review(learner, answers, count, situation)
  if #answers.classes < 2 then
    return {}
  end
  local classifier = Classifier.fit(learner, answers, situation or learner:situation(answers, random(0)))
  local items, given = indices(answers.items), indices(answers.labels):one_hot(#answers.classes)
  local few = #classifier.fitted.items == #items
  local scores = few and classifier.means:blend(classifier.held_out, classifier.fitted.positions) * classifier.sharpness
    or by_the_model(classifier, learner, items)
  local rivals = given:where(-math.huge, scores)
  local judged = few and classifier.testable or tensor.ones(#items)
  local leads, rows = judged:where(rivals:max(2) - (scores * given):sum(2), -math.huge):top(count)
  local suggested, doubts, suspects = rivals:argmax(2), leads:sigmoid(), {}
  for rank = 1, math.min(#rows, #judged:nonzero()) do
    local label, other = answers.classes[answers.labels[rows[rank]]], answers.classes[suggested[rows[rank]]]
    suspects[rank] = { item = items[rows[rank]], label = label, suggested = other, doubt = doubts[rank] }
  end
  return suspects
end

return review
