-- Two components of one class's vector change places. Unlike a swap in every class, this changes the model.
return {
  embedding = function(vectors, random)
    local class, first, second = random:integer(#vectors), random:integer(vectors:size(2)), random:integer(vectors:size(2))
    local held = vectors:get(class, first)
    vectors:set(class, first, vectors:get(class, second))
    vectors:set(class, second, held)
    return vectors
  end,
}
