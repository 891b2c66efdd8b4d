-- Pays for an answer that the classifier did not expect, from 0 to 1. Unlike the paper's rewards, it does not depend
-- on a small validation set.

---@param step mn.Step
return function(step)
  return 1 - step.before.probabilities:get(step.action, step.class)
end
