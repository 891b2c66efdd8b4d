-- The paper's extrinsic reward (its equation 10): how far the answer lowered the cross-entropy on the validation set.

---@param step mn.Step
return function(step)
  return step.before.cross_entropy - step.after.cross_entropy
end
