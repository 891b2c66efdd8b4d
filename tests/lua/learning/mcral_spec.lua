local fixtures = require "fixtures"
local mn = require "meniscus"
local policy = require "meniscus.mcral.policy"
local support = require "support"

local rows, names = fixtures.blobs(46, 2)
local truth = mn.indices(((mn.tensor.range(46) - 1) % 3 + 1):totable())

local function new_problem(state)
  return mn.mcral.problem {
    features = rows:slice(1, 1, 40),
    classes = 3,
    seeds = { images = { 1, 2, 3 }, labels = { 1, 2, 3 } },
    validation = { features = rows:slice(1, 41), labels = truth:slice(41) },
    closed = { 4, 5 },
    state = state,
  }
end

local function train(problem, reward, episodes, budget)
  local agent = mn.dqn.new { inputs = problem:state(problem.start):size(), actions = problem.size, hidden = { 8 } }
  return mn.mcral.train(agent, problem, function(image)
    return truth[image]
  end, { reward = reward, episodes = episodes or 2, budget = budget or 3 })
end

describe("algorithm 1", function()
  local problem = new_problem()

  it("starts each episode from the seeds, and asks about an open image at each step", function()
    local steps = train(problem)
    assert.equal(6, #steps)
    for index, step in ipairs(steps) do
      assert.same({ (index + 2) // 3, (index - 1) % 3 + 1 }, { step.episode, step.number })
      assert.same({ 2 + step.number, 1, 0 }, { step.before.labelled:sum(), step.before.open[step.action],
        step.after.open[step.action] })
      assert.is_true(step.action > 5)
      assert.equal(step.number == 3, not step.next_state)
    end
  end)

  it("shows the agent density, margin and what is labelled", function()
    local step, graph = train(problem)[1], problem.neighbours:dense()
    local density = graph:sum(2) / graph:gt(0):sum(2)
    local sorted = step.after.probabilities:sort()
    local thinned = density - graph[step.action]:gt(0) * density[step.action]
    local labelled = mn.tensor.range(40):le(3) + mn.tensor.range(40):eq(step.action)
    assert.is_true(step.next_state:allclose(mn.tensor.stack({ thinned, sorted:matmul { 0, -1, 1 }, labelled }, 2)))
  end)

  it("takes a state of the user's, and names one that is wrong", function()
    local script = fixtures.file("state.lua", "return function(observation) return { observation.margin } end")
    assert.same({ 40, 1 }, train(new_problem(script), nil, 1, 1)[1].state:shape())
    fixtures.refused("a list of 1 to 32 columns", train, new_problem(function(observation)
      return observation.margin
    end))
  end)

  it("adds rewards together", function()
    local design = fixtures.file("a+b.lua", [[return function(step)
      return step.before.cross_entropy - step.after.cross_entropy
    end]])
    assert.same(train(problem, "cross-entropy")[4].rewards, train(problem, design)[4].rewards)
    local step = train(problem)[2]
    local expected = { 1 - step.before.probabilities:get(step.action, step.class), 2, 0 }
    local total, name = policy.reward("surprise + bonus:2:0:0+bonus:2:1.1")
    assert.near(expected[1] + 2, total(step), 1e-9)
    assert.same({ expected, "surprise+bonus:2:0:0+bonus:2:1.1" }, { step.rewards, name })
    fixtures.refused('did you mean "bonus"', policy.reward, "cross-entropy+bonsu")
    fixtures.refused("up to three numbers", policy.reward, "bonus:big")
  end)
end)

describe("the built-in rewards", function()
  local function step(episode, weighted_f1, minimum_f1, change)
    local after = { weighted_f1 = weighted_f1, minimum_f1 = minimum_f1, cross_entropy = 1 - (change or 0) }
    return { episode = episode, before = { cross_entropy = 1 }, after = after, rewards = {} }
  end

  it("pay the bonus when both thresholds are reached", function()
    local bonus = policy.reward("bonus")
    assert.same({ 0.5, 0, 0 }, { bonus(step(1, 0.45, 0.2)), bonus(step(1, 0.44, 0.9)), bonus(step(1, 0.9, 0.19)) })
  end)

  it("set the bonus from the first episode, if asked to", function()
    local bonus = policy.reward("bonus:auto")
    for index = 1, 5 do
      assert.equal(0, bonus(step(1, 0.5 + index / 10, index / 10, -index)))
    end
    assert.same({ 4, 0, 0 }, { bonus(step(2, 0.8, 0.3)), bonus(step(2, 0.79, 0.3)), bonus(step(2, 0.8, 0.29)) })
  end)

  it("pay more for a rarer class", function()
    local function paid(class)
      return policy.reward("rare-class") { class = class, before = { counts = mn.tensor { 8, 2 } }, rewards = {} }
    end
    assert.same({ 0, 0.75 }, { paid(1), paid(2) })
  end)
end)

describe("the strategy", function()
  local SHORT = { episodes = 2, budget = 3 }

  -- A project with seven labels of each class, which are its first 21 rows.
  local function seeded()
    local path = support.folder() .. "/rows.npy"
    rows:save(path)
    local project, labels = mn.open(path), {}
    for row = 1, 21 do
      labels[tostring(row)] = names[row]
    end
    project:teach(labels)
    return project, path
  end

  it("lets the default ask until each class has seven labels", function()
    local project = seeded()
    assert.not_same(project:next(4), project:next(4, mn.mcral.strategy(SHORT)))
    project:teach { ["21"] = "no label" }
    assert.same(project:next(4), project:next(4, "mcral"))
  end)

  it("asks the same after a restart as without one, and nothing twice, whatever the answers", function()
    local project, path = seeded()
    local running, asked = mn.mcral.strategy(SHORT), {}
    local oddities = { [2] = { ["22"] = names[22] }, [3] = { ["1"] = "b", ["2"] = "a" } }
    for turn = 1, 6 do
      local picks = project:next(turn == 4 and 2 or 1, running)
      assert.same(picks, mn.open(path):next(#picks, mn.mcral.strategy(SHORT)))
      for _, name in ipairs(picks) do
        assert.is_true(tonumber(name) > 21 and not asked[name])
        asked[name] = true
        project:teach { [name] = turn == 2 and "can't tell" or names[tonumber(name)] }
      end
      project:teach(oddities[turn] or {})
      asked["22"] = turn >= 2
    end
    mn.tensor.concat { rows:slice(1, 1, 44), rows:slice(1, 1, 2) + 1 }:save(path)
    for _, name in ipairs(mn.open(path):next(5, running)) do
      assert.is_true(tonumber(name) > 44 or tonumber(name) > 21 and not asked[name])
    end
  end)

  it("learns from a label that it did not ask for", function()
    local project, classes = seeded(), {}
    project:teach { ["30"] = "c" }
    project:next(1, mn.mcral.strategy { reward = function(step)
      classes[#classes + 1] = project:round().classes[step.class]
      return 0
    end })
    assert.same({ "c" }, classes)
  end)

  it("compares rewards on the same seeds, counting every label", function()
    local pool = mn.pool.open(rows, { labels = names })
    local settings = { strategies = { "default", mn.mcral.strategy(SHORT) }, budget = 32, batch = 8, replications = 1 }
    settings.rewards = { "surprise", "surprise" }
    local comparison = mn.simulate(pool, settings)
    local default, first, second = table.unpack(comparison.curves)
    assert.same({ 8, 16, 24, 32 }, comparison.labels)
    assert.same({ "mcral:surprise", "mcral:surprise-2" }, { first.name, second.name })
    assert.same({ first.mean, default.mean[3] }, { second.mean, first.mean[3] })
    local early = { strategies = { "mcral" }, budget = 8, batch = 8, replications = 1 }
    assert.matches("until each class has 7 labels.* 1 of 1", (fixtures.notices(mn.simulate, pool, early)))
    fixtures.refused("none of the strategies", mn.simulate, pool, { rewards = { "bonus" } })
  end)

  it("is given the same sample of a large pool in every round", function()
    local project, samples = mn.open((fixtures.table(2100, 3))), {}
    local function choose(round, count)
      samples[#samples + 1] = round.items:totensor():sort()
      return round.open:nonzero():slice(1, count)
    end
    project:teach { ["1"] = "a", ["2"] = "b" }
    project:teach { [project:next(1, { sample = 50, choose = choose })[1]] = "a" }
    project:next(1, { sample = 50, choose = choose })
    assert.same({ 50, true }, { #samples[1], samples[1] == samples[2] })
  end)
end)

describe("checking a script for an agent", function()
  it("passes the starters, and knows what they are", function()
    for _, kind in ipairs { "reward", "state" } do
      local findings = mn.check(require "meniscus.scripts".start(kind, support.folder() .. "/mine"))
      assert.same({ kind, true }, { findings.kind, findings.passed })
    end
  end)

  it("explains a fault at the script's line", function()
    local script = fixtures.file("mine.lua", "\nreturn function(s) return 1 / s.after.accuracy end")
    local findings = mn.check(script)
    assert.is_nil(findings.cases[3].problem)
    assert.matches("mine.lua:2: the reward is inf", findings.cases[4].problem)
    support.write(script, "return function(step) return step.after.crossentropy end")
    assert.matches('mine.lua:1: .*did you mean "cross_entropy"', mn.check(script).cases[1].problem)
  end)
end)
