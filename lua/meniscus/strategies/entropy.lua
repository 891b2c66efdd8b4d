-- Picks the images whose probabilities are most spread out.

---@param round mn.Round
---@param count integer
return function(round, count)
  return round:best(round.entropy, count)
end
