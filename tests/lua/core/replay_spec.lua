local mn = require "meniscus"
local support = require "support"

describe("a replay buffer", function()
  -- The expected values are Tianshou's, from tests/reference/dqn.py.
  it("draws by priority, and weighs to make up for it", function()
    local buffer = mn.replay.new { capacity = 5, alpha = 0.6, beta = 0.4 }
    buffer:update({ buffer:add("a"), buffer:add("b"), buffer:add("c"), buffer:add("d") }, { 0.5, -3, 0.01, 1.25 })
    buffer:add("e")
    local drawn, slots, weights = buffer:sample(50000, mn.random(1))
    assert.same(slots:lookup { "a", "b", "c", "d", "e" }, drawn)
    assert.is_true((slots:counts(5) / #slots):allclose({ 0.115091, 0.337233, 0.011007, 0.199436, 0.337233 }, 0, 0.006))
    assert.is_true(weights:allclose(mn.tensor { 0.391065, 0.254385, 1, 0.313865, 0.254385 }:take(slots)))
  end)

  it("drops the oldest, and never draws an empty slot, at any capacity", function()
    for capacity = 1, 9 do
      local buffer = mn.replay.new { capacity = capacity }
      for added = 1, 12 do
        buffer:add(added)
        local drawn = mn.tensor((buffer:sample(200, mn.random(added))))
        assert.same({ math.min(added, capacity), math.max(1, added - capacity + 1), added },
          { #buffer, drawn:min(), drawn:max() })
      end
    end
  end)

  it("refuses what makes no sense, and stays as it was", function()
    support.refuses("capacity must be", mn.replay.new, { capacity = 0 })
    support.refuses("alpha and beta", mn.replay.new, { alpha = 0 / 0 })
    local buffer = mn.replay.new()
    support.refuses("empty", buffer.sample, buffer, 1, mn.random(1))
    buffer:add("a")
    buffer:add("b")
    support.refuses("among the 2", buffer.update, buffer, { 1, 3 }, { 100, 1 })
    support.refuses("TD errors", buffer.update, buffer, { 1, 2 }, { 100, 0 / 0 })
    assert.equal(1, select(3, buffer:sample(50, mn.random(1))):min())
  end)
end)
