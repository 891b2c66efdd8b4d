-- Asks about the image whose label would tell the most about the images that the classifier is unsure of.
-- Each pick counts as seen before the next is made, so a batch does not repeat itself.

-- That favours crowds, so after every ten answers it asks about an odd, unfamiliar image, in case of a rare class.
local EXPLORE_EVERY = 10

---@param round mn.Round
---@param count integer
local function choose(round, count)
  local posterior = round:posterior(round.doubt)
  local weight, answered = round.doubt:sqrt(), #round.answered
  return round:greedy(count, function(last)
    if last then
      posterior:see(last)
      answered = answered + 1
    end
    if answered > 0 and answered % EXPLORE_EVERY == 0 then
      return posterior.variance * round.doubt * round.oddness ^ 2
    end
    return weight * posterior:gain()
  end)
end

return { choose = choose, sample = "screened" }
