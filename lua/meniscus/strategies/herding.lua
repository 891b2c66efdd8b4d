-- Uncertainty herding (Bae, Oliveira and Sutherland 2025): picks the image that adds the most coverage of the
-- uncertain images.
local mn = require "meniscus"

---@param round mn.Round
---@param count integer
return function(round, count)
  local kernel, doubt = (-round.distances):exp(), 1 - round.margin
  local covered = #round.answered > 0 and kernel:take(round.answered):max(1) or mn.tensor.zeros(round.size)
  return round:greedy(count, function(last)
    covered = last and covered:maximum(kernel[last]) or covered
    return kernel:maximum(covered):matmul(doubt)
  end)
end
