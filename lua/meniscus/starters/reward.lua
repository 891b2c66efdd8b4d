-- A reward: what one answer was worth to an agent.
--
--   meniscus check NAME.lua                     tries it on edge cases
--   meniscus simulate sorted/ --strategy mcral --reward NAME.lua,cross-entropy,cross-entropy+NAME.lua
--                                               compares it, alone and added to another
--   meniscus next frames/ --strategy mcral --reward NAME.lua
--   meniscus study train-agent --reward NAME.lua
--                                               trains an agent with it that transfers to other pools
--
-- step.action is the image that was asked about, and step.class the answer. step.before and step.after have:
--
--   cross_entropy, accuracy, macro_f1, weighted_f1,    numbers, measured on the validation set
--   minimum_f1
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
