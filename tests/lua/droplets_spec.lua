local mn = require "meniscus"
local support = require "tests.support"

local function settings(back_pressure, dwell_voltage, dwell_time)
  return { back_pressure = back_pressure, dwell_voltage = dwell_voltage, dwell_time = dwell_time }
end

-- Where runs of rows without liquid start, as shares of the way from the nozzle to the tip of the head.
local function breaks(frame)
  local middle = frame:to_tensor():slice(2, 50, 190)
  local widths = middle:lt(0.65 * middle:max(2, true)):sum(2):totable()
  local starts, nozzle = {}, nil
  for y = 2, #widths do
    nozzle = nozzle or widths[y] < 50 and y
    if widths[y] == 0 and widths[y - 1] > 0 then
      starts[#starts + 1] = y
    end
  end
  local tip = table.remove(starts)
  for i, y in ipairs(starts) do
    local share = (y - nozzle) / (tip - nozzle)
    starts[i] = share < 0.19 and "exit" or share < 0.5 and "middle" or "front"
  end
  return table.concat(starts, " ")
end

describe("simulated droplets", function()
  it("pass through the four classes in turn as the voltage rises", function()
    local seen = {}
    for voltage = 49, 70, 0.25 do
      local class = mn.droplets.outcome(settings(-4.5, voltage, 32))
      seen[#seen + 1] = class ~= seen[#seen] and class or nil
    end
    assert.same({ "front", "hybrid", "exit", "middle" }, seen)
  end)

  it("scatter only near a boundary", function()
    local random, changed = mn.random(1), 0
    for voltage = 49, 70, 0.05 do
      local given = settings(-4.5, voltage, 32)
      changed = changed + (mn.droplets.outcome(given, random) == mn.droplets.outcome(given) and 0 or 1)
    end
    assert.is_true(changed > 0 and changed < 40)
  end)

  it("show the break that their class names", function()
    local random = mn.random(2)
    for voltage = 49, 70, 0.5 do
      local frame, class = mn.droplets.draw(settings(-4.5, voltage, 32), random)
      assert.equal(class == "hybrid" and "exit front" or class, breaks(frame))
    end
  end)

  it("are written in the paper's shares, with their settings, the same for the same seed", function()
    local folder = support.folder()
    local frames, counts = mn.droplets.write(folder .. "/a", { count = 44 }), {}
    local lines = io.lines(folder .. "/a/settings.csv")
    assert.equal("file,back_pressure,dwell_voltage,dwell_time", lines())
    for _, frame in ipairs(frames) do
      counts[frame.class] = (counts[frame.class] or 0) + 1
      assert.matches("^" .. frame.class .. "/frame_%d+%.png$", frame.file)
      local file, pressure, voltage, time = lines():match("(.*),(.*),(.*),(.*)")
      assert.equal(frame.file, file)
      assert.same(frame.settings, settings(tonumber(pressure), tonumber(voltage), tonumber(time)))
      assert.equal("image 240x320, grey, u8", tostring(mn.image.read(folder .. "/a/" .. file)))
    end
    assert.same({ exit = 16, front = 15, hybrid = 8, middle = 5 }, counts)
    mn.droplets.write(folder .. "/b", { count = 44, seed = 1 })
    support.must("diff -r %s %s", folder .. "/a", folder .. "/b")
    assert.not_same(frames[1], mn.droplets.write(folder .. "/c", { count = 1, seed = 2 })[1])
  end)

  it("refuse settings and scenes that are out of range", function()
    assert.error_matches(function()
      mn.droplets.outcome(settings(-4, 90, 30))
    end, "dwell_voltage must be a number from 48.1 to 70, not 90")
    assert.error_matches(function()
      ---@diagnostic disable-next-line: missing-fields
      mn.shadowgraph.draw({ width = 10, height = 10, nozzle_x = 0 / 0 }, mn.random(1))
    end, "nozzle_x must be from 0")
  end)
end)

describe("the hard mode", function()
  local function light_by_voltage(lighting)
    local folder, points = support.folder(), {}
    for i, frame in ipairs(mn.droplets.write(folder, { count = 5, hard = true, lighting = lighting })) do
      local image = mn.image.read(folder .. "/" .. frame.file)
      assert.same({ 800, 600, 1 }, { image:size() })
      points[i] = { frame.settings.dwell_voltage, image:to_tensor():mean() }
    end
    points = mn.tensor(points)
    local centred = (points - points:mean(1)):normalise(1):transpose()
    return centred[1]:dot(centred[2]), points:mean(1)[2]
  end

  it("ties the light to the voltage, and the other way round when unseen", function()
    local usual, bright = light_by_voltage("usual")
    local unseen, dim = light_by_voltage("unseen")
    assert.is_true(usual > 0.8 and unseen < -0.8 and dim < 0.8 * bright)
  end)
end)

describe("simulated runs", function()
  it("show the pinch-off in one or two frames, before which the jet is whole", function()
    local folder, events = support.folder(), {}
    local view = mn.view.new()
    for _, frame in ipairs(mn.droplets.write(folder, { runs = 3, frames = 8 })) do
      if frame.class ~= "no event" then
        assert.equal(frame.outcome, frame.class)
        events[frame.run] = (events[frame.run] or 0) + 1
      end
      local pieces = #view:objects(mn.image.read(folder .. "/" .. frame.file)):measure().area
      assert.equal(events[frame.run] ~= nil, pieces > 1, frame.file)
    end
    for run = 1, 3 do
      assert.is_true(events["run_000" .. run] <= 2)
    end
    assert.matches("^file,label,run,outcome\nrun_0001/frame_0001.png,no event,", support.read(folder .. "/truth.csv"))
  end)
end)
