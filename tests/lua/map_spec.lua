local forest = require "meniscus.native.forest"
local mn = require "meniscus"
local support = require "support"

-- A grid on which the class is "high" where speed / 10 + heat / 100 exceeds 1.05, unless `keep` leaves the run out.
local function diagonal(keep)
  local settings, classes = { ["speed (m/s)"] = {}, heat = {} }, {}
  for speed = 0, 10 do
    for heat = 0, 100, 10 do
      if not keep or keep(speed, heat) then
        classes[#classes + 1] = speed / 10 + heat / 100 > 1.05 and "high" or "low"
        settings["speed (m/s)"][#classes], settings.heat[#classes] = speed, heat
      end
    end
  end
  return settings, classes
end

describe("a forest", function()
  local OPTIONS = { classes = 2, trees = 200, sample = 100 }

  it("votes in proportion to the distance between two tested values", function()
    local trees = forest.fit({ { 0 }, { 0 }, { 1 }, { 1 } }, { 1, 1, 2, 2 }, mn.random(1), OPTIONS)
    local votes = trees:probabilities { { 0 }, { 0.25 }, { 1 } }
    assert.is_true(votes:allclose({ { 1, 0 }, { 0.75, 0.25 }, { 0, 1 } }, 0, 0.08))
  end)

  it("gives rows that it cannot tell apart their classes' shares", function()
    local trees = forest.fit(mn.tensor.ones(4, 2), { 1, 2, 2, 2 }, mn.random(1), OPTIONS)
    assert.is_true(trees:probabilities({ { 1, 1 } }):allclose({ { 0.25, 0.75 } }, 1e-4))
  end)

  it("credits the column that decides", function()
    local points = mn.random(1):uniform(300, 3)
    local labels = mn.tensor.stack({ points:transpose()[2], mn.tensor.full(300, 0.5) }, 2):argmax(2)
    local gains = forest.fit(points, labels, mn.random(1), OPTIONS):gains()
    assert.is_true(gains[2] > 0.9 * gains:sum())
  end)

  it("refuses what does not fit", function()
    support.refuses("label 2 is not one of", forest.fit, { { 0 }, { 1 } }, { 1, 3 }, mn.random(1), OPTIONS)
    support.refuses("2 examples with 1 labels", forest.fit, { { 0 }, { 1 } }, { 1 }, mn.random(1), OPTIONS)
    local trees = forest.fit({ { 0 } }, { 1 }, mn.random(1), OPTIONS)
    support.refuses("rows of 1 columns", trees.probabilities, trees, { { 0, 1 } })
  end)
end)

describe("a process map", function()
  local map
  lazy_setup(function()
    map = mn.map.fit(diagonal())
  end)

  it("scores itself beside always guessing the commonest class", function()
    local summary = map:summary()
    assert.same({ "low", 55, 66 }, { summary.baseline.class, summary.classes[1].rows, summary.classes[2].rows })
    assert.near(66 / 121, summary.baseline.accuracy, 1e-6)
    assert.is_true(summary.accuracy > 0.93)
    assert.equal("high", select(2, map:at { speed = 7.5, Heat = 65 }))
  end)

  it("holds repeats of a setting out together, and so finds nothing in noise", function()
    local random, settings, classes = mn.random(2), { a = {}, b = {} }, {}
    for run = 0, 39 do
      local a, b, class = random:uniform(), random:uniform(), run % 2
      for row = 3 * run + 1, 3 * run + 3 do
        settings.a[row], settings.b[row], classes[row] = a, b, class
      end
    end
    local noise = mn.map.fit(settings, classes)
    local summary = noise:summary()
    assert.equal(40, summary.combinations)
    assert.is_true(summary.accuracy < 0.7)
    assert.is_false(noise:advise({ a = 0.5, b = 0.5 }, 1).safe)
  end)

  it("advises the way straight across the boundary, and a little beyond", function()
    local advice = map:advise({ speed = 2, heat = 20 }, "HIGH")
    local shortest = (1.05 - 0.4) / math.sqrt(2)
    assert.is_true(advice.safe and advice.probability >= 0.9)
    assert.is_true(advice.to.speed / 10 + advice.to.heat / 100 > 1.05 + 0.03)
    assert.is_true(advice.change > shortest and advice.change < shortest + 0.1)
    assert.same({}, map:advise({ speed = 9, heat = 90 }, "high").changes)
  end)

  it("keeps the margin that it is given", function()
    local advice = map:advise({ speed = 5, heat = 20 }, "high", { hold = { "speed" }, margin = 0.3 })
    assert.near(55 + 30, advice.to.heat, 4)
  end)

  it("respects holds, steps and ties", function()
    local stepped = map:advise({ speed = 5, heat = 3 }, "high", { hold = { "speed" }, step = { heat = 25 } })
    assert.same({ speed = 5, heat = 78 }, stepped.to)
    local tied = map:advise({ speed = 1 }, "high", { tie = { "heat = 5*speed + 10" }, step = { heat = 15 } })
    assert.same({ speed = 7, heat = 45 }, tied.to)
    local outside = map:advise({ speed = 12, heat = 90 }, "high")
    assert.same({ speed = 10, heat = 90 }, outside.to)
  end)

  it("says when no allowed change gets there", function()
    local advice = map:advise({ speed = 2, heat = 50 }, "high", { tie = { "heat=70-10*speed" } })
    assert.is_false(advice.safe)
    assert.is_nil(advice.to)
    assert.matches('No allowed change gets safely to "high"', tostring(advice), 1, true)
  end)

  it("refuses limits that make no sense", function()
    local from = { speed = 2, heat = 50 }
    support.refuses("give a value for heat", map.advise, map, { speed = 2 }, "high")
    support.refuses('did you mean "heat"', map.advise, map, from, "high", { hold = { "haet" } })
    support.refuses('no class "medium"', map.advise, map, from, "medium")
    support.refuses("cannot go in steps", map.advise, map, from, "high", { step = { heat = 0 } })
    support.refuses("a second time", map.advise, map, from, "high", { tie = { "heat=speed", "speed=heat" } })
    support.refuses("no allowed value of speed", map.advise, map, { speed = 12, heat = 5 }, "high", { hold = "speed" })
  end)

  it("neither advises nor colours where nothing was tested", function()
    local holed = mn.map.fit(diagonal(function(speed, heat)
      return speed < 6 or heat < 60
    end))
    assert.is_false(holed:advise({ speed = 9, heat = 90 }, "high", { hold = { "speed", "heat" } }).safe)
    local to = holed:advise({ speed = 9, heat = 90 }, "high").to
    assert.is_true(to.speed <= 6 or to.heat <= 60)

    local path = support.folder() .. "/map.png"
    holed:plot({ x = "speed", y = "heat", width = 400, height = 300 }):save(path)
    local pixels = mn.image.read(path):to_tensor()
    assert.same({ 255, 255, 255 }, pixels[90][480]:totable())
    local red, _, blue = table.unpack(pixels[420][190]:totable())
    assert.is_true(red > blue + 40, "the low corner has the second class's orange")
  end)

  it("follows text, settings spread by ratio, and settings that always move together", function()
    local settings, classes = { ink = {}, rate = {}, dwell = {}, echo = {}, nozzle = {} }, {}
    for row = 1, 48 do
      local ink, rate, dwell = row % 2 == 0 and "UV" or "wax", 10 ^ ((row - 1) // 12), 10 + (row - 1) // 2 % 6
      settings.ink[row], settings.rate[row], settings.nozzle[row] = ink, rate, 50
      settings.dwell[row], settings.echo[row] = dwell, -dwell
      classes[row] = row == 1 and "clog" or ink == "UV" and rate > 5 and dwell > 12 and "good" or "bad"
    end
    local inks = mn.map.fit(settings, classes)
    for _, words in ipairs { "nozzle = 50", "echo = -dwell in every row", '"clog" (at 1)' } do
      assert.matches(words, tostring(inks), 1, true)
    end
    local advice = inks:advise({ ink = "Wax", rate = 100, dwell = 10, nozzle = 60 }, "good")
    assert.same({ "UV", -advice.to.dwell }, { advice.to.ink, advice.to.echo })
    assert.is_true(advice.to.dwell >= 13)
    assert.matches("nozzle was only tested at 50", advice.notes[1], 1, true)
    assert.matches("of echo and rate", tostring(inks:plot { x = "echo", y = "rate", slices = { ink = "uv" } }))
    support.refuses("cannot be sliced", inks.plot, inks, { x = "rate", slices = { rate = 10 } })
  end)
end)
