-- Picks the images whose likeliest class is least likely.

---@param round mn.Round
---@param count integer
return function(round, count)
  return round:best(1 - round.probabilities:max(2), count)
end
