local lfs = require "lfs"
local mn = require "meniscus"
local support = require "support"

local plot, NAN = mn.plot, 0 / 0
local BLUE, VERMILION, WHITE, INK = 0x0072b2, 0xd55e00, 0xffffff, 0x222222
local DARKEST, BRIGHTEST = 0x440154, 0xfde725
local folder = support.folder()

local function list(count, item)
  local items = {}
  for i = 1, count do
    items[i] = item(i)
  end
  return items
end

-- Reads a figure back from its PNG file.
local function picture(figure)
  figure:save(folder .. "/figure.png")
  local channels = mn.image.read(folder .. "/figure.png"):to_tensor()
  local pixels = channels:reshape(-1, 3):matmul(mn.tensor { 1 << 16, 1 << 8, 1 }):reshape(2 * figure.height, -1)
  local self, axes = {}, nil
  function self.colour(x, y)
    return math.floor(pixels:get(math.floor(y), math.floor(x)))
  end
  function self.area(colour)
    return pixels:eq(colour):sum()
  end
  -- Left, top, right and bottom of the rows and columns with at least so many pixels of a colour.
  function self.bounds(colour, least)
    local mask = pixels:eq(colour)
    local xs, ys = mask:sum(1):ge(least or 1):nonzero(), mask:sum(2):ge(least or 1):nonzero()
    return xs[1], ys[1], xs[#xs], ys[#ys]
  end
  -- The colour at shares of the way along the two axes, which are found by their ink.
  function self.at(x, y)
    if not axes then
      local left, _, _, bottom = self.bounds(INK, 300)
      local top, right = pixels:slice(2, left, left):eq(INK):reshape(-1):nonzero()[1], pixels[bottom]:eq(INK):nonzero()
      axes = { left = left + 1, width = right[#right] - left, bottom = bottom, height = bottom - top }
    end
    return self.colour(axes.left + x * axes.width, axes.bottom - y * axes.height)
  end
  return self
end

describe("lines", function()
  local UNIT = { x_range = { 0, 1 }, y_range = { 0, 1 } }

  it("pass through their data, inside their band", function()
    local image = picture(plot.lines({
      { x = { 0, 1 }, y = { 0, 1 } },
      { x = { 0, 1 }, y = { 0.85, 0.85 }, low = { 0.72, 0.72 }, high = { 0.95, 0.95 } },
    }, UNIT))
    assert.equal(BLUE, image.at(0.25, 0.25))
    assert.equal(VERMILION, image.at(0.25, 0.85))
    assert.near(255 - 0.18 * 255, image.at(0.25, 0.75) & 255, 1)
    assert.equal(WHITE, image.at(0.25, 0.65))
  end)

  it("leave a gap at a missing value, and show a point between two gaps", function()
    local image = picture(plot.lines({ x = { 0, 0.2, 0.3, 0.55, 0.6 }, y = { 0.55, 0.55, NAN, 0.55, 1 / 0 } }, UNIT))
    assert.same({ BLUE, WHITE, BLUE }, { image.at(0.15, 0.55), image.at(0.35, 0.55), image.at(0.55, 0.55) })
  end)

  it("keep their slope towards a point far outside the range", function()
    assert.equal(BLUE, picture(plot.lines({ x = { 0, 1e12 }, y = { 0, 0.5e12 } }, UNIT)).at(0.9, 0.45))
  end)

  it("draw a power law straight on logarithmic axes", function()
    local options = { x_log = true, y_log = true, x_range = { 1, 100 }, y_range = { 1, 1e4 } }
    assert.equal(BLUE, picture(plot.lines({ x = { 1, 10, 100 }, y = { 1, 100, 1e4 } }, options)).at(0.3, 0.3))
  end)

  it("tell timestamps apart that a float would merge", function()
    local times = { 1.7e9, 1.7e9 + 4 }
    local figure = plot.lines({ x = times, y = { 0, 1 } }, { x_range = times, y_range = { 0, 1 } })
    assert.equal(BLUE, picture(figure).at(0.33, 0.33))
  end)

  it("keep one spike among a million points, in a small file", function()
    local y = mn.tensor.zeros(1000000) + 0.1
    y[330000] = 0.9
    local figure = plot.lines({ x = mn.tensor.linspace(0, 1, #y), y = y, low = y - 0.05, high = y }, UNIT)
    assert.equal(BLUE, picture(figure).at(0.33, 0.75))
    assert.is_true(#figure:svg() < 300000)
  end)

  it("become pixels if they wander, and stay in place", function()
    local turns = mn.tensor.linspace(0, 600, 100000)
    local figure = plot.lines({ x = turns:cos() * 0.25 + 0.5, y = turns:sin() * 0.25 + 0.5 }, UNIT)
    local image = picture(figure)
    assert.near(0, image.at(0.749, 0.5) >> 16, 60)
    assert.equal(WHITE, image.at(0.55, 0.55))
    assert.is_true(#figure:svg() < 300000)
  end)

  it("give the same figure for lists and tensors", function()
    local series = { y = mn.tensor { 3, 1, 4 }, x = mn.indices { 1, 2, 3 } }
    assert.equal(plot.lines({ 3, 1, 4 }):svg(), plot.lines({ series }):svg())
  end)
end)

describe("series", function()
  it("all look different, well past the eight colours", function()
    local style, seen = require "meniscus.plot.style", {}
    for i = 1, 40 do
      local line, marker = style.line(i), style.marker(i, 3)
      for _, look in ipairs {
        ("line %d %s"):format(line.stroke, table.concat(line.dashes, " ")),
        ("marker %d %s %s"):format(marker.fill, marker.corners, marker.turn),
      } do
        assert.is_nil(seen[look])
        seen[look] = true
      end
    end
  end)

  it("get striped bars from the ninth on", function()
    local function blue(index)
      return picture(plot.bar(list(9, function(i) return { i == index and 1 or NAN } end))).area(BLUE)
    end
    assert.near(0.7, blue(9) / blue(1), 0.15)
  end)
end)

describe("a scatter plot", function()
  it("of many dense series makes one layer of pixels, under a later sparse series", function()
    local series = list(200, function(i)
      return { x = mn.tensor.full({ 50 }, i == 200 and 0.55 or i / 400), y = mn.tensor.full({ 50 }, 0.55) }
    end)
    series[201] = { x = { 0.55, 0.55, 0.55, 0.55, 0.55, 0.55 }, y = mn.tensor.full({ 6 }, 0.55) }
    local figure = plot.scatter(series, { x_range = { 0, 1 }, y_range = { 0, 1 } })
    assert.equal(1, select(2, figure:svg():gsub("<image", "")))
    assert.is_true(picture(figure).at(0.55, 0.55) >> 16 < 0x20)
  end)

  it("of a million points sorted by class buries neither class, in a small file", function()
    local random = mn.random(1)
    local classes = mn.tensor.linspace(1, 2, 1000000):round()
    local x, y = random:uniform(#classes) * 0.2, random:uniform(#classes) * 0.2
    local figure = plot.scatter({ x = x, y = y, classes = classes }, { x_range = { 0, 1 }, y_range = { 0, 1 } })
    local image, red = picture(figure), 0
    for i = 1, 8 do
      red = red + (image.at(0.02 * i, 0.11) >> 16) / 8
    end
    assert.near(0xd5 / 2, red, 35)
    assert.equal(WHITE, image.at(0.55, 0.55))
    assert.is_true(#figure:svg() < 500000)
  end)
end)

describe("bars, boxes and histograms", function()
  it("raise bars from zero to their values", function()
    local image = picture(plot.bar({ 2.5, 7.5 }, { y_range = { 0, 10 } }))
    assert.same({ BLUE, WHITE }, { image.at(0.25, 0.24), image.at(0.25, 0.26) })
    assert.same({ BLUE, WHITE }, { image.at(0.75, 0.74), image.at(0.75, 0.76) })
  end)

  it("turn on their side for long names, the first on top", function()
    local image = picture(plot.bar({ 2.5, 7.5 }, { y_range = { 0, 10 }, names = { ("long"):rep(30), "b" } }))
    local left, top, right, bottom = image.bounds(BLUE)
    local function filled(share, y)
      return image.colour(left + share * (right - left), y) == BLUE
    end
    assert.same({ true, false, true }, { filled(0.32, top + 5), filled(0.35, top + 5), filled(0.99, bottom - 5) })
  end)

  it("span a box between the quartiles, and stop its whiskers short of an outlier", function()
    local image = picture(plot.box({ 5, 15, 25, 35, 45, 55, 65, 72, 193 }, { y_range = { 0, 200 } }))
    local function inked(x, value)
      return image.at(x, value / 200) ~= WHITE
    end
    assert.same({ false, true, true, false }, { inked(0.46, 23), inked(0.46, 27), inked(0.46, 63), inked(0.46, 67) })
    assert.same({ true, false, true }, { inked(0.5, 70), inked(0.5, 75), inked(0.5, 193) })
  end)

  it("count a value on an edge to its right, and the largest in the last bin", function()
    local options = { bins = 4, x_range = { 0.1, 0.5 }, y_range = { 0, 4 } }
    local image = picture(plot.histogram({ 0.1, 0.3, 0.3, 0.3, 0.45, 0.5, NAN }, options))
    for bin, count in ipairs { 1, 0, 3, 2 } do
      assert.equal(WHITE, image.at(bin / 4 - 0.1, count / 4 + 0.03))
      assert.equal(count > 0, image.at(bin / 4 - 0.1, math.abs(count / 4 - 0.03)) == BLUE)
    end
  end)

  it("give each whole number a bin of its own", function()
    assert.matches("in 6 bins", tostring(plot.histogram(list(600, function(i) return i % 6 + 1 end))))
  end)
end)

describe("a heat map", function()
  it("runs from dark to bright, with its first row on top", function()
    for _, side in ipairs { 2, 100 } do
      local matrix = mn.tensor.full({ side, side }, 0.5)
      matrix[mn.indices.range(1, side // 2)] = 0
      matrix:set(side, side, 1)
      local image = picture(plot.heat_map(matrix))
      local _, top, _, bottom = image.bounds(DARKEST, 100)
      assert.equal(0x21918c, image.colour(100, bottom + (bottom - top) / 2))
      assert.is_true(image.area(BRIGHTEST) > 50)
    end
  end)
end)

describe("a sheet", function()
  it("enlarges a tiny 12-bit image in sharp blocks of its own proportions", function()
    local tiny = mn.image.from_tensor(mn.tensor { { 0, 4095, 4095, 4095 }, { 0, 4095, 4095, 2056 } }, "u16")
    local image = picture(plot.sheet { tiny })
    local left, top, right, bottom = image.bounds(0)
    local side = right - left + 1
    assert.same({ 2 * side, 2 * side * side }, { bottom - top + 1, image.area(0) })
    assert.equal(WHITE, image.colour(right + 1, top))
    assert.equal(side * side, image.area(0x808080))
  end)

  it("puts all its images on one scale, or on the view's", function()
    local images = list(2, function(i)
      return mn.image.from_tensor(mn.tensor.full({ 2, 2 }, i == 1 and 4095 or 257), "u16")
    end)
    assert.is_true(picture(plot.sheet(images)).area(0x101010) > 10000)
    local view = mn.view.new()
    view:set_scale("u16", 0, 65535)
    assert.is_true(picture(plot.sheet(images, { view = view })).area(0x010101) > 10000)
  end)
end)

describe("a map", function()
  it("outlines the marked points only", function()
    local points = { { 0, 0 }, { 1, 1 }, { 0.5, 0.5 } }
    assert.equal(0, picture(plot.map(points)).area(0))
    local image = picture(plot.map(points, { classes = { 1, 2, 1 }, marked = { 2 } }))
    local left, top = image.bounds(0)
    assert.is_true(left > 900 and top < 80)
    assert.is_true(image.area(VERMILION) > picture(plot.map(points, { classes = { 1, 2, 1 } })).area(VERMILION) + 100)
  end)
end)

describe("a figure", function()
  local figure = plot.lines({ 1, 2 }, { title = '<b>"é"\n&\xff</b>', width = 300, height = 200 })

  it("describes itself in one line of valid text", function()
    assert.equal('mn.Figure: "<b>"é" &\u{fffd}</b>", 1 line through 2 points (300 × 200)', tostring(figure))
  end)

  it("saves by extension, in any case", function()
    assert.equal(figure, figure:save(folder .. "/a.PNG"):save(folder .. "/a.svg"))
    assert.same({ 600, 400, 3 }, { mn.image.read(folder .. "/a.PNG"):size() })
    assert.equal(figure:svg(), support.read(folder .. "/a.svg"))
  end)

  it("is well-formed XML whose links all resolve, and shares no id with another figure", function()
    figure:save(folder .. "/a.svg")
    local program = "import sys, xml.etree.ElementTree as t; print(t.parse(sys.argv[1]).getroot()[0].text)"
    assert.matches('<b>"é" &', support.must("python3 -c %s %s", program, folder .. "/a.svg"), 1, true)
    local svg, other, links = figure:svg(), plot.lines({ 2, 1 }):svg(), 0
    for id in svg:gmatch("#([%w-]+)") do
      links = links + 1
      assert.truthy(svg:find('id="' .. id .. '"', 1, true))
      assert.falsy(other:find(id, 1, true))
    end
    assert.is_true(links > 10)
  end)

  it("leaves no file if it cannot be saved", function()
    assert.error_matches(function() figure:save(folder .. "/a.pdf") end, "must end in .png or .svg")
    assert.error_matches(function() figure:save(folder .. "/none/a.png") end, "cannot write .*none/a.png: No such")
    assert.is_nil(lfs.attributes(folder .. "/a.pdf"))
  end)
end)

describe("bad input", function()
  for message, call in pairs {
    ["x of series 2 has 1 value, but y has 2"] = { "lines", { { 1 }, { x = { 1 }, y = { 1, 2 } } } },
    ["but item 2 is string"] = { "lines", { 1, "2" } },
    ["y must be a list of numbers or a tensor, not nil"] = { "lines", { x = { 1 } } },
    ["must be a vector, not a tensor of 2 × 3"] = { "lines", mn.tensor.zeros(2, 3) },
    ["low and high must be given together"] = { "lines", { y = { 1 }, low = { 0 } } },
    ['did you mean "x_label"'] = { "lines", { 1 }, { xlabel = "a" } },
    ["y_range must run from low to high"] = { "lines", { 1 }, { y_range = { 2, 1 } } },
    ["finite numbers above 0"] = { "lines", { 1 }, { y_log = true, y_range = { 0, 1 } } },
    ["sides run from 1 to 8000"] = { "lines", { 1 }, { width = 9000 } },
    ["there is a class 3, but only 2 names"] = { "scatter", { y = { 1 }, classes = { 3 }, names = { "a", "b" } } },
    ["names has 1 name, but the data needs 2"] = { "bar", { 1, 2 }, { names = { "a" } } },
    ["at most 5000 bars"] = { "bar", mn.tensor.zeros(5001) },
    ["row 2 of the matrix has 1 value, but row 1 has 2"] = { "heat_map", { { 1, 2 }, { 3 } } },
    ["item 1 is string"] = { "sheet", { "a.png" } },
    ["marked must hold positions from 1 to 1"] = { "map", { { 1, 2 } }, { marked = { 2 } } },
    ["only a figure or an image can be shown"] = { "show", 3 },
  } do
    it("is named: " .. message, function()
      assert.error_matches(function() plot[call[1]](call[2], call[3]) end, message, 1, true)
    end)
  end
end)
