-- Gene mutation: one gene moves to another branch of its class, as from 16 to 17 in the paper.
return function(genome, random)
  local gene = random:pick(genome:genes())
  return genome:move(gene, random:pick(genome:candidates(gene.class)))
end
