---Writes a genome back into its ontology, changing no more than it must.
local words = require "meniscus.ontology.words"

local function value_of(attribute)
  return attribute.alternatives[1] and attribute.alternatives or attribute.value
end

---A class cannot opt out of what it inherits, so the attribute moves from the ancestor to each of its leaves.
local function hand_down(ontology, ancestor, name)
  for _, attribute in ipairs(ontology:attributes(ancestor, { inherited = false })) do
    if attribute.name == name then
      for _, leaf in ipairs(ontology:leaves { under = ancestor }) do
        for _, inherited in ipairs(ontology:attributes(leaf)) do
          if inherited.name == name then
            ontology:add_attribute(leaf, inherited.relation, value_of(inherited))
          end
        end
      end
      ontology:remove_attribute(ancestor, attribute.relation, value_of(attribute))
    end
  end
end

---Takes one value from a class, and leaves it the alternatives to that value.
local function take_away(ontology, class, step)
  for _, attribute in ipairs(ontology:attributes(class)) do
    local others = {}
    for _, value in ipairs(attribute.alternatives) do
      others[#others + 1] = value ~= step.alternatives[1] and value or nil
    end
    if attribute.relation == step.relation and (#others < #attribute.alternatives or attribute.name == step.name) then
      for _, ancestor in ipairs(ontology:ancestors(class)) do
        hand_down(ontology, ancestor, attribute.name)
      end
      ontology:remove_attribute(class, attribute.relation, value_of(attribute))
      if others[1] then
        ontology:add_attribute(class, attribute.relation, others)
      end
    end
  end
end

---A walk's later steps describe a value and not the class, so an attribute stays while any gene starts with it.
---@param genome mn.Genome
---@return mn.Ontology
return function(genome)
  local ontology = genome.ontology:copy()
  for _, gene in ipairs(genome:genes_of(genome.stated:gt(genome.selected))) do
    local step, needed = gene.branch[1], false
    for _, kept in ipairs(genome:genes(gene.class)) do
      needed = needed or kept.branch[1].name == step.name
    end
    if gene.branch.name == words.DESCRIPTION then
      ontology:remove_description(gene.class)
    elseif not needed then
      take_away(ontology, gene.class, step)
    end
  end
  for _, gene in ipairs(genome:genes_of(genome.selected:gt(genome.stated))) do
    ontology:add_attribute(gene.class, gene.branch[1].relation, value_of(gene.branch[1]))
  end
  return ontology
end
