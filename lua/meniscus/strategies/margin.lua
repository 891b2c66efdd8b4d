-- Picks the images whose two likeliest classes are closest.

---@param round mn.Round
---@param count integer
return function(round, count)
  return round:best(-round.margin, count)
end
