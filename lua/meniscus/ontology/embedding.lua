---From a genome to a vector for each class.
local fail = require "meniscus.fail"
local tensor = require "meniscus.tensor"
local words = require "meniscus.ontology.words"

---A column for each branch: 1, or a number as given, scaled to at most 1.
---@param expert mn.Genome
local function by_attributes(expert)
  local amounts = {}
  for index, gene in ipairs(expert:genes_of(expert.allowed)) do
    local value = gene.branch[#gene.branch].value
    amounts[index] = gene.branch.name == words.DESCRIPTION and 0 or type(value) == "number" and value or 1
  end
  local matrix = expert.allowed:copy()
  matrix[expert.allowed] = tensor(amounts)
  if not matrix:any() then
    fail('the ontology has descriptions but no attributes, so it needs the embedding "siglip" or "bert"')
  end
  matrix = matrix / matrix:abs():max(1):maximum(1e-30)
  return function(genome)
    return genome.selected * matrix
  end
end

---The mean over a class's sentences. Every candidate's is embedded now, so that workers need no encoder.
---@param expert mn.Genome
---@param name string
---@param decode? mn.Decoder
local function by_sentences(expert, name, decode)
  local sentences, subjects, owners, ontology = {}, {}, {}, expert.ontology
  for row, class in ipairs(expert.classes) do
    sentences[row], subjects[row], owners[row] = ontology:label(class), ontology:label(class), row
  end
  for row, class in ipairs(expert.classes) do
    for _, branch in ipairs(expert:candidates(class)) do
      sentences[#sentences + 1] = ontology:sentences(class, { branches = { branch }, decode = decode })[1]
      subjects[#sentences], owners[#sentences] = subjects[row], row
    end
  end
  local encoder = require "meniscus.encoder".text(name)
  local vectors = name == "bert" and encoder:embed(sentences, { words = subjects })
    or encoder:embed(sentences):normalise()
  local membership = require "meniscus.indices"(owners):one_hot(#expert.classes):transpose()
  return function(genome)
    -- The name alone is a sentence too. BERT's are all about the name, so there it only stands in for no gene.
    local named = name == "bert" and 1 - genome.selected:any(2) or tensor.ones(#expert.classes)
    local weights = membership * tensor.concat { named, genome.selected[expert.allowed] }
    return (weights / weights:sum(2, true)):matmul(vectors)
  end
end

---@param expert mn.Genome
---@param name string "attributes", "bert" for the class's name within each sentence, or a model that embeds sentences
---@param decode? mn.Decoder
---@return fun(genome: mn.Genome): mn.Tensor
return function(expert, name, decode)
  return name == "attributes" and by_attributes(expert) or by_sentences(expert, name, decode)
end
