local mn = require "meniscus"
local support = require "support"

local T, nearest = mn.tensor, mn.graph.nearest

describe("nearest neighbours", function()
  it("match a plain search, with ties to the lower index", function()
    local points = (mn.random(1):normal(300, 19) * 2):round()
    for metric, power in pairs { euclidean = 2, manhattan = 1 } do
      local all = ((points:reshape(300, 1, 19) - points):abs() ^ power):sum(3) + T.identity(300) * 1e9
      local least, expected = (-all):top(7)
      local found, distances = nearest(points, { k = 7, metric = metric })
      assert.equal(expected, found)
      assert.is_true(distances:allclose((-least) ^ (1 / power)))
    end
  end)

  it("are the same alone as in a batch, even among many near copies", function()
    local random = mn.random(2)
    local points = random:normal(200, 50) * 1e-3 + random:normal(50) * 10
    local found, distances = nearest(points, { k = 3, queries = points })
    for i = 1, #points do
      local alone, lengths = nearest(points, { k = 3, queries = points[{ i }] })
      assert.equal(alone, found:slice(3 * i - 2, 3 * i))
      assert.equal(lengths[1], distances[i])
      assert.same({ i, 0 }, { alone[1], lengths:get(1, 1) })
    end
  end)

  it("are as many as there are", function()
    assert.same({ 2, 1 }, nearest({ { 0 }, { 0 } }):totable())
    assert.same({ 1, 0 }, select(2, nearest { { 0 } }):shape())
  end)

  it("need finite rows of one length", function()
    support.refuses("NaN", nearest, { { 0 / 0 }, { 1 } })
    support.refuses("1 x 2 and 2 x 1", nearest, { { 0 }, { 1 } }, { queries = T { { 1, 2 } } })
    support.refuses('did you mean "metric"', nearest, { { 0 } }, { metrik = "manhattan" })
  end)
end)

describe("a graph", function()
  local points = T { { 0, 0 }, { 1, 0 }, { 3, 0 }, { 7, 0 } }
  local graph = mn.graph.connect(points, { k = 2 })
  local dense = T { { 0, 2, 1, 0 }, { 2, 0, 1, 0 }, { 1, 2, 0, 0 }, { 0, 1, 2, 0 } } / 3

  it("weighs edges by rank", function()
    assert.is_true(graph:dense():allclose(dense))
    assert.is_true(graph:degrees():allclose(T.ones(#graph)))
    local nodes, weights = graph:neighbours(4)
    assert.same({ 3, 2 }, nodes:totable())
    assert.is_true(weights:allclose { 2 / 3, 1 / 3 })
  end)

  it("is made symmetric by sum or by union", function()
    assert.is_true(graph:symmetrise("sum"):dense():allclose(dense + dense:transpose()))
    assert.is_true(graph:symmetrise("union"):dense():allclose(dense:maximum(dense:transpose())))
  end)

  it("has a density: the mean weight of a node's edges", function()
    local heat = mn.graph.connect(points, { k = 1, metric = "manhattan", weights = "heat" }):symmetrise("union")
    local a, b, c = math.exp(-1 / 2), math.exp(-2 / 2), math.exp(-4 / 2)
    assert.is_true(heat:density():allclose { a, (a + b) / 2, (b + c) / 2, c })
  end)

  it("multiplies tensors, also from queries to points", function()
    assert.is_true(graph:matmul(points):allclose(dense:matmul(points)))
    local outside = mn.graph.connect(points, { k = 2, weights = "one", queries = T { { 6, 0 } } })
    assert.same({ 70 }, outside:matmul({ 10, 20, 30, 40 }):totable())
    support.refuses("cannot be made symmetric", outside.symmetrise, outside, "sum")
  end)
end)
