-- A strategy: which images to ask about next.
--
--   meniscus check NAME.lua                                 tries it on edge cases
--   meniscus simulate sorted/ --strategy NAME.lua,default   compares it on a labelled set
--   meniscus next frames/ --strategy NAME.lua               uses it
--
-- A round's images are numbered from 1 to round.size. These fields have a number for each:
--
--   round.uncertainty   0 to 1: how unsure the classifier is
--   round.density       0 to 1: how close the image is to its neighbours
--   round.variance      0 to 1: how unlike all labelled images it is
--   round.open          1 if it may be asked about
--
-- `meniscus help mn.Round` lists the rest. Take any chance from round.random.

---@param round mn.Round
---@param count integer how many images to return
return function(round, count)
  local scores = round.uncertainty * round.variance

  -- best() passes over images that have an answer, and over near duplicates.
  return round:best(scores, count)
end
