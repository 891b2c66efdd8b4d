-- ProbCover (Yehuda et al. 2022): picks the image whose ball holds the most images that no answered one covers.
local PURITY, LEAST_CLUSTERS = 0.95, 8

---@param round mn.Round
---@param count integer
return function(round, count)
  -- The radius is the largest at which nearly all balls lie within one cluster.
  local clusters = math.min(math.max(#round.classes, LEAST_CLUSTERS), round.size)
  local _, cluster_of = round.features:kmeans(clusters, { random = round.random, iterations = 20 })
  local cluster = cluster_of:totensor()
  local to_stranger = cluster:eq(cluster:reshape(-1, 1)):where(1e9, round.distances):min(2)
  local radius = to_stranger:quantile(1 - PURITY)

  local balls, seen = round.distances:le(radius), 1 - round.open
  return round:greedy(count, function(last)
    if last then
      seen[last] = 1
    end
    local uncovered = balls:matmul(seen):eq(0)
    -- Once all is covered, smaller balls take over.
    while not uncovered:any() and radius > 1e-6 do
      radius = radius / 2
      balls = round.distances:le(radius)
      uncovered = balls:matmul(seen):eq(0)
    end
    return balls:matmul(uncovered)
  end)
end
