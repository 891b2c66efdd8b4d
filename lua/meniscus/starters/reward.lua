-- A reward: what one answer was worth to the agent of the strategy "mcral".
--
--   meniscus check NAME.lua                     tries it on edge cases
--   meniscus simulate sorted/ --strategy mcral --reward NAME.lua,cross-entropy,cross-entropy+NAME.lua
--                                               compares it, alone and added to another
--   meniscus next frames/ --strategy mcral --reward NAME.lua
--
-- step.action is the image that was asked about, and step.class the answer. step.before and step.after have:
--
--   cross_entropy, accuracy, weighted_f1, minimum_f1   numbers, measured on the validation set
--   f1, counts                                         for each class: its F1 there, and its labels so far
--   probabilities, margin, density                     for each image
--
-- `meniscus help mn.Step` and `meniscus help mn.Observation` list the rest. Take any chance from step.random.

---@param step mn.Step
---@return number
return function(step)
  local overall = step.before.cross_entropy - step.after.cross_entropy
  local worst_class = step.after.minimum_f1 - step.before.minimum_f1
  return overall + worst_class
end
