-- A strategy that looks for more examples of whichever class has the fewest labels.
--
--     meniscus simulate sorted/ --strategy seek_rare.lua,default

---@param round mn.Round
---@param count integer
return function(round, count)
  if #round.classes < 2 then
    return round:best(round.variance * round.density, count)
  end
  local rarity = 1 / round.labels:counts(#round.classes)
  return round:best(round.probabilities:matmul(rarity) * round.variance, count)
end
