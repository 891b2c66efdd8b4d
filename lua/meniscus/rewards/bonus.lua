-- The paper's intrinsic reward (its equation 13): a fixed amount whenever the classifier is good enough, both overall
-- and on its worst class.
--
--   bonus               the paper's values
--   bonus:0.5:0.45:0.2  the amount m, the weighted F1 n and the minimum F1 z
--   bonus:auto          the first episode is a pilot without the bonus, and sets all three
local words = { ... }
local pilot = words[1] == "auto" and #words == 1 and {} or nil
local amount = tonumber(words[1] or 0.5)
local weighted_f1, minimum_f1 = tonumber(words[2] or 0.45), tonumber(words[3] or 0.2)
if not (pilot or amount and weighted_f1 and minimum_f1 and #words <= 3) then
  error(('a bonus is "auto" or up to three numbers, as in 0.5:0.45:0.2, not "%s"'):format(table.concat(words, ":")), 0)
end

---@param step mn.Step
return function(step)
  if pilot and step.episode == 1 then
    pilot[#pilot + 1] = step
    return 0
  elseif pilot then
    amount, weighted_f1, minimum_f1 = require "meniscus.mcral".tune_bonus(pilot)
    pilot = nil
  end
  -- Scores are single floats, and one that equals a threshold must not miss it by rounding.
  local after, slack = step.after, 1e-6
  return after.weighted_f1 + slack >= weighted_f1 and after.minimum_f1 + slack >= minimum_f1 and amount or 0
end
