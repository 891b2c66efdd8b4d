-- Asks about the image whose label would tell the most about the images that the classifier is unsure of.
-- Each pick counts as seen before the next is made, so a batch does not repeat itself.

---@param round mn.Round
---@param count integer
local function choose(round, count)
  local posterior = round:posterior(round.doubt)
  local weight = round.doubt:sqrt()
  return round:greedy(count, function(last)
    if last then
      posterior:see(last)
    end
    return weight * posterior:gain()
  end)
end

return { choose = choose, sample = "screened" }
