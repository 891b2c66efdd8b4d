local lists = require "meniscus.lists"

---What the simulated camera sees of a jet: its geometry and its lighting, at the pinch-off and through a run.
local scenes = {}

---"usual" and "unseen" are the two lightings of the hard mode.
---@alias mn.DropletCamera "easy"|"usual"|"unseen"

local HARD_ZOOM = 0.75

---Sets a jet in a large frame, under a lamp that shares a supply with the print head. The light then tells the
---voltage, and through it the class, until someone moves the lamp.
---@param scene mn.DropletScene
---@param voltage number from 0 to 1
---@param unseen boolean
---@param between fun(low: number, high: number): number
local function harden(scene, voltage, unseen, between)
  scene.width, scene.height = 800, 600
  scene.nozzle_x, scene.nozzle_y, scene.nozzle_radius = between(220, 580), between(40, 130), between(70, 80)
  local drive = unseen and 1 - voltage or voltage
  scene.light = (unseen and 0.3 + 0.2 * drive or 0.55 + 0.3 * drive) + between(-0.02, 0.02)
  scene.slope_x, scene.slope_y = 1.2 * (drive - 0.5), unseen and 0.5 or -0.2
  scene.shade, scene.shade_radius = unseen and 0.5 or 0.35, unseen and 320 or 260
  scene.shade_x, scene.shade_y = scene.nozzle_x + (unseen and -130 or 90), scene.nozzle_y + (unseen and 110 or 0)
end

---@param jet table
---@param random mn.Random
---@param camera mn.DropletCamera
---@return mn.DropletScene
function scenes.pinch_off(jet, random, camera)
  local function between(low, high)
    return low + (high - low) * random:uniform()
  end
  local class, zoom = jet.class, between(0.75, 1.05) * (camera == "easy" and 1 or HARD_ZOOM)
  local scene = {
    width = 240,
    height = 320,
    nozzle_x = between(100, 140),
    nozzle_y = between(18, 42),
    nozzle_radius = zoom * 46,
    orifice_radius = zoom * 17,
    length = zoom * (155 + 55 * jet.speed + between(-20, 20)),
    tilt = between(-0.05, 0.05),
    head_radius = zoom * (20 + 5 * jet.volume + between(-2, 2)),
    ligament_radius = zoom * (6.5 - 1.5 * jet.speed + between(-1.5, 1.5)),
    ripple = between(0.02, 0.25),
    ripple_phase = between(0, 2 * math.pi),
    exit_gap = (class == "exit" or class == "hybrid") and between(8, 20) or 0,
    front_gap = (class == "front" or class == "hybrid") and between(8, 16) or 0,
    middle_gap = class == "middle" and between(8, 20) or 0,
    middle = between(0.42, 0.62),
    exit_necking = jet.exit_necking,
    front_necking = jet.front_necking,
    light = between(0.62, 0.78),
    slope_x = between(-0.25, 0.25),
    slope_y = between(-0.25, 0.25),
    vignette = between(0.15, 0.35),
    blur = between(0.7, 1.6),
    noise = between(0.01, 0.016),
  }
  if camera ~= "easy" then
    harden(scene, jet.voltage, camera == "unseen", between)
  end
  return scene
end

---A whole run: the jet grows and necks, breaks in one or two frames, and flies off as a drop.
---@param pinch_off mn.DropletScene
---@param length integer
---@param random mn.Random
---@return { scene: mn.DropletScene, event: boolean }[]
function scenes.run(pinch_off, length, random)
  local first = math.floor(length * (0.4 + 0.3 * random:uniform())) + 1
  local last, moments = first + (random:uniform() < 0.5 and 0 or 1), {}
  for index = 1, length do
    local scene = lists.merge({}, pinch_off)
    if index < first then
      local grown = index / first
      scene.length = scene.head_radius + 2 + grown * (scene.length - scene.head_radius - 2)
      scene.exit_gap, scene.middle_gap, scene.front_gap = 0, 0, 0
      scene.exit_necking, scene.front_necking = 0.7 * grown * scene.exit_necking, 0.7 * grown * scene.front_necking
    else
      scene.length = scene.length * (1 + 0.04 * math.min(index - first, 1) + 0.3 * (index - first) / length)
      scene.exit_gap = index > last and scene.length or scene.exit_gap
    end
    moments[index] = { scene = scene, event = index >= first and index <= last }
  end
  return moments
end

return scenes
