-- Pays the rise in macro-F1 on the validation set, which is what `simulate` measures. It takes many validation images
-- to move smoothly, so it suits `study train-agent` better than mcral, which has five a class.

---@param step mn.Step
return function(step)
  return step.after.macro_f1 - step.before.macro_f1
end
