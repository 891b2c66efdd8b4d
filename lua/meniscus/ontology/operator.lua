---The protocol between an operator script and the search that calls it.
local Genome = require "meniscus.ontology.genome"
local fail = require "meniscus.fail"
local option = require "meniscus.options"
local scripts = require "meniscus.scripts"
local trace = require "meniscus.trace"

---The longer form of an operator, which may change the class embedding. It has one of the two functions, or both.
---@class mn.OperatorTable
---@field name? string for tables
---@field genome? fun(genome: mn.Genome, random: mn.Random, earlier: mn.Genome[]): mn.Genome returns a changed copy
---@field embedding? fun(vectors: mn.Tensor, random: mn.Random): mn.Tensor changes a matrix with a row for each class

---A built-in operator's name, a script's path, or what such a script returns.
---@alias mn.Operator string|mn.OperatorTable|fun(genome: mn.Genome, random: mn.Random, earlier: mn.Genome[]): mn.Genome

local operators = {}

local function checking_genome(script)
  return function(genome, random, earlier)
    -- The script gets a selection of its own, so that writing into it spoils no earlier round.
    local changed = trace.call(script, genome:select(genome.selected), random, { table.unpack(earlier) })
    if getmetatable(changed) ~= Genome or changed.branches ~= genome.branches then
      trace.blame(script, "the operator must return a genome, as genome:move(gene, branch) does, not a %s",
        type(changed))
    end
    return genome:select(changed.selected)
  end
end

local function checking_embedding(script)
  return function(vectors, random)
    local changed = trace.call(script, vectors:copy(), random)
    if (getmetatable(changed) or {}).__name ~= "mn.Tensor" or #changed:shape() ~= 2 or #changed ~= #vectors then
      trace.blame(script, "the operator must return a matrix with a row for each of the %d classes", #vectors)
    elseif not changed:isfinite():all() then
      trace.blame(script, "the operator returned NaN or infinity")
    end
    return changed
  end
end

---@param operator mn.Operator
---@return mn.OperatorTable operator whose functions check what the script returns
function operators.load(operator)
  local value, name = operator, nil
  if type(value) == "string" then
    value, name = scripts.load("operators", "operator", value)
  end
  if type(value) == "function" then
    value = { genome = value }
  elseif type(value) ~= "table" or type(value.genome or value.embedding) ~= "function" then
    local subject = name and ("%s must return"):format(operator) or "an operator is"
    fail("%s a function(genome, random), or a table with a function as `genome` or `embedding`", subject)
  end
  option.check(value, { "name", "genome", "embedding" })
  return {
    name = value.name or name or "mine",
    genome = value.genome and checking_genome(value.genome),
    embedding = value.embedding and checking_embedding(value.embedding),
  }
end

return operators
