-- BADGE (Ash et al. 2020): k-means++ seeding on the gradients that the predicted labels would give. A gradient is
-- errors ⊗ features, so the dot product of two is the product of two small ones.
local mn = require "meniscus"

---@param round mn.Round
---@param count integer
return function(round, count)
  local features, errors = round.features, mn.tensor.ones(round.size, 1)
  if #round.classes > 1 then
    errors = round.probabilities - round.predicted:one_hot(#round.classes)
  end
  local squares = (errors:norm(2) * features:norm(2)) ^ 2
  local nearest = mn.tensor.full(round.size, math.huge)
  return round:greedy(count, function(last)
    if not last then
      return squares
    end
    local products = errors:matmul(errors[last]) * features:matmul(features[last])
    nearest = nearest:minimum((squares + squares[last] - 2 * products):maximum(0))
    -- The largest weight over an exponential draw is a draw in proportion to the weights.
    return nearest / (1e-9 - round.random:uniform(round.size):log())
  end)
end
