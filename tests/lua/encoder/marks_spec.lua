-- Small marks: the block that notices them, the learner that comes to use it, and where the evidence lies.
local mn = require "meniscus"
local support = require "tests.support"
local tiny = require "tests.tiny_model"

local WIDTH, HEIGHT = 160, 128

local function disc(x, y, radius, width, height)
  local across, down = mn.tensor.range(width or WIDTH) - x, mn.tensor.range(height or HEIGHT):reshape(-1, 1) - y
  return (across * across + down * down):le(radius * radius)
end

-- One pixel wide and 50 long, at 45 degrees.
local function scratch(x, y)
  return (mn.tensor.range(WIDTH) - x):eq(mn.tensor.range(HEIGHT):reshape(-1, 1) - y) * disc(x, y, 25)
end

local function texture(seed, width, height)
  return 120 + 6 * mn.random(seed):normal(height or HEIGHT, width or WIDTH)
end

local function picture(pixels)
  return mn.image.from_tensor(pixels, "u8")
end

describe("the block of marks", function()
  local encoder, first = nil, 1
  setup(function()
    encoder = mn.encoder.open(tiny.write())
    for _, block in ipairs(encoder:blocks()) do
      first = first + (block.kind == "embedding" and block.width or 0)
    end
  end)

  local function strengths(image, view)
    return encoder:encode(image, view):slice(1, first, first + 63)
  end

  it("answers each kind of mark in the place that the manual gives it", function()
    local grey, spot = texture(1), disc(90, 50, 6)
    local cases = {
      { grey + 25 * spot, 21 },
      { grey - 25 * spot, 22 },
      { grey + 40 * scratch(60, 70), 1 },
      { grey - 40 * scratch(60, 70), 2 },
      { disc(90, 50, 12):where(120, grey), 48 },
      { grey:reshape(HEIGHT, WIDTH, 1) + spot:reshape(HEIGHT, WIDTH, 1) * mn.tensor { 8, 0, 0 }, 53 },
    }
    local clean = strengths(picture(grey))
    for _, case in ipairs(cases) do
      local rise = strengths(picture(case[1])) - clean
      assert.is_true(rise[case[2]] > 0.5, case[2])
      assert.is_true(rise[case[2] + (case[2] % 2 == 1 and 1 or -1)] < rise[case[2]] / 2, case[2])
    end
  end)

  it("does not take an edge for a line", function()
    local stepped = texture(1) + 60 * (mn.tensor.range(WIDTH) - mn.tensor.range(HEIGHT):reshape(-1, 1)):gt(0)
    assert.is_true((strengths(picture(stepped)) - strengths(picture(texture(1)))):slice(1, 1, 8):max() < 0.2)
  end)

  it("is the same for the same picture in any format", function()
    local pixels = (texture(2) - 25 * disc(90, 50, 6)):round()
    local expected = strengths(picture(pixels))
    local rgb = pixels:reshape(HEIGHT, WIDTH, 1) * mn.tensor.ones(3)
    local deep, floats = mn.image.from_tensor(pixels * 257, "u16"), mn.image.from_tensor(pixels / 255)
    for _, image in ipairs { picture(rgb), deep, floats } do
      assert.is_true((strengths(image) - expected):abs():max() < 0.05)
    end
  end)

  it("is blind to what the view leaves out, and to the mask itself", function()
    local clean, marked = picture(texture(3)), picture(texture(3) - 40 * disc(120, 60, 5))
    local masked = mn.view.new():with { mask = picture(255 - 255 * disc(120, 60, 7)) }
    for _, view in ipairs { masked, mn.view.new():with { region = { 0, 0, 100, HEIGHT } } } do
      assert.is_true(strengths(marked, view):allclose(strengths(clean, view)))
    end
    assert.is_true((strengths(marked, masked) - strengths(clean)):max() < 0.3)
  end)

  it("is zero for tiny and blank images, and still finds a spot in a frame that it must shrink", function()
    for _, pixels in ipairs { texture(1, 1, 2), texture(1, 500, 31), mn.tensor.full({ 33, 47 }, 255) } do
      assert.equal(0, strengths(picture(pixels)):abs():max())
    end
    local large = texture(4, 1501, 1001)
    local rise = strengths(picture(large - 20 * disc(1400, 900, 6, 1501, 1001))) - strengths(picture(large))
    assert.is_true(rise[10] > 0.5)
  end)
end)

