local fail = require "meniscus.fail"
local files = require "meniscus.host.files"
local folders = require "meniscus.folders"
local new_random = require "meniscus.random"
local option = require "meniscus.options"
local scenes = require "meniscus.droplets.scenes"
local shadowgraph = require "meniscus.shadowgraph"

---Simulated shadowgraphs of an inkjet's pinch-off, with the process settings that led to each.
---The model is a plausible sketch for trying Meniscus out, and predicts no real printer.
---@class mn.droplets
local droplets = {}

---Where the ligament first breaks: at the head, at the nozzle, at both, or in between.
---@alias mn.PinchOff "front"|"exit"|"hybrid"|"middle"

---@class mn.DropletSettings
---@field back_pressure number from -6 to -3 inches of water
---@field dwell_voltage number from 48.1 to 70 volts
---@field dwell_time number from 28.2 to 35.8 microseconds

-- The ranges and the class counts are those of the reinforced active learning paper's experiments.
local SETTINGS = { "back_pressure", "dwell_voltage", "dwell_time" }
local RANGES = { back_pressure = { -6, -3 }, dwell_voltage = { 48.1, 70 }, dwell_time = { 28.2, 35.8 } }
local CLASSES = { { "exit", 157 }, { "front", 150 }, { "hybrid", 81 }, { "middle", 48 } }
local PAPER_COUNT = 436

---A setting as a share of its range.
local function share(settings, name)
  local value, low, high = settings[name], table.unpack(RANGES[name])
  if type(value) ~= "number" or not (value >= low and value <= high) then
    fail("%s must be a number from %g to %g, not %s", name, low, high, tostring(value))
  end
  return (value - low) / (high - low)
end

---The jet that the settings make: its speed and volume, roughly from 0 to 1, and where it breaks.
local function jet_of(settings, random)
  settings = option.check(settings, SETTINGS)
  local suction = 1 - share(settings, "back_pressure")
  local voltage, time = share(settings, "dwell_voltage"), share(settings, "dwell_time")
  local function jitter()
    return random and 0.01 * random:normal() or 0
  end

  -- The pulse pushes hardest when it lasts as long as the channel's acoustic echo.
  local resonance = 1 - 2 * (time - 0.55) ^ 2
  local speed = 0.7 * voltage + 0.4 * resonance - 0.12 * suction - 0.1 + jitter()

  -- Three necks race. A slow head rounds up and cuts itself off. Suction and a long pulse draw the meniscus back,
  -- which thins the thread at the exit. A fast jet stretches the ligament until it gives way by itself.
  local front = 0.55 + 0.9 * speed + jitter()
  local exit = 1.22 - 0.25 * suction - 0.2 * time + jitter()
  local middle = 2.9 - 2.4 * speed + jitter()
  local class = front < exit and "front" or "exit"
  if middle < math.min(front, exit) then
    class = "middle"
  elseif math.abs(front - exit) < 0.06 then
    class = "hybrid"
  end

  -- A neck that lost the race is the thinner, the closer it came.
  local function necking(due)
    return math.max(0, 1 - 2 * (due - math.min(front, exit, middle)))
  end
  return {
    class = class,
    speed = speed,
    voltage = voltage,
    volume = (voltage + time) / 2,
    exit_necking = necking(exit),
    front_necking = necking(front),
  }
end

---Where the ligament first breaks at these settings.
---```lua
---print(mn.droplets.outcome { back_pressure = -4.5, dwell_voltage = 50, dwell_time = 30 })
---```
---@param settings mn.DropletSettings
---@param random? mn.Random adds the scatter between one drop and the next
---@return mn.PinchOff
function droplets.outcome(settings, random)
  return jet_of(settings, random).class
end

---@param jet table
---@param random mn.Random
---@return mn.Image
local function photograph(jet, random)
  return shadowgraph.draw(scenes.pinch_off(jet, random, "easy"), random)
end

---Photographs one drop as it pinches off: a grey frame, 240 pixels wide and 320 high.
---```lua
---local settings = { back_pressure = -4.5, dwell_voltage = 62, dwell_time = 33 }
---local frame, class = mn.droplets.draw(settings, mn.random(1))
---frame:save(class .. ".png")
---```
---@param settings mn.DropletSettings
---@param random mn.Random
---@return mn.Image frame
---@return mn.PinchOff class
function droplets.draw(settings, random)
  if not random then
    fail("drawing a drop needs a source of random numbers, such as mn.random(1)")
  end
  local jet = jet_of(settings, random)
  return photograph(jet, random), jet.class
end

---`count` class names in the paper's shares, shuffled so that a frame's number says nothing of its class.
local function deal_classes(count, random)
  local classes, cumulative = {}, 0
  for _, class in ipairs(CLASSES) do
    cumulative = cumulative + class[2]
    for i = #classes + 1, math.floor(count * cumulative / PAPER_COUNT + 0.5) do
      classes[i] = class[1]
    end
  end
  return random:shuffle(classes)
