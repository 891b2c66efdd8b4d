---The classifiers that a learner can fit, and what it asks of them.
local fail = require "meniscus.fail"

---@class mn.ClassifierMethod
---@field fit fun(learner: mn.Learner, answers: mn.Answers, situation: mn.Situation): mn.Classifier

---A fitted classifier. Rounds read its scores, and every prediction goes through its model.
---@class mn.Classifier
---@field classes string[]
---@field scores mn.Tensor a row for each row of the shortlist, and a column for each class
---@field backing mn.Tensor for each row, how strongly the labels speak for any one class; about 1 at most
---@field sharpness number multiplies the scores before the softmax
---@field uncalibrated? fun(self: mn.Classifier): mn.Classifier with the same likeliest classes, and quicker
---@field model fun(self: mn.Classifier, extra?: table<string, string|mn.Tensor>): mn.native.Model

local classifiers = {}

local MODULES = { ridge = "meniscus.learning.classifier", mlp = "meniscus.learning.perceptron" }

---@param name? string "ridge" by default
---@return mn.ClassifierMethod
function classifiers.find(name)
  local module = MODULES[name or "ridge"] or fail('there is no classifier "%s": choose ridge or mlp', tostring(name))
  return (require(module))
end

return classifiers
