-- Pays for finding a class that has few labels: 0 for the commonest class so far, and towards 1 for the rarest.

---@param step mn.Step
return function(step)
  local counts = step.before.counts
  return 1 - counts[step.class] / counts:max()
end