end

---Tries settings at random, in steps of 0.1, until a jet breaks in the wanted way.
local function find_jet(class, random)
  while true do
    local settings = {}
    for _, name in ipairs(SETTINGS) do
      local low, high = table.unpack(RANGES[name])
      settings[name] = math.floor(10 * (low + (high - low) * random:uniform()) + 0.5) / 10
    end
    local jet = jet_of(settings, random)
    if jet.class == class then
      return jet, settings
    end
  end
end

---@class mn.DropletOptions
---@field count? integer the number of frames; 436 unless given
---@field seed? integer 1 unless given
---@field hard? boolean a small drop in a large frame, a drifting nozzle, and light that follows the voltage
---@field lighting? "usual"|"unseen" in hard mode, "unseen" is dimmer, shaded elsewhere, and tied the other way round
---@field runs? integer write this many runs instead, each a folder of numbered frames
---@field frames? integer in each run; 16 unless given

---@class mn.DropletFrame
---@field file string the path within the folder
---@field class mn.PinchOff|"no event"
---@field settings mn.DropletSettings
---@field run? string the run's folder
---@field outcome? mn.PinchOff the run's

---@param options mn.DropletOptions
---@return mn.DropletCamera
local function camera_of(options)
  if options.lighting and not (options.hard and (options.lighting == "usual" or options.lighting == "unseen")) then
    fail('lighting is "usual" or "unseen", and needs hard = true')
  elseif options.runs and options.count or options.frames and not options.runs then
    fail("give either a count of single frames, or runs and the frames in each")
  end
  return options.hard and (options.lighting or "usual") or "easy"
end

---Writes a labelled set of frames, as `CLASS/NAME.png`, and their process settings, as `settings.csv`.
---Runs are written as `RUN/NAME.png`, with each frame's class and its run's outcome in `truth.csv`.
---```lua
---local frames = mn.droplets.write("drops", { count = 12 })
---print(frames[1].file, frames[1].settings.dwell_voltage)
---print(#mn.droplets.write("runs", { runs = 2, frames = 8 }))
---```
---@param folder string
---@param options? mn.DropletOptions
---@return mn.DropletFrame[]
function droplets.write(folder, options)
  options = option.check(options, { "count", "seed", "hard", "lighting", "runs", "frames" })
  local camera, length = camera_of(options), option.count("frames", options.frames or 16, 5)
  local count = options.runs and option.count("runs", options.runs)
    or option.count("count", options.count or PAPER_COUNT)
  local random = new_random(option.count("seed", options.seed or 1, 0))
  local frames, lines, truth = {}, { "file," .. table.concat(SETTINGS, ",") }, { "file,label,run,outcome" }

  local function save(scene, frame)
    local image <close>, settings = shadowgraph.draw(scene, random), frame.settings
    folders.make(folder .. "/" .. (frame.run or frame.class))
    image:save(folder .. "/" .. frame.file)
    frames[#frames + 1] = frame
    lines[#lines + 1] = ("%s,%g,%g,%g"):format(
      frame.file, settings.back_pressure, settings.dwell_voltage, settings.dwell_time)
    truth[#truth + 1] = frame.run and table.concat({ frame.file, frame.class, frame.run, frame.outcome }, ",")
  end

  for i, class in ipairs(deal_classes(count, random)) do
    local jet, settings = find_jet(class, random)
    local scene, run = scenes.pinch_off(jet, random, camera), ("run_%04d"):format(i)
    if not options.runs then
      save(scene, { file = ("%s/frame_%04d.png"):format(class, i), class = class, settings = settings })
    end
    for index, moment in ipairs(options.runs and scenes.run(scene, length, random) or {}) do
      local file, shown = ("%s/frame_%04d.png"):format(run, index), moment.event and class or "no event"
      save(moment.scene, { file = file, class = shown, settings = settings, run = run, outcome = class })
    end
  end
  files.save(folder .. "/settings.csv", table.concat(lines, "\n") .. "\n")
  if options.runs then
    files.save(folder .. "/truth.csv", table.concat(truth, "\n") .. "\n")
  end
  return frames
end

---A labelled pool of simulated frames, measured by the `shape` encoder. It needs no files, so it suits quick trials.
---```lua
---print(mn.simulate(mn.droplets.pool(60), { budget = 10, replications = 2 }))
---```
---@param count? integer 436 unless given
---@param seed? integer 1 unless given
---@return mn.Pool
function droplets.pool(count, seed)
  local mn, random = require "meniscus", new_random(option.count("seed", seed or 1, 0))
  local encoder, rows = mn.encoder.open("shape"), {}
  local classes = deal_classes(option.count("count", count or PAPER_COUNT), random)
  for i, class in ipairs(classes) do
    rows[i] = encoder:encode(photograph(find_jet(class, random), random))
  end
  return mn.pool.open(mn.tensor.stack(rows), { labels = classes })
end

return droplets
