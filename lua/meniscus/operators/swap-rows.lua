-- The paper's two-row swap: two components of the embedding change places, in every class.
-- W can undo that, so it only restarts training.
return {
  embedding = function(vectors, random)
    local rows = vectors:transpose()
    local pair = random:sample(#rows, math.min(#rows, 2))
    rows[pair] = rows:take { pair[#pair], pair[1] }
    return rows:transpose()
  end,
}
