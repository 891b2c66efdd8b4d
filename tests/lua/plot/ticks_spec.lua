local ticks = require "meniscus.plot.ticks"

local function labels(list)
  local words = {}
  for _, tick in ipairs(list) do
    words[#words + 1] = tick.label
  end
  return table.concat(words, " ")
end

describe("ticks", function()
  it("fall on round numbers, with equally many decimals", function()
    assert.equal("0.0 0.2 0.4 0.6 0.8 1.0", labels(ticks.linear(0, 1, 5)))
    assert.equal("−0.1 0.0 0.1 0.2 0.3", labels(ticks.linear(-0.1, 0.3, 4)))
    assert.equal("50 100 150", labels(ticks.linear(13, 187, 5)))
  end)

  it("keep to whole numbers for counts", function()
    assert.equal("1 2 3", labels(ticks.linear(0.9, 3.1, 10, true)))
  end)

  it("use powers of ten only where that is shorter", function()
    assert.equal("0 1×10⁻⁷ 2×10⁻⁷", labels(ticks.linear(0, 2e-7, 2)))
    assert.equal("0.5×10⁹ 1.0×10⁹ 1.5×10⁹", labels(ticks.linear(4e8, 1.6e9, 3)))
    assert.equal("1700000000 1700000005 1700000010", labels(ticks.linear(1.7e9, 1.7e9 + 10, 2)))
  end)

  it("mark decades on a logarithmic axis, and more or fewer as its range needs", function()
    assert.equal("0.001 0.01 0.1 1", labels(ticks.logarithmic(0.001, 1, 8)))
    assert.equal(28, #ticks.logarithmic(0.001, 1, 8))
    assert.equal("1 2 5 10 20 50", labels(ticks.logarithmic(1, 60, 8)))
    assert.equal("10⁻²⁰ 10⁰ 10²⁰", labels(ticks.logarithmic(1e-25, 1e25, 4)))
    assert.equal("2 3 4", labels(ticks.logarithmic(2, 4, 4)))
  end)
end)
