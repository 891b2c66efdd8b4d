local mn = require "meniscus"
local support = require "support"

local T, I, refuses = mn.tensor, mn.indices, support.refuses
local NAN, INFINITY = 0 / 0, math.huge

local function holds(expected, object)
  assert.same(expected, object:totable())
end

describe("a tensor", function()
  local m = T { { 1, 2, 3 }, { 4, 5, 6 } }

  it("is made from lists, shapes and ranges", function()
    assert.same({ { 2, 3 }, 2, 3, 6 }, { m:shape(), #m, m:size(-1), m:size() })
    holds({ { 0, 0 } }, T.zeros(1, 2))
    holds({ 7, 7 }, T.full({ 2 }, 7))
    holds({ { 1, 0 }, { 0, 1 } }, T.identity(2))
    holds({ 5, 3, 1 }, T.range(5, 0, -2))
    holds({}, T.range(0))
    holds({ 0, 0.5, 1 }, T.linspace(0, 1, 3))
    assert.equal(4, #T.range(0, 0.3, 0.1))
  end)

  it("refuses what cannot be one", function()
    refuses("differ in length", T, { { 1, 2 }, { 3 } })
    refuses("element 2 is a string", T, { 1, "2" })
    refuses("at most 4 axes", T, { { { { { 1 } } } } })
    refuses("past the limit", T.zeros, 1 << 40, 0)
    refuses("cannot count", T.range, 1, 2, 0)
  end)

  it("is reshaped and joined", function()
    holds({ { 1, 2 }, { 3, 4 }, { 5, 6 } }, m:reshape(-1, 2))
    holds({ { 1, 2, 3, 7 }, { 4, 5, 6, 8 } }, T.concat({ m, { { 7 }, { 8 } } }, 2))
    holds({ { 1, 3 }, { 2, 4 } }, T.stack({ { 1, 2 }, { 3, 4 } }, -1))
    holds({ { 1, 0 }, { 0, 5 } }, m:diagonal():diagonal())
    refuses("cannot reshape 2 x 3 to 4 x -1", m.reshape, m, 4, -1)
    refuses("part 2 is 2", T.concat, { m, { 1, 2 } })
  end)

  it("swaps any two axes", function()
    local t = T.range(2 * 70 * 3 * 5):reshape(2, 70, 3, 5)
    for a = 1, 4 do
      for b = 1, 4 do
        local at = { 2, 67, 1, 4 }
        local expected = t:get(table.unpack(at))
        at[a], at[b] = at[b], at[a]
        assert.equal(expected, t:transpose(a, b):get(table.unpack(at)))
      end
    end
  end)

  it("prints aligned, without the middle of long axes", function()
    local mixed = T { { 1.5, -20 }, { NAN, 0 } }
    assert.equal("tensor of 2 x 2\n    1.5000  -20.0000\n       nan    0.0000", tostring(mixed))
    assert.equal("tensor of 50\n   1   2   3   4  ...  47  48  49  50", tostring(T.range(50)))
    assert.equal("tensor of 1\n  1.0000e-05", tostring(T { 1e-5 }))
    assert.equal("tensor of 0 x 3", tostring(T.zeros(0, 3)))
  end)

  it("is read by position, list and mask", function()
    assert.same({ 6, 4 }, { m[2][3], m:get(-1, 1) })
    holds({ { 4, 5, 6 }, { 1, 2, 3 } }, m[{ -1, 1 }])
    holds({ { 3, 3 }, { 6, 6 } }, m:take(I { 3, 3 }, 2))
    holds({ { 2, 3 }, { 5, 6 } }, m:slice(2, 2))
    assert.same({ 0, 3 }, m:slice(1, 1, 0):shape())
    holds({ 3, 4, 5, 6 }, m[m:gt(2)])
    holds({ { 4, 5, 6 } }, m[T { 0, 1 }])
    holds({ 2, 5 }, (m % 3):eq(2):nonzero())
    refuses("index 4 is out of range: there are 3", m.get, m, 1, 4)
    refuses("from 1", m.take, m, { 0 })
    refuses("cannot slice from 2 to 4 of 3", m.slice, m, 2, 2, 4)
    refuses("only 0 and 1", function()
      return m[T { 2, 1 }]
    end)
  end)

  it("is assigned to in the same ways", function()
    local t = m:copy()
    t[1] = { 7, 8, 9 }
    t[t:gt(7)] = 0
    t:set(2, -1, 1)
    t[{ 2, 1 }] = t
    holds({ { 4, 5, 1 }, { 7, 0, 0 } }, t)
    holds({ { 1, 2, 3 }, { 4, 5, 6 } }, m)
    refuses("cannot assign 2 values", function()
      t[1] = { 1, 2 }
    end)
    refuses("is a copy of a row", function()
      t[1][2] = 5
    end)
  end)

  it("does not let dead temporaries pile up", function()
    local script = support.write(support.folder() .. "/loop.lua", [[
      local t = require("meniscus").tensor.ones(250000)
      for i = 1, 1000 do local _ = t + i end
      t = t:slice(1, 1, 10)
      for i = 1, 200000 do local _ = t + i end
      assert(collectgarbage "count" < 4000)
      print(io.open("/proc/self/status"):read("a"):match("VmHWM:%s*(%d+)"))]])
    local kilobytes = support.must("ASAN_OPTIONS=quarantine_size_mb=1 %s run %s", support.program, script)
    assert.is_true(tonumber(kilobytes) < 300000)
  end)
end)

describe("tensor arithmetic", function()
  it("takes numbers on either side, with Lua's meaning", function()
    local xs = { -7.5, -2, 0.5, 3, 8 }
    for operator in ("+ - * / % //"):gmatch("%S+") do
      local f = load("local a, b = ...; return a " .. operator .. " b")
      for i, x in ipairs(xs) do
        assert.near(f(x, -2), f(T(xs), -2)[i], 1e-6)
        assert.near(f(5, x), f(5, T(xs))[i], 1e-6)
      end
    end
    assert.is_true((2 ^ T.range(20)):log():allclose(T.range(20) * math.log(2)))
    holds({ -4, -9 }, -T { -2, 3 } ^ 2)
  end)

  it("broadcasts over every pattern of axes", function()
    local random, lengths = mn.random(1), { 2, 3, 4, 5 }
    for pattern = 0, 255 do
      local shapes, places, place = { {}, {} }, { {}, {} }, {}
      for axis, length in ipairs(lengths) do
        local at = random:integer(length)
        for side = 1, 2 do
          local full = pattern >> (4 * side + axis - 5) & 1 == 1
          shapes[side][axis], places[side][axis] = full and length or 1, full and at or 1
        end
        place[axis] = math.max(places[1][axis], places[2][axis])
      end
      local a, b = random:normal(shapes[1]), random:normal(shapes[2])
      local expected = a:get(table.unpack(places[1])) - b:get(table.unpack(places[2]))
      assert.near(expected, (a - b):get(table.unpack(place)), 1e-6)
    end
    refuses("shapes 2 x 3 and 2 do not broadcast", T.ones(2, 3).maximum, T.ones(2, 3), { 1, 2 })
  end)

  it("agrees with Lua's functions, and treats equal elements equally", function()
    local t = T.linspace(0.01, 9, 101)
    for name in ("exp log sqrt sin cos floor ceil abs"):gmatch("%S+") do
      for i, y in ipairs(t[name](t)) do
        assert.near(math[name](t[i]), y, 1e-6 * math.max(1, y))
      end
    end
    assert.is_true(t:tanh():allclose(2 * (2 * t):sigmoid() - 1))
    for _, x in ipairs(t) do
      local same = T.full(21, x)
      assert.same({ 0, 0, 0 }, { same:exp():std(), same:log():std(), (same ^ 1.7):std() })
    end
  end)

  it("handles the edges", function()
    holds({ 0, 1, INFINITY }, T { -INFINITY, 0, 100 }:exp())
    holds({ 0, 2, -2 }, T { 0.5, 1.5, -2.5 }:round())
    holds({ -1, 0, 1 }, T { -3, 0, 0.1 }:sign())
    holds({ 0, 0.5, 1 }, T { -3, 0.5, 7 }:clamp(0, 1))
    holds({ 1, 1, 0 }, T { NAN, 1, 1 }:maximum({ 1, NAN, 1 }):clamp(0):isnan())
    holds({ 0, 0, 1 }, T { NAN, INFINITY, 1 }:isfinite())
    holds({ { 1, 2 }, { 9, 9 } }, T { { 1 }, { 0 } }:where({ 1, 2 }, 9))
    assert.same({ true, false, false }, { T { 1 } == T { 1 }, T { 1 } == T { { 1 } }, T { NAN } == T { NAN } })
    assert.is_false(T { 1 }:allclose { INFINITY })
  end)
end)

describe("tensor reductions", function()
  local m = T { { 1, 7, 4 }, { 3, 3, 0 } }

  it("work over everything and along an axis", function()
    assert.same({ 18, 3, 5, 3 }, { m:sum(), m:mean(), m:var(), m:median() })
    assert.same({ 0, 7, 6, 2 }, { m:min(), m:max(), m:argmin(), m:argmax() })
    holds({ 1, 2, 2 }, m:std(1))
    holds({ { 12 }, { 6 } }, m:sum(2, true))
    holds({ 2, 1 }, m:argmax(2))
    holds({ 2.5, 1.5 }, m:quantile(0.25, 2))
    holds({ { 1, 7, 4 }, { 4, 10, 4 } }, m:cumsum(1))
    holds({ 1, 1, 0 }, m:all(1))
    assert.same({ true, false, 5 }, { m:any(), m:all(), T { 3, 4 }:norm() })
    refuses("axis 3 is out of range", m.sum, m, 3)
    refuses("no elements", T.zeros(0).max, T.zeros(0))
  end)

  it("give the same down columns as along rows", function()
    local t = mn.random(2):normal(2, 70, 1100)
    for name in ("sum mean var std norm min max median any"):gmatch("%S+") do
      assert.is_true(t[name](t, 2):allclose(t[name](t:transpose(2, 3), 3)), name)
    end
    assert.equal(t:transpose(2, 3):argmin(3), t:argmin(2))
  end)

  it("stay accurate over ten million elements, and far from 0", function()
    local t = T.full(10000000, 0.1)
    assert.near(t[1] * 1e7, t:sum(), 1e-3)
    assert.near(2 / 3, T { 1e6, 1e6 + 1, 1e6 + 2 }:var(), 1e-9)
  end)

  it("spread NaN", function()
    local t = T.range(600):reshape(300, 2)
    t:set(200, 1, NAN)
    for name in ("sum mean std norm min max median"):gmatch("%S+") do
      assert.is_true(t[name](t) ~= t[name](t), name)
      holds({ 1, 0 }, t[name](t, 1):isnan())
    end
    assert.same({ 399, 399 }, { t:argmax(), t:argmin() })
  end)

  it("rescale rows", function()
    local softened = T { { 1000, 1000 }, { 0, math.log(3) }, { -INFINITY, 0 } }:softmax()
    assert.is_true(softened:allclose { { 0.5, 0.5 }, { 0.25, 0.75 }, { 0, 1 } })
    assert.is_true(T { { 3e30, 4e30 }, { 0, 0 } }:normalise():allclose { { 0.6, 0.8 }, { 0, 0 } })
  end)
end)

describe("tensor ordering", function()
  it("agrees with a plain stable sort at every size", function()
    for _, n in ipairs { 1, 2, 17, 48, 49, 300, 5000 } do
      local t = (mn.random(n):normal(n) * 40):round() / 7
      local values, up, down = t:totable(), I.range(n):totable(), I.range(n):totable()
      for sign, order in pairs { [1] = up, [-1] = down } do
        table.sort(order, function(i, j)
          return sign * values[i] < sign * values[j] or values[i] == values[j] and i < j
        end)
      end
      holds(up, t:argsort())
      holds(down, t:argsort(1, true))
      assert.equal(t[up], t:sort())
      assert.equal(t[down], t:sort(1, true))
      for _, k in ipairs { 1, 5, 100 } do
        local best = { table.unpack(down, 1, math.min(k, n)) }
        local top, positions = t:top(k)
        assert.equal(t[best], top)
        holds(best, positions)
      end
      assert.near((values[up[(n + 1) // 2]] + values[up[n // 2 + 1]]) / 2, t:median(), 1e-6)
      assert.same({ values[up[1]], values[up[n]] }, { t:quantile(0), t:quantile(1) })
    end
  end)

  it("puts NaN last in both directions", function()
    local t = T { NAN, INFINITY, -1, -NAN, -INFINITY }
    holds({ 5, 3, 2, 1, 4 }, t:argsort())
    holds({ 2, 3, 5, 1, 4 }, t:argsort(1, true))
    holds({ 51, 1 }, select(2, T.concat { T.full(50, NAN), { -5 }, T.full(50, NAN) }:top(2)))
  end)

  it("works down columns", function()
    local values, positions = T { { 1, 9 }, { 5, 2 }, { 3, 4 } }:top(2, 1)
    holds({ { 5, 9 }, { 3, 4 } }, values)
    holds({ 2, 1, 3, 3 }, positions)
  end)
end)

describe("indices", function()
  it("act as a list", function()
    local indices, seen = I { 3, 1, 3 }, {}
    for i, position in ipairs(indices) do
      seen[i] = position
    end
    assert.same({ { 3, 1, 3 }, 3, 1 }, { seen, #indices, indices[-2] })
    assert.same({ "c", "a", "c" }, indices:lookup { "a", "b", "c" })
    assert.equal("indices of 30 {1, 2, 3, 4, 5, ..., 26, 27, 28, 29, 30}", tostring(I.range(30)))
    holds({ 1, 3, 5, 3, 1 }, I.concat { indices:slice(2), I.range(0), I.range(5, 1, -2) })
    holds({ 1, 3 }, indices:take({ 2, -1 }):totensor())
    refuses("no entry 3", indices.lookup, indices, { "a" })
  end)

  it("count classes", function()
    holds({ { 0, 1 }, { 1, 0 } }, I { 2, 1 }:one_hot(2))
    holds({ 1, 0, 2 }, I { 3, 1, 3 }:counts(3))
    refuses("class 3 is out of range", I { 3 }.counts, I { 3 }, 2)
  end)
end)
