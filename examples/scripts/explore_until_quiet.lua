-- A strategy with a memory. It explores while answers keep bringing new classes, and then turns to the boundaries.
-- A project saves the state, so this works across calls of `meniscus next`.
local QUIET_LABELS = 10

---@type mn.StrategyTable
return {
  learn = function(round, state)
    if #round.classes ~= state.classes then
      state.classes, state.last_news = #round.classes, #round.labelled
    end
  end,

  choose = function(round, count, state)
    local quiet = #round.labelled - (state.last_news or 0) >= QUIET_LABELS
    return round:best(quiet and round.uncertainty or round.variance * round.density, count)
  end,
}
