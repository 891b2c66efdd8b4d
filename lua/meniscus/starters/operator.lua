-- An operator: a changed copy of a genome, which is a selection of an ontology's branches for each class.
--
--   meniscus check NAME.lua                                                        tries it on edge cases
--   meniscus ontology tune defects.txt --data sorted/ --operator NAME.lua,default  compares it on a labelled set
--
--   genome:genes()               a list of { class, branch }; a branch has a name and a kind
--   genome:candidates(class)     the branches that a class may have
--   genome:move(gene, branch)    a copy with that branch in place of the gene's
--   genome:add(branch, class)    a copy with one more; without a class, for all classes
--   genome:drop(branch, class)   a copy with one less; without a class, for all classes
--
-- Only a change to all classes can help one that has no examples. `meniscus help mn.Genome` lists the rest, and
-- `meniscus help mn.OperatorTable` tells how to change the class embedding. Take any chance from `random`.

---@param genome mn.Genome
---@param random mn.Random
return function(genome, random)
  local gene = random:pick(genome:genes())
  if gene.branch.kind ~= "morphology" then
    return genome:drop(gene.branch)
  end
  return genome:move(gene, random:pick(genome:candidates(gene.class)))
end
