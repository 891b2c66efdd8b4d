local Answers = require "meniscus.learning.answers"
local Learner = require "meniscus.learning.learner"
local Space = require "meniscus.learning.space"
local fixtures = require "fixtures"
local mn = require "meniscus"
local new_round = require "meniscus.learning.round"
local scripts = require "meniscus.scripts"

local NOISE = 0.03

local function blobs(count, gap)
  local rows, classes = fixtures.blobs(count, gap)
  return mn.pool.open(rows, { labels = classes })
end

local function round_after(labels)
  local episode = mn.episode(blobs(80, 3))
  episode:step("random", labels)
  return episode:round(), episode
end

-- The kernel given some images, straight from the formula.
local function conditioned(kernel, seen)
  local across = kernel:take(seen)
  local among = across:take(seen, 2) + NOISE * mn.tensor.identity(#seen)
  return kernel - across:transpose():matmul(among:solve(across))
end

describe("the classifier", function()
  it("has a kernel that is symmetric and positive, with ones on its diagonal", function()
    local kernel = round_after(1).kernel
    assert.is_true(kernel:allclose(kernel:transpose(), 1e-4, 1e-5))
    assert.is_true(kernel:diagonal():allclose(mn.tensor.ones(#kernel), 1e-4, 1e-4))
    assert.is_true(kernel:eigen():min() > -1e-4)
  end)

  it("holds a label out exactly as refitting without it would", function()
    local round = round_after(15)
    local kernel, targets = round.kernel:take(round.labelled), round.labels:one_hot(3)
    local rest = mn.indices.range(2, 15)
    kernel = kernel:take(round.labelled, 2)
    local weights = (kernel:take(rest):take(rest, 2) + NOISE * mn.tensor.identity(14)):solve(targets:take(rest))
    local balance = round._classifier.weights[1] / (kernel + NOISE * mn.tensor.identity(15)):solve(targets)[1]
    assert.is_true(round._classifier.held_out[1]:allclose(kernel[1]:take(rest):matmul(weights) * balance, 1e-2, 1e-3))
  end)

  it("is about as confident as it is right", function()
    for _, gap in ipairs { 1.5, 3 } do
      local path, classes = fixtures.table(900, gap)
      local project, labels, right = mn.open(path), {}, 0
      for row = 1, 120 do
        labels[tostring(row)] = classes[row]
      end
      project:teach(labels)
      local predictions, confidence = project:predict(), 0
      for row = 121, 900 do
        local class, chance = predictions:of(tostring(row))
        right, confidence = right + (class == classes[row] and 1 or 0), confidence + chance
      end
      assert.near(right / 780, confidence / 780, 0.07)
    end
  end)
end)

describe("a round", function()
  it("updates its posterior as conditioning from scratch would", function()
    local round = round_after(6)
    local posterior, picks = round:posterior(round.uncertainty), round:best(round.density, 3)
    for _, pick in ipairs(picks) do
      posterior:see(pick)
    end
    local covariance = conditioned(round.kernel, mn.indices.concat { round.labelled, picks })
    local gain = (covariance * covariance):matmul(round.uncertainty) / (covariance:diagonal() + NOISE)
    assert.is_true(posterior:gain():allclose(gain, 1e-2, 1e-4))
  end)

  it("passes over near duplicates while there are other images", function()
    local scenes = mn.random(1):normal(4, 6)
    local frames = scenes:take { 1, 1, 1, 1, 2, 2, 2, 3, 3, 4 } + mn.random(2):normal(10, 6) * 1e-3
    local path = fixtures.file("frames.npy", "")
    frames:save(path)
    local project, scene_of, asked = mn.open(path), { 1, 1, 1, 1, 2, 2, 2, 3, 3, 4 }, {}
    for _ = 1, 2 do
      for _, name in ipairs(project:next(2, "density")) do
        asked[scene_of[tonumber(name)]] = true
        project:teach { [name] = "a" }
      end
    end
    assert.same({ true, true, true, true }, asked)
    assert.equal(6, #project:next(10, "density"))
  end)

  it("knows only the classes that were paid for", function()
    local round, episode = round_after(1)
    assert.equal(1, #round.classes)
    assert.same({ episode.size, 1 }, round.probabilities:shape())
    episode:step("default", 9)
    assert.same({ 1, 3 }, { #round.classes, #episode:round().classes })
  end)

  it("measures oddness in each feature's own deviations, passing over constant ones", function()
    local pool = mn.pool.open(mn.tensor { { 0, 500, 7 }, { 0, -500, 7 }, { 0, 501, 7 }, { 0, -501, 7 }, { 1, 0, 7 } })
    local learner = Learner.new(Space.fit(pool:features(), pool:blocks()), pool, mn.indices.range(5))
    local oddness = new_round(learner, Answers.new(), mn.random(1)).oddness
    assert.near((4 + 0) / 2, oddness[pool:find("5")], 1e-3)
    assert.near((0.25 + 1.25) / 2, oddness[pool:find("1")], 1e-2)
  end)

  it("is uncertain of what is far from the labels while they are all of one class", function()
    local round = round_after(1)
    local _, order = round.kernel[round.labelled[1]]:top(round.size)
    assert.is_true(round.uncertainty[order[2]] < round.uncertainty[order[round.size]] / 2)
  end)

  it("suggests the field that was meant", function()
    fixtures.refused('did you mean "uncertainty"', function()
      return round_after(1).uncertanty
    end)
  end)
end)

describe("the built-in strategies", function()
  for _, name in ipairs(scripts.names("strategies")) do
    it(name .. " passes every edge case", function()
      local findings = mn.check(name)
      assert(findings.passed, tostring(findings))
    end)
  end

  local function first_pick(name, round)
    return scripts.load("strategies", "strategy", name)(round, 1)[1]
  end

  it("pick what their definitions say", function()
    local round = round_after(12)
    local probabilities, closed = round.probabilities:sort(2, true), (1 - round.open) * 1e6
    assert.equal((probabilities:matmul { 1, 0, 0 } + closed):argmin(), first_pick("least-confident", round))
    assert.equal((probabilities:matmul { 1, -1, 0 } + closed):argmin(), first_pick("margin", round))
    assert.equal(((probabilities * probabilities:log()):sum(2) + closed):argmin(), first_pick("entropy", round))
    local to_labelled = round.features:squared_distances(round.features:take(round.labelled))
    assert.equal(to_labelled:min(2):argmax(), first_pick("coreset", round))
  end)

  for _, name in ipairs { "default", "typiclust", "herding", "probcover", "coreset" } do
    it(name .. " finds three separate classes with its first few questions", function()
      local episode = mn.episode(blobs(120, 12))
      episode:step(name, name == "probcover" and 6 or 3)
      assert.equal(3, #episode:round().classes)
    end)
  end
end)

describe("scores", function()
  it("match a hand calculation", function()
    local scores = mn.statistics.scores({ 1, 1, 1, 2, 2, 3 }, { 1, 1, 2, 2, 2, 1 }, 4)
    assert.near(4 / 6, scores.accuracy, 1e-6)
    assert.near((2 / 3 + 4 / 5 + 0) / 3, scores.macro_f1, 1e-6)
    assert.near((3 * 2 / 3 + 2 * 4 / 5) / 6, scores.weighted_f1, 1e-6)
  end)

  it("have intervals by Student's t", function()
    local mean, half_width = mn.statistics.interval(mn.tensor.range(10):reshape(10, 1))
    assert.near(5.5, mean[1], 1e-6)
    assert.near(2.262 * 3.02765 / math.sqrt(10), half_width[1], 1e-3)
  end)
end)
