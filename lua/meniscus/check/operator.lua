---The edge cases on which `mn.check` tries an operator.
local Genome = require "meniscus.ontology.genome"
local embedding = require "meniscus.ontology.embedding"
local lists = require "meniscus.lists"
local new_random = require "meniscus.random"
local operators = require "meniscus.ontology.operator"
local tensor = require "meniscus.tensor"

local cases = {}

local CALLS = 30
local ORDINARY = "crack\n  shape: thin, zigzag\n  caused by: stress\npore\n  shape: round or oval\n  material: metal\n"

cases.LIST = {
  { name = "an ordinary ontology", text = ORDINARY, hint = "there are two classes with three genes each" },
  {
    name = "any branch allowed",
    text = ORDINARY,
    any_branch = true,
    hint = "genome:candidates(class) also lists the other class's branches",
  },
  { name = "one gene", text = "crack\n  shape: thin\n", hint = "there is one class, one branch and one column" },
  {
    name = "a class with no genes",
    text = ORDINARY .. "stain\n",
    hint = 'genome:genes("stain") and genome:candidates("stain") are empty',
  },
  {
    name = "descriptions and numbers",
    text = "crack\n  description: a thin line\n  length: 3\npore\n  length: 0.5\n",
    hint = "a branch's value is a text or a number, and it has no alternatives",
  },
}

---Applies a freshly loaded script to its own results, as a search does, and all that twice over.
---@param script mn.Operator
---@param case table
function cases.try(script, case)
  local expert = Genome.new(require "meniscus.ontology".parse(case.text), { any_branch = case.any_branch })
  local function apply()
    local operator, random = operators.load(script), new_random(1)
    local genomes, vectors = { expert }, embedding(expert, "attributes")(expert)
    for call = 1, CALLS do
      genomes[call + 1] = operator.genome and operator.genome(genomes[call], random, genomes) or expert
      vectors = operator.embedding and operator.embedding(vectors, random) or vectors
    end
    return tensor.stack(lists.field(genomes, "selected")), vectors
  end
  local genes, vectors = apply()
  local genes_again, vectors_again = apply()
  if genes ~= genes_again or vectors ~= vectors_again then
    error("it gave another result when run again; take any chance from its parameter `random`", 0)
  end
end

return cases
