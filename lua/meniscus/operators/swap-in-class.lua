-- Two components of one class's vector change places. Unlike a swap in every class, this changes the model.
return {
  embedding = function(vectors, random)
    local class = random:integer(#vectors)
    local own = vectors[class]:copy()
    local first, second = random:integer(#own), random:integer(#own)
    own[first], own[second] = own[second], own[first]
    vectors[class] = own
    return vectors
  end,
}
