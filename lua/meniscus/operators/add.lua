-- Gives a class an attribute that it lacks. At the expert's genome there is none, unless any branch is allowed.
return function(genome, random)
  local missing = genome:genes_of(genome.allowed - genome.selected)
  local gene = missing[1] and random:pick(missing)
  return gene and genome:add(gene.branch, gene.class) or genome
end
