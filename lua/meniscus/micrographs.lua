local folders = require "meniscus.folders"
local image = require "meniscus.image"
local new_random = require "meniscus.random"
local option = require "meniscus.options"
local tensor = require "meniscus.tensor"

---Simulated micrographs of cracks and pores, in the ten classes of "Ontology-guided attribute learning".
---They are drawn to fit the built-in ontology, so they flatter it.
---@class mn.micrographs
---@field CLASSES string[]
local micrographs = { CLASSES = {} }

local SIDE = 160
local AXIS = tensor.linspace(-1, 1, SIDE)
local X, Y = AXIS:reshape(1, SIDE), AXIS:reshape(SIDE, 1)
local REDDISH, BROWNISH, GREY, BRIGHT = { 178, 92, 78 }, { 142, 104, 68 }, { 138, 138, 140 }, { 196, 196, 198 }

---A field of deviation 1 whose blobs are about this wide and high, where the image is 2 across.
local function noise(random, width, height)
  local function blur(length)
    return (-((X - Y) / length) ^ 2):exp():normalise()
  end
  return blur(height or width):matmul(random:normal(SIDE, SIDE)):matmul(blur(width), { transpose = "right" })
end

---From 0 to 1 within about a pixel, as `depth` passes 0.
local function inside(depth)
  return (depth * SIDE * 1.5):sigmoid()
end

local function between(random, low, high)
  return low + (high - low) * random:uniform()
end

local function crack(width, zigzag)
  return function(random)
    local angle = between(random, 0, math.pi)
    local along = X * math.cos(angle) + Y * math.sin(angle)
    local across = Y * math.cos(angle) - X * math.sin(angle) + between(random, -0.3, 0.3)
    for octave = 1, 3 do
      local phase = along * between(random, 0.8, 1.4) * 2.2 ^ (octave - 1) + random:uniform()
      across = across + ((phase % 1 - 0.5):abs() - 0.25) * zigzag / 2 ^ octave
    end
    local taper = (1 - (along / between(random, 0.9, 1.6)) ^ 2):maximum(0)
    local half = width * between(random, 0.7, 1.3) * taper * (1 + 0.2 * noise(random, 0.08))
    return inside(half - across:abs()) * (4 * taper):minimum(1)
  end
end

local function pores(fewest, most, radius, ragged)
  return function(random)
    local x, y = X + ragged * noise(random, 0.12), Y + ragged * noise(random, 0.12)
    local mask, reach = tensor.zeros(SIDE, SIDE), most > 2 and 0.9 or 0.4
    for _ = 1, random:integer(fewest, most) do
      local stretch = 1 + between(random, -4, 4) * ragged
      local dx, dy = (x - between(random, -reach, reach)) * stretch, (y - between(random, -reach, reach)) / stretch
      mask = mask:maximum(inside(radius * between(random, 0.7, 1.3) - (dx * dx + dy * dy):sqrt()))
    end
    return mask
  end
end

-- In the order of the paper's labels. `dots` are the colours of specks on the surface.
local RECIPES = {
  { "tiny crack 1", crack(0.012, 0.2), REDDISH, dots = { { 150, 30, 30 } } },
  { "tiny crack 2", crack(0.012, 0.6), GREY, rough = 0.08, sandy = 0.12 },
  { "irregular pore 1", pores(1, 2, 0.3, 0.09), GREY, rough = 0.1, streaked = 0.12 },
  { "irregular pore 2", pores(1, 2, 0.3, 0.09), GREY, dots = { { 20, 20, 20 }, { 245, 245, 245 } } },
  { "large crack 1", crack(0.09, 0.6), REDDISH, rough = 0.13 },
  { "large crack 2", crack(0.09, 0.8), GREY },
  { "large pore 1", pores(1, 1, 0.36, 0.004), REDDISH, dots = { { 150, 30, 30 } } },
  { "large pore 2", pores(1, 1, 0.36, 0.004), GREY, sandy = 0.12 },
  { "small pore 1", pores(14, 26, 0.05, 0.003), BROWNISH, rough = 0.13 },
  { "small pore 2", pores(4, 9, 0.045, 0.003), BRIGHT },
}
for index, recipe in ipairs(RECIPES) do
  micrographs.CLASSES[index] = recipe[1]
end

local function paint(pixels, mask, colour)
  return pixels + mask:reshape(SIDE, SIDE, 1) * (tensor(colour) - pixels)
end

local function draw(recipe, random)
  local light = between(random, 0.85, 1.15) + 0.05 * noise(random, 0.8)
  light = light + (recipe.rough or 0.01) * noise(random, 0.05) + (recipe.sandy or 0.01) * noise(random, 0.012)
  light = light + (recipe.streaked or 0) * noise(random, 0.5, 0.025)
  local pixels = light:reshape(SIDE, SIDE, 1) * (tensor(recipe[3]) + 3 * random:normal(3))
  for _, colour in ipairs(recipe.dots or {}) do
    pixels = paint(pixels, (4 * (noise(random, 0.022) - 2.2)):sigmoid(), colour)
  end
  pixels = paint(pixels, recipe[2](random) * between(random, 0.8, 1), { 18, 14, 14 })
  return image.from_tensor(pixels + 3 * random:normal(SIDE, SIDE, 1), "u8")
end

---@class mn.MicrographOptions
---@field each? integer images of each class; 10 unless given
---@field seed? integer 1 unless given

---Writes a labelled set of micrographs, as `CLASS/NAME.png`.
---```lua
---mn.micrographs.write("cracks", { each = 1 })
---print(mn.image.read("cracks/large pore 1/1.png"))
---```
---@param folder string
---@param options? mn.MicrographOptions
function micrographs.write(folder, options)
  options = option.check(options, { "each", "seed" })
  for class, recipe in ipairs(RECIPES) do
    local random = new_random(option.count("seed", options.seed or 1, 0), class)
    for number = 1, option.count("each", options.each or 10) do
      draw(recipe, random):save(("%s/%d.png"):format(folders.make(folder .. "/" .. recipe[1]), number))
    end
  end
end

return micrographs
