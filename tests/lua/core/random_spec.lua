local mn = require "meniscus"
local support = require "support"

-- Fails if a count is more than five deviations from its expected share of the draws.
local function check_shares(shares, draw)
  local draws = {}
  for i = 1, 6000 do
    draws[i] = draw()
  end
  for i, count in ipairs(mn.indices(draws):counts(#shares)) do
    assert.near(6000 * shares[i], count, 5 * math.sqrt(6000 * shares[i] * (1 - shares[i])))
  end
end

describe("a generator", function()
  local random = mn.random(1)

  it("repeats for a seed and a stream", function()
    assert.equal(mn.random(3, 1):normal(5), mn.random(3, 1):normal(5))
    assert.not_equal(mn.random(3, 1):normal(5), mn.random(3, 2):normal(5))
    assert.is_number(random:uniform())
  end)

  it("has the right distributions", function()
    local uniform, normal = random:uniform(100000), random:normal(100001)
    assert.is_true(uniform:min() >= 0 and uniform:max() < 1)
    assert.near(0.25, uniform:quantile(0.25), 0.01)
    assert.near(0, normal:mean(), 0.02)
    assert.near(1, normal:std(), 0.02)
    assert.near(1.96, normal:quantile(0.975), 0.05)
  end)

  it("chooses fairly", function()
    local thirds = { 1 / 3, 1 / 3, 1 / 3 }
    check_shares(thirds, function() return random:integer(-1, 1) + 2 end)
    check_shares(thirds, function() return random:pick { 1, 2, 3 } end)
    check_shares(thirds, function() return random:shuffle({ 1, 2, 3 })[1] end)
    check_shares(thirds, function() return random:permutation(3)[3] end)
    check_shares(thirds, function() return random:sample(90, 4)[4] % 3 + 1 end)
    check_shares({ 0.25, 0, 0.75 }, function() return random:weighted { 1, 0, 3 } end)
  end)

  it("samples without repeating, even from a vast range", function()
    assert.equal(mn.tensor.ones(500), random:permutation(500):counts(500))
    assert.equal(1, random:sample(5000, 600):counts(5000):max())
    assert.equal(3, #random:sample(1 << 60, 3))
  end)

  it("refuses the impossible", function()
    support.refuses("cannot draw 4 of 3", random.sample, random, 3, 4)
    support.refuses("cannot draw from 2 to 1", random.integer, random, 2, 1)
    support.refuses("empty", random.pick, random, {})
    for _, weights in ipairs { { 0, 0 }, { 2, -1 }, { 0 / 0 }, {} } do
      support.refuses("weights must be", random.weighted, random, weights)
    end
  end)
end)
