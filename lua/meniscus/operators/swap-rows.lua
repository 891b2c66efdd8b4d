-- The paper's two-row swap: two components of the embedding change places, in every class.
-- W can undo that, so it only restarts training.
return {
  embedding = function(vectors, random)
    local rows = vectors:transpose()
    local order = random:sample(#rows, math.min(#rows, 2))
    local first, second = order[1], order[#order]
    rows[first], rows[second] = rows[second], rows[first]
    return rows:transpose()
  end,
}
