-- Takes one attribute from all classes, so that what the seen classes show of it holds for the unseen too.
return function(genome, random)
  return genome:drop(random:pick(genome:genes()).branch)
end
