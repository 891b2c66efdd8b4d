local fixtures = require "fixtures"
local mn = require "meniscus"
local support = require "support"

local function blobs(count, gap)
  local rows, classes = fixtures.blobs(count, gap)
  return mn.pool.open(rows, { labels = classes })
end

describe("replications", function()
  it("give the same numbers on any number of jobs, and other numbers each", function()
    local function work(random, index)
      return { index, random:uniform(), math.random(), random:normal(300, 300):matmul(random:normal(300, 300)):sum() }
    end
    local results = mn.replicate(5, work, { jobs = 1 })
    assert.same(results, mn.replicate(5, work, { jobs = 3 }))
    assert.not_equal(results[1][2], results[2][2])
    assert.not_equal(results[1][3], results[2][3])
  end)

  it("lose only the one that crashes", function()
    local said, results = fixtures.notices(mn.replicate, 3, function(_, index)
      return index == 2 and os.execute("kill -9 $PPID") or index
    end)
    assert.same({ 1, 3 }, results)
    assert.matches("replication 2 crashed", said)
  end)

  it("tell an error from a result under a launcher that ignores its children", function()
    local script = support.folder() .. "/fail.lua"
    support.write(script, 'require "meniscus".replicate(1, function() error("out of ink") end)')
    assert.matches("out of ink", support.shell("env --ignore-signal=CHLD %s run %s", support.program, script).err)
  end)

  it("pass an error on with its line, and keep a project safe", function()
    local project = mn.open((fixtures.table(9, 3)))
    fixtures.refused("simulate_spec.lua:" .. debug.getinfo(1, "l").currentline + 1, mn.replicate, 2, function()
      project:teach { ["1"] = "a" }
    end)
    assert.equal(0, project:status().labelled)
  end)
end)

describe("a simulation", function()
  local settings = { budget = 12, batch = 3, replications = 6 }

  it("puts random beside the others, on the same splits", function()
    local comparison = mn.simulate(blobs(120, 5), settings)
    assert.same({ 3, 6, 9, 12 }, comparison.labels)
    assert.same({ "default", "random" }, { comparison.curves[1].name, comparison.curves[2].name })
    assert.is_true(comparison.curves[1].gain.mean > 0)
    local alone = mn.simulate(blobs(120, 5), { strategies = "random", budget = 12, batch = 3, replications = 6 })
    assert.same(comparison.curves[2].runs, alone.curves[1].runs)
  end)

  it("scores at chance when the classes are noise", function()
    local comparison = mn.simulate(blobs(600, 0), { budget = 40, batch = 20, replications = 6 })
    assert.near(1 / 3, comparison.curves[1].mean[2], 0.06)
  end)

  it("can be followed by hand", function()
    local episode = mn.episode(blobs(120, 2))
    episode:step("default", 3)
    assert.near(mn.simulate(blobs(120, 2), settings).curves[1].runs[1][1], episode:scores().macro_f1, 1e-6)
  end)

  it("stops at the size of a small pool", function()
    assert.same({ 5, 9 }, mn.simulate(blobs(12, 5), { replications = 2 }).labels)
  end)

  it("takes a function or a file, and reads an edited file again", function()
    local file = fixtures.file("mine.lua", "return function(round, count) return round:best(round.density, count) end")
    local function typed(round, count)
      return round:best(round.density, count)
    end
    local curves = mn.simulate(blobs(60, 2), { strategies = { file, typed }, budget = 10, replications = 2 }).curves
    assert.same({ "mine", "mine-2", curves[1].runs }, { curves[1].name, curves[2].name, curves[2].runs })
    support.write(file, "return 42")
    fixtures.refused("must return a function", mn.simulate, blobs(60, 2), { strategies = { file } })
  end)

  it("names a misspelt option or strategy, and a set without classes", function()
    fixtures.refused('did you mean "budget"', mn.simulate, blobs(30, 2), { bugdet = 3 })
    fixtures.refused('did you mean "margin"', mn.simulate, blobs(30, 2), { strategies = { "margni" } })
    fixtures.refused("no labels to answer with", mn.simulate, (fixtures.table(9, 3)))
  end)
end)

describe("checking a strategy", function()
  local function first_problem(body)
    local script = fixtures.file("mine.lua", "return function(round, count)\n" .. body .. "\nend")
    for _, case in ipairs(mn.check(script).cases) do
      if case.problem then
        return case.name .. ": " .. case.problem
      end
    end
  end

  it("passes the examples", function()
    assert.is_nil(first_problem("return round:best(round.uncertainty * round.density, count)"))
    assert.is_nil(first_problem("return round:best(round.density * math.random() + math.random(), count)"))
    assert.is_true(mn.check("examples/scripts/seek_rare.lua").passed)
    assert.is_true(mn.check("examples/scripts/explore_until_quiet.lua").passed)
  end)

  it("explains each kind of fault, at the script's line", function()
    local dividing = "return round:best(round.margin / round.margin:max(), count)"
    assert.matches("^no labels: .*mine.lua:1: .* NaN", first_problem(dividing))
    assert.matches("mine.lua:1: .*picked image 60 twice", first_problem("return { 60, 60, 59, 58, 57 }"))
    assert.matches("has an answer already", first_problem("return mn.indices.range(count)"))
    assert.matches("^a batch of one: .*returned 5 images", first_problem("return round:best(round.density, 5)"))
    assert.matches("must return a list", first_problem("return round.density"))
    assert.matches("one number for each", first_problem("return round:best(round.probabilities, count)"))
  end)
end)
