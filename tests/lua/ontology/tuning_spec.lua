local Split = require "meniscus.zsl.split"
local csv = require "meniscus.host.csv"
local fixtures = require "fixtures"
local json = require "meniscus.host.json"
local mn = require "meniscus"
local operators = require "meniscus.ontology.operator"
local scripts = require "meniscus.scripts"
local search = require "meniscus.ontology.search"
local sets = require "meniscus.zsl.set"
local support = require "support"

local SMALL = [[
defect
  colour: dark
  crack
    description: a thin line
    shape: straight or zigzag
    caused by: stress
  pore
    shape: round
]]

local function small(options)
  return mn.ontology.genome(mn.ontology.parse(SMALL), options)
end

local function names(genome, class)
  local list = {}
  for index, gene in ipairs(genome:genes(class)) do
    list[index] = gene.branch.name
  end
  table.sort(list)
  return list
end

-- Sixteen classes whose features show four attributes. The ontology also gives each some that are drawn at random.
local function misled()
  local random, ontology, labels = mn.random(4), mn.ontology.new(), {}
  local shown = (mn.tensor.range(0, 15):reshape(16, 1) // { 1, 2, 4, 8 }) % 2
  for class = 1, 16 do
    local name = "kind " .. class
    ontology:add_class(name)
    for column, relation in ipairs { "shape", "size", "colour", "texture" } do
      ontology:add_attribute(name, relation, relation .. shown:get(class, column))
    end
    for _, relation in ipairs { "shift", "supplier", "machine", "batch", "weather", "room" } do
      ontology:add_attribute(name, relation, relation .. random:integer(3))
    end
    table.move({ name, name, name, name, name }, 1, 5, #labels + 1, labels)
  end
  local truth = ((mn.tensor.range(0, 79) // 5):reshape(80, 1):eq(mn.tensor.range(0, 15)))
  local features = truth:matmul(shown:matmul(random:normal(4, 12)) + 0.4 * random:normal(16, 12))
  features = features + 0.3 * random:normal(80, 12)
  return ontology, mn.pool.open(features, { labels = labels }), features, labels
end

describe("a genome", function()
  it("has a gene for each class and branch, and changes only in copies", function()
    local genome = small()
    assert.same({ "colour: dark", "shape: round" }, names(genome, "pore"))
    local dropped = genome:drop("colour: dark")
    assert.same({ "shape: round" }, names(dropped, "pore"))
    assert.same({ 7, 5 }, { #genome:genes(), #dropped:genes() })
    assert.near(2 / 7, dropped:distance(), 1e-6)
    assert.equal(0, dropped:add("colour: dark"):distance())
    assert.same({ "shape: round" }, names(dropped:drop("shape: round"), "pore"))
  end)

  it("leaves a class's candidates only if that is allowed", function()
    local gene = { class = "pore", branch = "shape: round" }
    support.refuses('"shape: zigzag" is no candidate for "pore"', small().move, small(), gene, "shape: zigzag")
    local moved = small { any_branch = true }:move(gene, "shape: zigzag")
    assert.same({ "colour: dark", "shape: zigzag" }, names(moved, "pore"))
    local sentences = moved:sentences("pore", function(subject, steps)
      return subject .. "/" .. steps[1].value
    end)
    table.sort(sentences)
    assert.same({ "pore/dark", "pore/zigzag" }, sentences)
  end)

  it("is written back through inheritance, alternatives and descriptions", function()
    local tuned = small { any_branch = true }
      :drop({ "colour: dark", "shape: zigzag", "description" }, "crack")
      :add("caused by: stress", "pore")
    local again = mn.ontology.genome(mn.ontology.parse(tuned:rewrite():text()))
    assert.same({ "caused by: stress", "shape: straight" }, names(again, "crack"))
    assert.same({ "caused by: stress", "colour: dark", "shape: round" }, names(again, "pore"))
    assert.equal(7, #mn.ontology.genome(tuned.ontology):genes())
  end)
end)

describe("operators", function()
  it("pass their checks, and change something", function()
    for _, name in ipairs(scripts.names("operators")) do
      local operator, random, changed = operators.load(name), mn.random(1), false
      local genome, vectors = small { any_branch = true }, random:normal(2, 5)
      for _ = 1, 10 do
        changed = changed
          or operator.genome and operator.genome(genome, random, {}):distance() > 0
          or operator.embedding and operator.embedding(vectors, random) ~= vectors
      end
      assert.is_true(changed, name)
      local path = fixtures.file("copy.lua", (scripts.read("operators", "operator", name)))
      assert.is_true(mn.check(path).passed, name)
    end
    assert.equal("operator", mn.check(scripts.start("operator", support.folder() .. "/mine")).kind)
  end)

  it("are told what they did wrong", function()
    local findings = mn.check(function(genome)
      return genome:genes()
    end)
    assert.matches("tuning_spec.lua:%d+: the operator must return a genome", findings.cases[1].problem)
    findings = mn.check {
      embedding = function(vectors)
        return vectors * math.random()
      end,
    }
    assert.matches("another result when run again", findings.cases[1].problem)
  end)
end)

describe("Algorithm 1", function()
  local function run(changes)
    local given = { expert = small(), threshold = 0.7, pull = 0, rounds = 30, operator = operators.load("drop") }
    given.embed = function(genome)
      return genome.selected
    end
    given.judge = function(vectors)
      return 0.6 - vectors:sum() / 100
    end
    for key, value in pairs(changes) do
      given[key] = value
    end
    return search(given, mn.random(1))
  end

  it("explores below Th0 and keeps the best, even if Th0 is never reached", function()
    local best, rounds = run {}
    assert.same({ explored = 29, exploited = 0 }, rounds)
    assert.equal(2, #best.genome:genes())
  end)

  it("changes only the embedding from Th0 on", function()
    local best, rounds = run { threshold = 0.5 }
    assert.same({ explored = 0, exploited = 29 }, rounds)
    assert.equal(0, best.genome:distance())
  end)

  it("stays with the expert when a gain is worth less than the pull, and can stop for want of one", function()
    local best, rounds = run { pull = 0.08, patience = 5 }
    assert.same({ 0, 5 }, { best.genome:distance(), rounds.explored })
    assert.is_true(run { pull = 0.06 }.genome:distance() > 0)
  end)
end)

describe("the protocols", function()
  it("tune on what they say, and no more", function()
    local set = sets.open(select(2, misled()), { most = 5 })
    local split = Split.new(set, 4, mn.random(1))
    local function shared(a, b)
      return a:squared_distances(b):lt(1e-3):sum()
    end
    for _, mixed in ipairs { false, true } do
      for _, protocol in ipairs { "strict", "tuned" } do
        local test = split:test(protocol, mixed)
        assert.same({ 0, 0 }, { shared(test.training, test.features), split.unseen:take(test.labels):sum() })
        for _, trial in ipairs(split:trials(protocol, mixed)) do
          assert.equal(0, shared(trial.features, test.features) + shared(trial.training, test.features))
          assert.equal(protocol == "tuned" and 8 or 0, split.unseen:take(trial.truth):sum())
        end
      end
    end
    assert.equal(20, shared(split:trials("best-of-rounds")[1].features, split:test("best-of-rounds").features))
  end)
end)

describe("tuning", function()
  it("on seen classes alone raises accuracy on unseen ones, where attributes are useless", function()
    local ontology, pool = misled()
    local result = mn.ontology.tune(ontology, pool, { replications = 12, rounds = 40, unseen = 5 })
    local gain = result.operators[1].gain
    assert.is_true(gain.mean > gain.margin, tostring(result))
    local kept = table.concat(result.genome:rewrite():relations(), " ")
    assert.matches("shape.*size", kept)
    assert.not_matches("shift.*supplier.*machine.*batch", kept)
  end)

  it("compares a user's operator from the command line, on paired seeds and for any number of jobs", function()
    local ontology, _, features, labels = misled()
    local folder = support.folder()
    ontology:save(folder .. "/kinds.txt")
    support.write(folder .. "/set.csv", "label,a,b,c,d,e,f,g,h,i,j,k,l\n" .. csv.format(6, labels, features))
    support.write(folder .. "/mine.lua", (scripts.read("operators", "operator", "drop")))
    local command = "cd %s && %s ontology tune kinds.txt --data set.csv --operator drop,mine.lua,swap-rows"
      .. " --replications 2 --rounds 8 --json --out tuned.txt --jobs %s"
    local out = support.must(command, folder, support.program, 1)
    assert.equal(out, support.must(command, folder, support.program, 2))
    local result = json.decode(out)
    assert.same(result.operators[1].after, result.operators[2].after)
    assert.same({ 0, 7 }, { result.operators[3].changed.mean, result.operators[3].exploited.mean })
    assert.is_true(#mn.ontology.genome(mn.ontology.load(folder .. "/tuned.txt")):genes() < 160)
  end)

  it("refuses a set that the ontology does not cover, or with too few classes", function()
    local ontology, pool = misled()
    fixtures.refused("needs 13 to hold out and 4 to tune on", mn.ontology.tune, ontology, pool, { unseen = 13 })
    fixtures.refused('has no class "kind 3"', mn.ontology.tune, ontology:remove_class("kind 3"), pool)
  end)
end)
