---Compares operators by what their tuning on seen classes does for unseen ones, then tunes on all classes.
local Genome = require "meniscus.ontology.genome"
local Split = require "meniscus.zsl.split"
local Tuning = require "meniscus.ontology.tuning"
local embedding = require "meniscus.ontology.embedding"
local fail = require "meniscus.fail"
local new_random = require "meniscus.random"
local operators = require "meniscus.ontology.operator"
local option = require "meniscus.options"
local replicate = require "meniscus.replicate"
local search = require "meniscus.ontology.search"
local sets = require "meniscus.zsl.set"
local tensor = require "meniscus.tensor"

---@class mn.TuneOptions
---@field operators? mn.Operator[] { "default" } unless given; the first one's ontology is the result
---@field replications? integer random choices of unseen classes; 20 unless given
---@field rounds? integer 100 unless given
---@field unseen? integer classes held out in each replication; three in ten unless given
---@field method? string one of `mn.zsl`'s, or "match" for SigLIP's own scores; that for images, "ridge" for features
---@field embedding? "attributes"|"bert"|"siglip" "siglip" for the method "match", else "attributes"
---@field decode? mn.Decoder turns a gene into a sentence, for "bert" and "siglip"
---@field about? string what every image shows, such as "a steel surface", for the method "match"
---@field encoder? string for images, with any method but "match"
---@field threshold? number the paper's Th0: from this accuracy on, a round changes the embedding and not the genome
---@field pull? number the paper's λ: the accuracy that changing all of the expert's genes must gain; 0.1 unless given
---@field any_branch? boolean lets a class take branches that the ontology gives only to others
---@field group? string a pattern in the paths or a CSV; no group is split between training and test
---@field seed? integer 1 unless given
---@field jobs? integer how many replications run at once; one a core by default

local KEYS = {
  "operators", "replications", "rounds", "unseen", "method", "embedding", "decode", "about", "encoder", "threshold",
  "pull", "any_branch", "group", "seed", "jobs",
}
local MOST_EXAMPLES = 60

local function check_share(name, value)
  if type(value) ~= "number" or value < 0 or value ~= value then
    fail("%s must be a number, 0 or more, not %s", name, tostring(value))
  end
  return value
end

---Words a gene as `describe` does. A class's name in every sentence would drown what the gene says.
---@param about string
---@return mn.Decoder
local function as_looks(about)
  return function(_, steps)
    local step = steps[#steps]
    local looks = step.value == true and step.relation or tostring(step.value)
    return ("%s with %s%s"):format(about, looks, step.alternatives[1] and " " .. step.relation or "")
  end
end

---The set's classes, then the ontology's other leaves: they have no examples, but share in what is learnt.
local function all_classes(ontology, set)
  local classes, taken = {}, {}
  for index, class in ipairs(set.classes) do
    classes[index], taken[ontology:find(class) or class] = class, true
  end
  for _, leaf in ipairs(ontology:leaves()) do
    classes[#classes + 1] = not taken[leaf] and leaf or nil
  end
  return classes
end

---@param ontology mn.Ontology
---@param source string|mn.Pool
---@param options? mn.TuneOptions
---@return mn.Tuning
local function tune(ontology, source, options)
  options = option.check(options, KEYS)
  local chosen, names = {}, {}
  for index, operator in ipairs(options.operators and options.operators[1] and options.operators or { "default" }) do
    chosen[index] = operators.load(operator)
    names[index] = chosen[index].name
  end
  local method = options.method or sets.has_images(source) and "match" or "ridge"
  local embedded_by = options.embedding or method == "match" and "siglip" or "attributes"
  if method == "match" and (not sets.has_images(source) or embedded_by == "attributes" or embedded_by == "bert") then
    fail('the method "match" compares images with SigLIP\'s sentences; choose another method, such as "ridge"')
  end
  if options.decode ~= nil and (type(options.decode) ~= "function" or embedded_by == "attributes") then
    fail('a decoder is a function(subject, steps), and serves only the embeddings "bert" and "siglip"')
  end
  if method == "match" and options.encoder then
    fail('the method "match" reads images with SigLIP; for another encoder, choose a method such as "ridge"')
  elseif method ~= "match" and options.about then
    fail('`about` serves only the method "match", on images')
  end
  local rounds, pull = option.count("rounds", options.rounds or 100), check_share("pull", options.pull or 0.1)
  local threshold = options.threshold and check_share("threshold", options.threshold)

  local encoder = method == "match" and embedded_by or options.encoder
  local set = sets.open(source, { most = MOST_EXAMPLES, encoder = encoder, group = options.group })
  set.features = method == "match" and set.features:normalise() or sets.condense(set.features)
  local expert = Genome.new(ontology, { classes = all_classes(ontology, set), any_branch = options.any_branch })
  local decode = options.decode or method == "match" and as_looks(options.about or "a photo") or nil
  local embed = embedding(expert, embedded_by, decode)
  local unseen = option.count("unseen", options.unseen or math.max(2, (3 * #set.classes + 5) // 10), 2)
  local least_seen = Split.least_seen(method)
  if #set.classes < unseen + least_seen then
    local needs = "%d to hold out and %d to tune on"
    fail("%s has %d classes, but tuning needs " .. needs, set.pool.path, #set.classes, unseen, least_seen)
  end

  local function run(split, operator)
    local either = operator.genome and (operator.embedding and 0.7 or math.huge) or 0
    return search({
      expert = expert,
      embed = embed,
      judge = Split.judge(split:trials("strict", false, method), method),
      operator = operator,
      threshold = threshold or either,
      pull = pull,
      rounds = rounds,
    }, new_random(split.seed))
  end

  local runs = replicate(option.count("replications", options.replications or 20), function(random)
    local split, outcomes = Split.new(set, unseen, random), {}
    local test = Split.judge({ split:test("strict") }, method)
    for index, operator in ipairs(chosen) do
      local best, counts = run(split, operator)
      local before, after = test(embed(expert), split.seed), test(best.vectors, split.seed)
      local changed = best.genome.selected:ne(expert.selected):sum()
      outcomes[index] = { before, after, after - before, changed, counts.explored, counts.exploited }
    end
    return outcomes
  end, { seed = options.seed, jobs = options.jobs })

  local whole = Split.new(set, tensor.zeros(#set.classes), new_random(options.seed or 1))
  local facts = { method = method, embedding = embedded_by, classes = #set.classes, unseen = unseen }
  return Tuning.new(facts, names, tensor(runs), run(whole, chosen[1]).genome)
end

return tune
