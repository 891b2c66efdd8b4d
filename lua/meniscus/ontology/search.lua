---Algorithm 1 of "Ontology-guided attribute learning": the joint search for a genome and a class embedding.
---As printed it returns nothing unless Th0 is reached. Here every round may become the best, and starts from it.
local operators = require "meniscus.ontology.operator"

---@class mn.Search
---@field expert mn.Genome
---@field embed fun(genome: mn.Genome): mn.Tensor
---@field judge fun(vectors: mn.Tensor, seed: integer): number trains W, and gives its accuracy on the tuning data
---@field operator? mn.OperatorTable in place of the paper's walk, its row swaps, or both
---@field threshold number Th0
---@field pull number λ, the price of leaving the expert's genome
---@field rounds integer
---@field patience? integer ends the search after this many rounds without a gain

---@class mn.Candidate
---@field genome mn.Genome
---@field vectors mn.Tensor
---@field seed integer trains the same W again
---@field accuracy number
---@field worth number
---@field round integer

local walk = operators.load("walk").genome
local random_swap = operators.load("shuffle-rows").embedding
local two_row_swap = operators.load("swap-rows").embedding
---@cast walk function
---@cast random_swap function
---@cast two_row_swap function

---@param given mn.Search
---@param random mn.Random
---@return mn.Candidate best
---@return { explored: integer, exploited: integer } rounds how many changed the genome, and how many the embedding
local function search(given, random)
  local operator, rounds = given.operator or {}, { explored = 0, exploited = 0 }
  local genome, vectors = given.expert, given.embed(given.expert)
  local best, earlier = nil, {}

  for round = 1, given.rounds do
    -- Stage 1: W by gradient descent, for this genome and embedding.
    local seed = random:integer(1 << 30)
    local accuracy = given.judge(vectors, seed)
    local worth = accuracy - given.pull * genome:distance()
    if not best or worth > best.worth then
      best = { genome = genome, vectors = vectors, seed = seed, accuracy = accuracy, worth = worth, round = round }
    end
    earlier[round] = genome
    if round == given.rounds or round - best.round == given.patience then
      break
    end

    -- Stage 2: refine an embedding that is good enough, or else look further in the ontology.
    if accuracy >= given.threshold then
      local k = accuracy - random:uniform()
      local swap = operator.embedding or k < 0 and random_swap or two_row_swap
      genome, vectors = best.genome, swap(best.vectors, random)
      rounds.exploited = rounds.exploited + 1
    else
      genome = (operator.genome or walk)(best.genome, random, earlier)
      vectors = given.embed(genome)
      rounds.explored = rounds.explored + 1
    end
  end
  return best, rounds
end

return search
