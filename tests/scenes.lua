-- Camera frames whose contents are known exactly, for the specs of views and of cutting.
local mn = require "meniscus"
local support = require "support"

local scenes = { WIDTH = 200, HEIGHT = 150 }

local X = mn.tensor.range(0, scenes.WIDTH - 1):reshape(1, -1)
local Y = mn.tensor.range(0, scenes.HEIGHT - 1):reshape(-1, 1)

function scenes.disc(x, y, radius)
  return ((X - x) ^ 2 + (Y - y) ^ 2):le(radius ^ 2)
end

function scenes.box(left, top, width, height)
  return X:ge(left) * X:lt(left + width) * Y:ge(top) * Y:lt(top + height)
end

-- A shadowgraph of what is 1 in `solid`, from 0 to 255, under light that slopes and has a soft shadow.
function scenes.shoot(solid, seed)
  local light = (120 + 0.4 * X) * (1 - 0.3 * (-((X - 60) ^ 2 + (Y - 110) ^ 2) / 3000):exp())
  return light * (1 - 0.9 * solid:minimum(1)) + 1.5 * mn.random(seed or 1):normal(scenes.HEIGHT, scenes.WIDTH)
end

function scenes.image(values)
  return mn.image.from_tensor(values, "u8")
end

-- A nozzle that drifts with `index`, and a drop with a bright centre, which hangs on a thread in even frames.
-- Returns the frame's values, and the liquid.
function scenes.jet(index, extra)
  local x, y = 60 + 9 * index, 70 + 3 * index
  local liquid = scenes.disc(x, y, 8) + (index % 2 == 0 and scenes.box(x - 1, 24, 3, y - 24) or 0)
  local solid = liquid:minimum(1) - scenes.disc(x, y, 3) + scenes.box(x - 25, 0, 50, 24)
  return scenes.shoot(solid + (extra or 0), index), liquid:minimum(1)
end

-- A new folder with `draw(1)` to `draw(count)` as 1.png and so on.
function scenes.folder(count, draw)
  local folder = support.folder()
  for index = 1, count do
    scenes.image((draw(index))):save(("%s/%d.png"):format(folder, index))
  end
  return folder
end

return scenes
