---`meniscus ontology tune`.
local mn = require "meniscus"
local notify = require "meniscus.notify"
local output = require "meniscus.ontology.output"
local scripts = require "meniscus.scripts"
local shared = require "meniscus.cli.shared"

local METHODS = { "match", "ridge", "hinge", "sje", "ale", "eszsl", "dap" }
local EMBEDDINGS = { "attributes", "bert", "siglip" }

local function arguments(parser)
  local count, names = shared.whole_number(1), table.concat(scripts.names("operators"), ", ")
  parser:option("--data", "Class folders, a CSV with a label column, or .mat files' folder."):argname("SET"):count(1)
  parser:option("--operator", ("Script paths, or: %s."):format(names), "default"):argname("A,B"):convert(shared.names)
  parser:option("--out", "Save the ontology as the first operator tunes it on all classes."):argname("FILE")
  shared.replication_options(parser, "Random choices of unseen classes.", "20")
  parser:option("--rounds", "Of the search.", "100"):argname("N"):convert(count)
  parser:option("--unseen", "Classes to hold out; three in ten by default."):argname("N"):convert(count)
  parser:option("--method", "By default match (SigLIP's own) for images, and ridge for features."):choices(METHODS)
  parser:option("--embedding", "By default siglip for match, else attributes."):choices(EMBEDDINGS)
  parser:option("--decode", "A script that turns a gene into a sentence."):argname("FILE")
  parser:option("--about", 'For match: what every image shows, such as "a steel surface".'):argname("PHRASE")
  parser:option("--encoder", "For images, with another method than match."):argname("NAME")
  parser:option("--threshold", "Th0: from this accuracy on, change the embedding."):argname("T"):convert(tonumber)
  parser:option("--pull", "The price of leaving the expert's ontology."):argname("L"):convert(tonumber)
  parser:flag("--any-branch", "Let a class take attributes that the ontology gives only to others.")
  shared.group_option(parser)
  shared.json_flag(parser)
end

---@param given table
---@param ontology mn.Ontology
local function run(given, ontology)
  if given.out then
    output.check(given.out, given.file)
  end
  local options = shared.pick(given, "replications rounds unseen method embedding about encoder threshold pull \z
    any_branch group seed jobs")
  options.operators, options.decode = given.operator, given.decode and scripts.load("decoders", "decoder", given.decode)
  local tuning = mn.ontology.tune(ontology, given.data, options)
  local tuned = tuning.genome:rewrite()
  tuning.genome = nil -- the rest is plain data
  shared.report(given, tuning)
  if given.out then
    tuned:save(given.out)
    notify("the tuned ontology is in %s", given.out)
  end
end

return { arguments = arguments, run = run }
