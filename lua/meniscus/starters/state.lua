-- A state: what the agent of the strategy "mcral" sees, as columns with a number for each image.
--
--   meniscus check NAME.lua                                       tries it on edge cases
--   meniscus simulate sorted/ --strategy mcral --state NAME.lua   uses it
--
-- `meniscus help mn.Observation` lists what there is to make columns from.

---@param observation mn.Observation
---@return mn.Tensor[]
return function(observation)
  local scarcity = observation.probabilities:matmul(1 / observation.counts)

  -- The first three are the paper's.
  return { observation.density, observation.margin, observation.labelled, scarcity }
end
