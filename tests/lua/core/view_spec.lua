local mn = require "meniscus"
local support = require "tests.support"

local function row(values, format)
  return mn.image.from_tensor(mn.tensor { values }, format)
end

local function assert_close(expected, actual, tolerance)
  assert.near(0, (actual - expected):abs():max(), tolerance or 1e-6)
end

describe("a view's scale", function()
  it("snaps to a usual range", function()
    for _, case in ipairs {
      { "u16", 0, 200, 0, 255 },
      { "u16", 90, 256, 0, 1023 },
      { "u16", 0, 4095, 0, 4095 },
      { "u16", 0, 4096, 0, 16383 },
      { "u16", 0, 40000, 0, 65535 },
      { "float", 0, 0, 0, 1 },
      { "float", -0.01, 1.02, 0, 1 },
      { "float", 0, 3, 0, 4 },
      { "float", 0, 180, 0, 255 },
      { "float", 0, 3000, 0, 4095 },
      { "float", 0, 100000, 0, 2 ^ 17 },
      { "float", -300, 20, -512, 512 },
      { "float", 0, 1e-6, 0, 2 ^ -19 },
    } do
      local view = mn.view.new()
      view:cover(case[1], case[2], case[3])
      view:cover(case[1], 0, 60000)
      assert.same({ case[4], case[5] }, { view:scale(case[1]) })
    end
  end)

  it("follows each image until it is fixed, and then keeps brightness", function()
    local view, dim = mn.view.new(), row({ 0, 1023 }, "u16")
    assert_close(mn.tensor { 0, 1 }, view:apply(dim, 2, 1))
    assert.is_nil(view:scale("u16"))
    view:set_scale("u16", 0, 4092)
    assert_close(mn.tensor { 0, 0.25 }, view:apply(dim, 2, 1))
    assert.same({ { 0, 64 } }, view:render(dim, 2, 1):to_tensor():totable())
  end)

  it("refuses data beyond it, but clamps a float's overshoot", function()
    local view = mn.view.new '{"u16":{"black":0,"white":4095},"float":{"black":0,"white":1}}'
    assert.error_matches(function()
      view:apply(row({ 0, 4096 }, "u16"), 2, 1)
    end, "4096.*4095.*%-%-white")
    assert_close(mn.tensor { 0, 1 }, view:apply(row { -0.02, 1.03 }, 2, 1))
    assert.error_matches(function()
      view:apply(row { -0.5, 1 }, 2, 1)
    end, "%-0.5")
  end)

  it("spans the largest floats", function()
    local seen = mn.view.new():apply(row { -3e38, 0, 3e38 }, 3, 1):reshape(-1):totable()
    assert.is_true(seen[1] < 0.1 and math.abs(seen[2] - 0.5) < 0.01 and seen[3] > 0.9)
  end)
end)

describe("a view's text", function()
  it("is canonical, and gives the same view back", function()
    local view = mn.view.new ' { "u16": {"white": 4095, "black": -0.0} } '
    assert.equal('{"u16":{"black":0.0,"white":4095.0}}', view:text())
    view:set_scale("float", -0.1, 1 / 3)
    assert.same({ view:scale("float") }, { mn.view.new(view:text()):scale("float") })
  end)

  it("is checked", function()
    for text, cause in pairs {
      ["[]"] = "not a view",
      ["{"] = "not a view",
      ['{"zoom":1}'] = "zoom",
      ['{"u16":{"black":0}}'] = "white",
      ['{"u16":{"black":9,"white":9}}'] = "must be above black",
      ['{"float":{"black":0,"white":1e300}}'] = "finite",
    } do
      assert.error_matches(function()
        mn.view.new(text)
      end, cause)
    end
  end)
end)

describe("resizing", function()
  it("weighs neighbours by Catmull-Rom, and clamps", function()
    -- The second output is 0.25 and 0.75 pixels from the two inputs, whose weights are 111 and 29 in 128.
    assert_close(mn.tensor { 0, 29 / 140, 111 / 140, 1 }, mn.view.new():apply(row({ 0, 255 }, "u8"), 4, 1))
  end)

  it("agrees with ImageMagick, up and down", function()
    local folder = support.folder()
    local source, resized = folder .. "/source.png", folder .. "/resized.png"
    support.must("convert -seed 1 -size 211x67 xc: +noise Random +level 25%%,75%% PNG48:%s", source)
    for _, size in ipairs { { 20, 9 }, { 224, 224 }, { 300, 11 }, { 1, 1 } } do
      support.must("convert %s -filter Catrom -resize %s PNG48:%s", source, table.concat(size, "x") .. "!", resized)
      local expected = mn.image.read(resized):to_tensor():transpose(1, 3):transpose(2, 3) / 65535
      assert_close(expected, mn.view.new():apply(mn.image.read(source), size[1], size[2]), 1e-4)
    end
  end)

  it("keeps a flat image flat, however thin", function()
    for _, shape in ipairs { { 2, 1 }, { 1, 30000 }, { 30000, 1 } } do
      local seen = mn.view.new():apply(mn.image.from_tensor(mn.tensor.full(shape, 51), "u8"), 16, 12)
      assert.same({ 3, 12, 16 }, seen:shape())
      assert_close(0.2, seen, 1e-5)
    end
  end)

  it("refuses an impossible size", function()
    local view, image = mn.view.new(), row { 0, 1 }
    assert.error_matches(function()
      view:apply(image, 0, 5)
    end, "0x5")
    assert.error_matches(function()
      view:render(image, 100000, 100000)
    end, "past the limit")
  end)
end)
