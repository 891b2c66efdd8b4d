-- Notes where every text of a figure is drawn, and checks that none is cut off or touches another.
local mn = require "meniscus"

local plot, NAN = mn.plot, 0 / 0
local Canvas = getmetatable(require("meniscus.host.canvas").new(1, 1))

local function texts_of(kind, data, options)
  local texts, draw = {}, Canvas.text
  function Canvas.text(canvas, text, font, x, y, align, degrees)
    local width, angle = canvas:measure(text, font), math.rad(degrees or 0)
    local along, down = { math.cos(angle), -math.sin(angle) }, { math.sin(angle), math.cos(angle) }
    local box = { text = text, axes = { along, down } }
    for corner = 0, 3 do
      local a, d = (corner % 2 - align) * width, (corner // 2 - 0.5) * font.size
      box[corner + 1] = { x + a * along[1] + d * down[1], y + a * along[2] + d * down[2] }
    end
    texts[#texts + 1] = width > 0 and box or nil
    draw(canvas, text, font, x, y, align, degrees)
  end
  local drawn, figure = pcall(plot[kind], data, options)
  Canvas.text = draw
  assert(drawn, figure)
  return texts, figure
end

local function shadow(box, axis)
  local low, high = math.huge, -math.huge
  for _, corner in ipairs(box) do
    local at = corner[1] * axis[1] + corner[2] * axis[2]
    low, high = math.min(low, at), math.max(high, at)
  end
  return low, high
end

local function apart(first, second)
  for _, axis in ipairs { first.axes[1], first.axes[2], second.axes[1], second.axes[2] } do
    local low, high = shadow(first, axis)
    local other_low, other_high = shadow(second, axis)
    if high <= other_low or other_high <= low then
      return true
    end
  end
  return false
end

local function check(kind, data, options)
  local texts, figure = texts_of(kind, data, options)
  assert.is_true(#texts > 0)
  for i, box in ipairs(texts) do
    for _, corner in ipairs(box) do
      local x, y = table.unpack(corner)
      assert(x >= 0 and x <= figure.width and y >= 0 and y <= figure.height, kind .. " cuts off " .. box.text)
    end
    for j = 1, i - 1 do
      assert(apart(box, texts[j]), ("%s: %s touches %s"):format(kind, box.text, texts[j].text))
    end
  end
  assert.matches("</svg>", figure:svg())
end

local function names(count, length)
  local list = {}
  for i = 1, count do
    list[i] = ("Wölbung_<&>\xff\0\u{ffff} "):rep(length):sub(1, length) .. i
  end
  return list
end

local LONG = names(1, 300)[1]

describe("text in figures", function()
  it("fits around awkward numbers", function()
    for _, values in ipairs {
      {}, { NAN }, { 0 }, { 7, 7, 7 }, { -3, -3 }, { 1, 1 + 1e-15 }, { 1e15, 1e15 + 512 }, { -1e300, 1e300 },
      { 1e-320, 2e-320 }, { 1e-300, 1e300 }, { -123456.7, 0.001 }, { 1e-9, 3e-9, 1 / 0 }, { 2 ^ 63, 2 ^ 64 },
    } do
      for _, log in ipairs { false, true } do
        for _, kind in ipairs { "lines", "scatter" } do
          check(kind, { x = values, y = values }, { x_log = log, y_log = log, width = 330, height = 220 })
        end
        check("histogram", values, { x_log = log, y_log = log })
        check("bar", values, { y_log = log })
        check("box", values, { y_log = log, horizontal = true })
        check("heat_map", { values }, { log = log, values = true })
      end
    end
  end)

  it("fits with many and long names, at any size", function()
    for _, size in ipairs { {}, { 400, 400 }, { 1200, 350 } } do
      for _, shape in ipairs { { 2, 200 }, { 7, 14 }, { 35, 3 }, { 90, 40 } } do
        local count, labels, series = shape[1], names(table.unpack(shape)), {}
        local function options(more)
          more.title, more.x_label, more.y_label, more.width, more.height = LONG, LONG, LONG, size[1], size[2]
          return more
        end
        for i, name in ipairs(labels) do
          series[i] = { name = name, y = { i, i + 1 } }
        end
        check("lines", series, options {})
        check("box", series, options {})
        check("bar", mn.tensor.ones(count), options { names = labels, horizontal = false })
        check("heat_map", mn.tensor.identity(count), options { rows = labels, columns = labels, label = "share" })
      end
    end
  end)

  it("fits under the images of a sheet", function()
    local thin, tall = mn.image.from_tensor(mn.tensor.ones(2, 900)), mn.image.from_tensor(mn.tensor.ones(50, 3))
    check("sheet", { thin, tall, tall }, { captions = names(3, 120), title = LONG })
    check("sheet", {}, {})
  end)

  it("keeps both ends of a name that it must shorten", function()
    local texts = texts_of("bar", { 1 }, { names = { "run" .. ("0"):rep(200) .. "17.png" } })
    assert.matches("^run0+…0+17%.png$", texts[#texts].text)
  end)
end)
