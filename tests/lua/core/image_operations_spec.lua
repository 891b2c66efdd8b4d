local mn = require "meniscus"
local support = require "support"

local function picture(rows, format)
  return mn.image.from_tensor(mn.tensor(rows), format)
end

-- A mask from rows of text, with # on objects.
local function sketch(...)
  local rows = {}
  for y, line in ipairs { ... } do
    rows[y] = {}
    for x = 1, #line do
      rows[y][x] = line:sub(x, x) == "#" and 255 or 0
    end
  end
  return picture(rows, "u8")
end

local function same(expected, actual)
  assert.same(expected:to_tensor():totable(), actual:to_tensor():totable())
end

describe("cropping and resizing", function()
  it("keep the samples and the format", function()
    local image = picture({ { 1, 2, 3 }, { 4, 5, 600 } }, "u16")
    same(picture { { 5, 600 } }, image:crop(1, 1, 2, 1))
    same(image, image:resize(3, 2))
    assert.equal("u16", image:resize(7, 7):format())
    same(picture { { -3, -3 } }, picture { { -3 } }:resize(2, 1))
    support.refuses("reaches outside the image, which is 3x2", image.crop, image, 2, 0, 2, 1)
  end)
end)

describe("filters", function()
  local WIDTH, HEIGHT = 19, 7
  local values = mn.random(1):uniform(HEIGHT, WIDTH, 3)

  -- The square around a sample, straight from the definition.
  local function window(y, x, channel, reach)
    local found = {}
    for v = y - reach, y + reach do
      for u = x - reach, x + reach do
        found[#found + 1] = values:get(math.min(math.max(v, 1), HEIGHT), math.min(math.max(u, 1), WIDTH), channel)
      end
    end
    return mn.tensor(found)
  end

  local bell = (-mn.tensor.range(-4, 4) ^ 2 / 2):exp()
  for _, case in ipairs {
    { "box", 2, 2, values.mean },
    { "median", 2, 2, values.median },
    { "minimum", 3, 3, values.min },
    { "maximum", 5, 5, values.max },
    { "gaussian", 1, 4, function(square)
      return square:dot(bell:outer(bell):reshape(-1)) / bell:sum() ^ 2
    end },
  } do
    local kind, radius, reach, reduce = table.unpack(case)
    it("give the " .. kind .. " of each window, in each channel", function()
      local filtered = mn.image.from_tensor(values):filter(kind, radius):to_tensor()
      for y = 1, HEIGHT do
        for x = 1, WIDTH do
          local channel = (x + y) % 3 + 1
          assert.near(reduce(window(y, x, channel, reach)), filtered:get(y, x, channel), 1e-5)
        end
      end
    end)
  end

  it("open and close a mask", function()
    same(sketch "..####......", sketch "..####..#...":filter("opening", 1))
    same(sketch "..#######...", sketch "..####..#...":filter("closing", 1))
  end)

  it("refuse a radius that makes no sense", function()
    local image = sketch "#"
    support.refuses("whole number from 0 to 15, not 16", image.filter, image, "median", 16)
    support.refuses("not 1.5", image.filter, image, "box", 1.5)
    support.refuses("radius", image.filter, image, "gaussian", 0 / 0)
  end)
end)

describe("thresholds", function()
  it("part two groups midway", function()
    local image = picture({ { 1000, 1100, 1050, 3000, 3100 } }, "u16")
    assert.near(2050, image:otsu(), 10)
    same(sketch "...##", image:threshold())
    same(sketch "#.#..", image:threshold { level = 1050, dark = true })
  end)

  it("follow the local mean where no one level would do", function()
    same(sketch "..#...#..", picture { { 10, 20, 50, 40, 50, 60, 90, 80, 90 } }:threshold { radius = 1, level = 8 })
  end)
end)

describe("masks", function()
  it("have their enclosed holes filled, and no others", function()
    same(sketch(".#..#.#", "###.###", ".#....."), sketch(".#..#.#", "#.#.###", ".#....."):fill_holes())
  end)

  it("number objects that touch at corners as one", function()
    same(picture { { 1, 0, 0, 2 }, { 0, 1, 0, 0 } }, sketch("#..#", ".#.."):regions())
  end)

  it("measure as scikit-image 0.26 does", function()
    local measures = sketch(".........", ".##......", ".##...#..", ".######..", "..#......", "........#"):measure()
    for name, expected in pairs {
      x = { 2.91667, 8 },
      y = { 2.5, 5 },
      left = { 1, 8 },
      top = { 1, 5 },
      width = { 6, 1 },
      height = { 4, 1 },
      area = { 12, 1 },
      diameter = { 3.90882, 1.12838 },
      major_axis = { 7.26442, 0 },
      minor_axis = { 3.33422, 0 },
      eccentricity = { 0.888447, 0 },
      perimeter = { 17.5251, 2.68152 },
      feret = { 6.32456, 1 },
      solidity = { 0.631579, 1 },
    } do
      assert.is_true(measures[name]:allclose(mn.tensor(expected), 1e-4, 1e-4), name)
    end
    assert.same({ 0, 1 }, measures.touches_edge:totable())
    assert.equal(0, #sketch "...":measure().area)
  end)

  it("are outlined outside their objects, each in its colour", function()
    local drawn = picture({ { 9, 9, 9, 9, 9 } }, "u8"):outline(sketch "#...#", { 0xff0000, 0x0000ff })
    same(picture { { { 9, 9, 9 }, { 255, 0, 0 }, { 9, 9, 9 }, { 0, 0, 255 }, { 9, 9, 9 } } }, drawn)
  end)

  it("must be 8-bit and grey", function()
    local floats = picture { { 1 } }
    support.refuses("threshold the image first", floats.measure, floats)
  end)
end)
