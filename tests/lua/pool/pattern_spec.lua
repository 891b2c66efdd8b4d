local fixtures = require "fixtures"
local pattern = require "meniscus.pool.pattern"

local function match(text, path)
  return select(2, pattern.compile(text))(path)
end

describe("a pattern in paths", function()
  it("takes out its fields", function()
    assert.same({ m = "12" }, match("image_{m}_*.tif", "pore/image_12_7.tif"))
    assert.same({ V1 = "-98", w = "2.5" }, match("V1-{V1}_w-{w}", "day 1/V1--98_w-2.5.png"))
    assert.same({ a = "-3", b = "4" }, match("x{a}-{b}", "x-3-4_more.png"))
    assert.same({ run = "day 1" }, match("{run}/", "day 1/left/a.png"))
    assert.same({ run = "left" }, match("/{run}/", "day 1/left/a.png"))
    assert.is_nil(match("image_{m}_", "image_12/a_b.png"))
  end)

  it("is refused if it cannot mean anything", function()
    fixtures.refused("stray brace", pattern.compile, "a{b")
    fixtures.refused("has no field", pattern.compile, "run_*")
    fixtures.refused("text between", pattern.compile, "{a}{b}")
  end)
end)
