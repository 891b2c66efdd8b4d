-- Graph density (Ebert, Fritz and Schiele 2012): picks from crowded places, and each pick thins out its neighbours.

---@param round mn.Round
---@param count integer
return function(round, count)
  local density = round.neighbours:density()
  local function thin_out(image)
    local neighbours = round.neighbours:neighbours(image)
    density[neighbours] = density[neighbours] - density[image]
  end
  for _, image in ipairs(round.answered) do
    thin_out(image)
  end
  return round:greedy(count, function(last)
    if last then
      thin_out(last)
    end
    return density
  end)
end
