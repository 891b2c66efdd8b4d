-- Picks uniformly: the baseline that any strategy must beat.

---@param round mn.Round
---@param count integer
return function(round, count)
  local open = round.open:nonzero()
  return open:take(round.random:sample(#open, count))
end
