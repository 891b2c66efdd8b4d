-- Core-set (Sener and Savarese 2018): picks the image farthest from any that is answered or picked.
local mn = require "meniscus"

---@param round mn.Round
---@param count integer
return function(round, count)
  local nearest = mn.tensor.full(round.size, math.huge)
  if #round.answered > 0 then
    nearest = round.distances:take(round.answered):min(1)
  end
  return round:greedy(count, function(last)
    nearest = last and nearest:minimum(round.distances[last]) or nearest
    return nearest
  end)
end