describe("a project with faint marks", function()
  local REGION, folder, model = { 24, 16, 128, 104 }, nil, nil

  -- Brightness, shading and roughness vary far more than the marks do.
  local function frame(class, seed, x, y)
    local draws = mn.random(seed):uniform(3)
    local roughness = 0.5 + draws[1]
    local shade = 15 * (mn.tensor.range(WIDTH) / 50 + 7 * draws[3]):sin()
    local mark = class == "spot" and -25 * disc(x, y, 5) or class == "scratch" and 40 * scratch(x, y) or 0
    return picture(60 + 120 * draws[2] + shade + roughness * (texture(seed) - 120 + mark))
  end

  setup(function()
    folder = support.folder()
    local labels = {}
    for seed = 1, 45 do
      local class = ({ "clean", "spot", "scratch" })[seed % 3 + 1]
      frame(class, seed, 55 + seed * 7 % 60, 45 + seed * 11 % 45):save(("%s/%d.png"):format(folder, seed))
      labels[seed .. ".png"] = seed <= 24 and class or nil
    end
    local project = mn.open(folder, { encoder = tiny.write() })
    project:view { region = REGION }
    project:teach(labels)
    model = project:model()
  end)

  it("names them from eight labels each, and finds them in the file's own pixels", function()
    local passed = 0
    for seed = 101, 106 do
      local class, x, y = seed % 2 == 0 and "spot" or "scratch", 50 + seed * 13 % 70, 45 + seed * 17 % 45
      local evidence = model:evidence(frame(class, seed, x, y))
      assert.equal(class, evidence.class)
      assert.is_true(math.abs(evidence.x - x) + math.abs(evidence.y - y) < (class == "spot" and 12 or 36))
      assert.same({ 51, 64 }, evidence.heat:shape())
      local column = (evidence.seen:argmax() - 1) % 64 + 0.5
      assert.near(evidence.x, REGION[1] + column * REGION[3] / 64, 3)
      passed = passed + (model:classify(frame("clean", seed)) == "clean" and 1 or 0)
    end
    assert.is_true(passed >= 5)
  end)

  it("points at the mark of the class that is asked about", function()
    local both = picture(texture(7) - 25 * disc(130, 40, 5) + 40 * scratch(60, 85))
    assert.near(130, model:evidence(both, { class = "spot" }).x, 8)
    assert.near(60, model:evidence(both, { class = "scratch" }).x, 20)
    support.refuses('there is no class "spit"', model.evidence, model, both, { class = "spit" })
  end)

  it("saves overlays, but not among the pool's own images", function()
    local out = support.folder()
    model:save(out .. "/model.safetensors")
    support.must("%s predict %s/model.safetensors %s/1.png --evidence %s/seen", support.program, out, folder, out)
    local overlay = mn.image.read(out .. "/seen/1.png.png"):to_tensor()
    local amber = (overlay:slice(3, 1, 1) - overlay:slice(3, 3, 3)):argmax() - 1
    assert.near(62 * 4, amber % 640, 32)
    assert.near(56 * 4, amber // 640, 32)
    local pool = mn.pool.open(folder, { encode = false })
    support.refuses("would add to its images", model.save_evidence, model, pool, folder)
    assert.matches("the evidence for spot", tostring(model:evidence(folder .. "/1.png"):plot()))
  end)

  it("says so if its encoder cannot tell where", function()
    local project = mn.open(folder, { encoder = "shape", project = support.folder() })
    project:teach { ["1.png"] = "spot", ["3.png"] = "clean" }
    support.refuses("the encoder shape cannot tell where", model.evidence, project:model(), folder .. "/1.png")
  end)
end)

describe("an encoder's dissection", function()
  it("leaves each patch out of the mean in turn, so that the means average to the whole's", function()
    local encoder, image = mn.encoder.open(tiny.write()), tiny.picture(224)
    local features, boxes = encoder:dissect(image, mn.view.new())
    assert.is_true(features[1]:allclose(encoder:encode(image)))
    local means = features:slice(2, 17, 32)
    assert.is_true((means:slice(1, 2, 17):mean(1) - means[1]):abs():max() < 1e-4)
    assert.is_true((means[2] - means[1]):abs():max() > 1e-3)
    assert.same({ 56, 112, 56, 56, 1 }, boxes[1 + 2 * 4 + 2]:totable())
  end)
end)
