-- The paper's state (its section 3.5.1): where the pool is crowded, where the classifier is unsure, and what is known.

---@param observation mn.Observation
return function(observation)
  return { observation.density, observation.margin, observation.labelled }
end
