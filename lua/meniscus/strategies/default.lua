-- Asks about the image whose label would tell the most about the images that the classifier is unsure of.
-- Each pick counts as seen before the next is made, so a batch does not repeat itself.

-- That favours crowds, so every fifth answer goes to the least familiar image instead, where a rare class would be.
local EXPLORE_EVERY = 5

---@param round mn.Round
---@param count integer
local function choose(round, count)
  local posterior = round:posterior(round.doubt)
  local weight, answers = round.doubt:sqrt(), #round.answered
  return round:greedy(count, function(last)
    if last then
      posterior:see(last)
    end
    answers = answers + 1
    local explores = answers % EXPLORE_EVERY == 0 and answers > 2 * EXPLORE_EVERY
    return explores and posterior.variance or weight * posterior:gain()
  end)
end

return { choose = choose, sample = "screened" }
