-- Drops or restores a whole relation, or now and then one attribute, for all classes at once.
-- Seen classes can show that colour misleads or that causes cannot be seen, and that carries over to unseen classes.
-- A change to one class's genes does not.
return function(genome, random)
  local chosen, branches = random:pick(genome.branches), {}
  local whole = random:uniform() < 0.7
  for _, branch in ipairs(genome.branches) do
    if branch == chosen or whole and branch[1].relation == chosen[1].relation then
      branches[#branches + 1] = branch
    end
  end
  local without = genome:drop(branches)
  return without.selected == genome.selected and genome:add(branches) or without
end
