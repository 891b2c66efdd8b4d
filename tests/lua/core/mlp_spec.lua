local fixtures = require "fixtures"
local mn = require "meniscus"
local support = require "support"

local T = mn.tensor

describe("the MLP", function()
  -- The expected values are printed by tests/reference/networks.py.
  it("trains as scikit-learn does from the same weights, and stops at the same epoch", function()
    local rows, labels = (T.range(1, 23 * 70):sin() * 40):sin():reshape(23, 70), {}
    for index = 1, 19 do
      labels[index] = (index - 1) % 3 + 1
    end
    local network = mn.mlp.fit(rows:slice(1, 1, 19), labels, { hidden = { 40, 21 }, penalty = 0.01, rate = 0.004 })
    local losses = network:losses()
    assert.equal(61, #losses)
    losses = losses:take { 1, 2, 10, 30, 61 }
    assert.is_true(losses:allclose({ 1.25303, 1.07255, 0.432009, 0.0445217, 0.0298154 }, 2e-3))
    local expected = { { 0.928465, 0.00519689, 0.0663384 }, { 0.967361, 0.0254001, 0.00723899 } }
    assert.is_true(network:probabilities(rows:slice(1, 20, 21)):allclose(expected, 0, 2e-3))
  end)

  it("learns a curved border in batches from sorted rows, and repeats itself for a seed", function()
    local points = mn.random(1):normal(400, 2)
    points = points:take(points:norm(2):argsort())
    local function classes(rows)
      return T.stack({ rows:norm(2):lt(1.1), rows:norm(2):ge(1.1) }, 2):argmax(2)
    end
    local function fit(seed)
      local options = { hidden = { 16 }, batch = 32, rate = 0.02, epochs = 30, random = mn.random(seed) }
      return mn.mlp.fit(points, classes(points), options)
    end
    local fresh = mn.random(2):normal(300, 2)
    local probabilities = fit(1):probabilities(fresh)
    assert.is_true(mn.statistics.scores(classes(fresh), probabilities:argmax(2), 2).accuracy > 0.93)
    assert.equal(probabilities, fit(1):probabilities(fresh))
    assert.are_not.equal(probabilities, fit(2):probabilities(fresh))
  end)

  it("gives a row the same answer alone as in a batch", function()
    local rows = mn.random(1):normal(61, 90):maximum(0)
    local network = mn.mlp.fit(rows:slice(1, 1, 4), { 1, 2, 3, 1 }, { epochs = 3, classes = 5 })
    local all = network:probabilities(rows)
    assert.same({ 61, 5 }, all:shape())
    for row = 1, #rows do
      assert.equal(all[row], network:probabilities(rows:take { row })[1])
    end
  end)

  it("refuses what it cannot learn from", function()
    local fit, rows = mn.mlp.fit, { { 0 }, { 1 } }
    support.refuses("2 examples with 3 labels", fit, rows, { 1, 2, 1 })
    support.refuses("label 2 is not one of 2 classes", fit, rows, { 1, 3 }, { classes = 2 })
    support.refuses("NaN or infinity in the features", fit, { { 0 }, { 0 / 0 } }, { 1, 2 })
    support.refuses("0 outputs", fit, rows, { 1, 2 }, { hidden = { 0 } })
    support.refuses("at most 268435456 parameters", fit, rows, { 1, 2 }, { hidden = { 1 << 20, 1 << 20 } })
    support.refuses("diverged", fit, rows, { 1, 2 }, { rate = 1e30 })
    local network = fit(rows, { 1, 2 }, { hidden = {} })
    support.refuses("takes 1 features, not 2", network.probabilities, network, { { 1, 2 } })
  end)
end)

describe("the MLP as a learner's classifier", function()
  it("is remembered by a project, guides its rounds, and predicts from the exported file", function()
    local path, classes = fixtures.table(60, 8, 1)
    local project, labels = mn.open(path, { classifier = "mlp" }), {}
    for _, name in ipairs(project:next(12)) do
      labels[name] = classes[tonumber(name)]
    end
    project:teach(labels)
    project = mn.open(path)
    local file = support.folder() .. "/model.safetensors"
    project:export(file)
    local parts = mn.archive.load(file)
    assert.same({ 129, 3 }, parts["mlp.3"]:shape())
    assert.is_nil(parts.landmarks)

    local round, predictions, right = project:round(), mn.model.load(file):predict(path), 0
    for row, name in ipairs(project.pool:names(round.items)) do
      local class, confidence = predictions:of(name)
      right = right + (class == classes[tonumber(name)] and 1 or 0)
      assert.near(round.probabilities[row]:max() * 13 / 14, confidence, 1e-4)
    end
    assert.is_true(right >= 57)
    support.refuses('no classifier "forest"', mn.open, path, { classifier = "forest" })
  end)

  it("serves an episode", function()
    local rows, classes = fixtures.blobs(60, 8, 1)
    local pool = mn.pool.open(rows, { labels = classes })
    local episode, usual = mn.episode(pool, { classifier = "mlp" }), mn.episode(pool)
    assert.same(usual:step("coreset", 9), episode:step("coreset", 9))
    assert.is_false(episode:round().probabilities:allclose(usual:round().probabilities, 0, 1e-3))
    assert.is_true(episode:scores().macro_f1 > 0.9)
  end)
end)

describe("the measures", function()
  it("give each class's F1, the lowest, and the cross-entropy", function()
    local scores = mn.statistics.scores({ 1, 1, 1, 2, 2 }, { 1, 1, 2, 2, 2 }, 3)
    assert.is_true(scores.f1:allclose { 0.8, 0.8, 0 })
    assert.near(0.8, scores.minimum_f1, 1e-6)
    assert.equal(0, mn.statistics.scores({ 1, 2 }, { 1, 1 }, 2).minimum_f1)
    assert.near(math.log(8) / 2, mn.statistics.cross_entropy({ 1, 2 }, { { 0.5, 0.5 }, { 0.75, 0.25 } }), 1e-6)
    assert.near(23 * math.log(2), mn.statistics.cross_entropy({ 1 }, { { 0, 1 } }), 1e-4)
  end)

  -- The most that `worth` gives for any way of choosing `count` of 1 to `bound` in order.
  local function best_of(count, bound, worth, chosen)
    chosen = chosen or {}
    if #chosen == count then
      return worth(chosen)
    end
    local best = -math.huge
    for next = 1, bound do
      if mn.indices(chosen):counts(bound)[next] == 0 then
        chosen[#chosen + 1] = next
        best = math.max(best, best_of(count, bound, worth, chosen))
        chosen[#chosen] = nil
      end
    end
    return best
  end

  it("assign rows to columns as well as trying every way", function()
    for seed = 1, 20 do
      local gains = (mn.random(seed):normal(4 + seed % 2, 5) * 3):round()
      local function worth(columns)
        return mn.indices(columns):one_hot(5):dot(gains)
      end
      local columns = mn.graph.assign(gains)
      assert.equal(1, columns:counts(5):max())
      assert.equal(best_of(#gains, 5, worth), worth(columns))
    end
    support.refuses("a column of its own", mn.graph.assign, T.zeros(3, 2))
  end)

  it("name clusters for the highest weighted F1", function()
    for seed = 1, 5 do
      local random = mn.random(seed)
      local truth, clusters = (random:normal(30, 4) + T { 1, 0.5, 0, 0 }):argmax(2), random:normal(30, 4):argmax(2)
      local best = best_of(4, 4, function(names)
        return mn.statistics.scores(truth, mn.indices(names):take(clusters), 4).weighted_f1
      end)
      assert.near(best, mn.statistics.scores(truth, mn.statistics.match(truth, clusters, 4), 4).weighted_f1, 1e-6)
    end
  end)
end)
