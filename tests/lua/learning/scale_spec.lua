local Answers = require "meniscus.learning.answers"
local Learner = require "meniscus.learning.learner"
local Space = require "meniscus.learning.space"
local fixtures = require "fixtures"
local mn = require "meniscus"
local new_round = require "meniscus.learning.round"

describe("a screened round", function()
  local pool, learner, answers, rare
  local usual = Learner.MOST_CANDIDATES
  setup(function()
    -- 12,000 rows, of which the last six lie far from the three blobs.
    local rows, classes = fixtures.blobs(11994, 4)
    pool = mn.pool.open(mn.tensor.concat { rows, mn.random(2):normal(6, 5) + mn.tensor { 0, 0, 0, 12, 12 } })
    learner = Learner.new(Space.fit(pool:features(mn.indices.range(200)), pool:blocks()), pool, mn.indices.range(#pool))
    answers, rare = Answers.new(), mn.tensor.zeros(#pool)
    for row = 1, 30 do
      answers:add(pool:find(tostring(row)), classes[row])
    end
    for row = 11995, 12000 do
      rare[pool:find(tostring(row))] = 1
    end
    Learner.MOST_CANDIDATES = 400
  end)
  teardown(function()
    Learner.MOST_CANDIDATES = usual
  end)

  it("holds the rare images and more doubtful ones, and weighs them so that averages stay true", function()
    local screened = new_round(learner, answers, mn.random(1), "screened")
    local uniform = new_round(learner, answers, mn.random(1))
    assert.equal(430, #screened.items:counts(#pool):nonzero())
    assert.equal(6, rare:take(screened.items):sum())
    local high = uniform.doubt:quantile(0.99)
    assert.is_true(screened.doubt:gt(high):sum() > 5 * uniform.doubt:gt(high):sum())

    local shares = screened.weights / screened.weights:sum()
    local outlying = pool:features():take({ 4 }, 2):abs():gt(2):sum(2)
    assert.near(6 / 12000, shares:dot(rare:take(screened.items)), 1e-5)
    assert.near(outlying:mean(), shares:dot(outlying:take(screened.items)), 0.025)
    assert.is_true(outlying:take(screened.items):mean() > outlying:mean() + 0.05)
  end)

  it("finds the rare images the least familiar, though none is a landmark", function()
    local round = new_round(learner, answers, mn.random(1), "screened")
    assert.is_true(round.kernel:diagonal():allclose(mn.tensor.ones(round.size), 1e-3, 1e-3))
    assert.equal(6, rare:take(round.items:take(select(2, round.variance:top(6)))):sum())
  end)

  it("lets the default strategy ask about one of them, rare as they are", function()
    local round = new_round(learner, answers, mn.random(1), "screened")
    local picks = require "meniscus.learning.strategy".load().choose(round, 10, {})
    assert.is_true(rare:take(round.items:take(picks)):any())
  end)

  it("leaves no trace in the model", function()
    local before = learner:classifier(answers):model():hash()
    assert.truthy(new_round(learner, answers, mn.random(5), "screened").uncertainty)
    assert.equal(before, learner:classifier(answers):model():hash())
  end)
end)

describe("a project that stays open", function()
  it("follows answers that another process adds, changes and withdraws", function()
    local path = fixtures.table(30, 4)
    local reader, writer = mn.open(path), mn.open(path)
    local function classes_after(labels)
      writer:teach(labels)
      return reader:status().classes
    end
    assert.same({ { name = "a", labels = 2 } }, classes_after { ["1"] = "a", ["2"] = "a" })
    assert.same({ { name = "a", labels = 1 }, { name = "b", labels = 1 } }, classes_after { ["2"] = "b" })
    assert.same({ { name = "b", labels = 2 } }, classes_after { ["1"] = "b" })
    assert.same({ { name = "b", labels = 1 } }, classes_after { ["2"] = "no label" })
  end)
end)
