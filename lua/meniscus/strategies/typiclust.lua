-- TypiClust (Hacohen, Dekel and Weinshall 2022): makes a cluster for each label, old or new, and picks the most
-- typical image of the largest cluster among those with the fewest labels.
local mn = require "meniscus"

local NEIGHBOURS, MOST_CLUSTERS = 20, 500

---@param round mn.Round
---@param count integer
return function(round, count)
  local clusters = math.min(#round.answered + count, MOST_CLUSTERS)
  local _, cluster_of = round.features:kmeans(clusters, { random = round.random, iterations = 20 })
  local members = cluster_of:one_hot(clusters):transpose()
  local sizes, open = members:sum(2), round.open:copy()

  return round:greedy(count, function(last)
    if last then
      open[last] = 0
    end
    local unlabelled = members:matmul(open)
    local need = unlabelled:gt(0):where(sizes - (sizes - unlabelled) * round.size, -math.huge)
    local images = members[need:argmax()]:nonzero()
    local closeness = (-round.distances:take(images):take(images, 2):sqrt()):top(NEIGHBOURS + 1)
    local scores = mn.tensor.full(round.size, -math.huge)
    scores[images] = closeness:mean(2)
    return scores
  end)
end
