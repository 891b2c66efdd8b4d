-- The paper's random swap: all components of the embedding change places, alike in every class.
return {
  embedding = function(vectors, random)
    return vectors:take(random:permutation(vectors:size(2)), 2)
  end,
}
