-- The paper's random walk: sets out again from one class, and takes each branch that it meets with even odds.
return function(genome, random)
  local class = random:pick(genome:genes()).class
  local branches = random:shuffle(genome:candidates(class))
  genome = genome:add(branches[1], class)
  for index = 2, #branches do
    genome = random:uniform() < 0.5 and genome:add(branches[index], class) or genome:drop(branches[index], class)
  end
  return genome
end
