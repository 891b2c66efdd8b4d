local fixtures = require "fixtures"
local json = require "meniscus.host.json"
local mn = require "meniscus"
local scenes = require "scenes"
local support = require "support"

local plain = mn.view.new()

-- The pixels that a mask has in common with the truth, as a share of those in either.
local function overlap(mask, truth)
  local found = mask:to_tensor():gt(0)
  return (found * truth):sum() / found:maximum(truth):sum()
end

local function propose(folder)
  local _, shown = fixtures.notices(function()
    return mn.open(folder):view { auto = true }
  end)
  return shown.view, json.decode(shown.view:text()), tostring(shown)
end

describe("a view's steps", function()
  local values, liquid = scenes.jet(2)
  local frame = scenes.image(values)

  it("crop to a region, and refuse an image that lacks it", function()
    local view = plain:with { region = { 10, 20, 30, 40 } }
    assert.same(frame:crop(10, 20, 30, 40):to_tensor():totable(), view:render(frame):to_tensor():totable())
    support.refuses("30x40 pixels at 10,20 reaches outside", view.render, view, frame:resize(39, 100))
  end)

  it("hide what is black in a mask", function()
    local view = plain:with { mask = scenes.image(255 - 255 * scenes.box(0, 0, 200, 30)) }
    assert.equal(0, view:render(frame):crop(0, 0, 200, 30):to_tensor():max())
    assert.is_true(overlap(view:objects(frame), liquid * scenes.box(0, 30, 200, 120)) > 0.95)
    support.refuses("it is 20x10 pixels, but the view's mask is 200x150", view.render, view, frame:resize(20, 10))
  end)

  it("subtract a background, however rough", function()
    local rough = 100 + 100 * mn.random(1):uniform(150, 200)
    local view = plain:with { background = scenes.image(rough) }
    assert.equal(1, overlap(view:objects(scenes.image(rough - 60 * liquid)), liquid))
  end)

  it("even out the light", function()
    local empty = scenes.image(scenes.shoot(0 * liquid))
    assert.is_true(empty:to_tensor():std() > 20)
    assert.is_true(plain:with { flatten = true }:render(empty):to_tensor():std() < 3.5)
  end)

  it("erase the rig, but not what hangs from it", function()
    assert.is_true(overlap(plain:silhouette(frame), liquid) < 0.3)
    assert.is_true(overlap(plain:with { rig = 20 }:silhouette(frame), liquid) > 0.95)
  end)

  it("outline a faint object at its true size, if it reaches the threshold", function()
    local pair = scenes.image(scenes.shoot(scenes.disc(50, 40, 10) + 0.3 * scenes.disc(150, 40, 10)))
    assert.is_true(plain:objects(pair):measure().diameter:allclose(mn.tensor { 20, 20 }, 0.02))
    assert.equal(1, #plain:with { threshold = 0.5 }:objects(pair):measure().area)
  end)

  it("follow a drop wherever it is, and grow rather than lose an object", function()
    local view = plain:with { rig = 20, silhouette = true, follow = { 40, 30 } }
    local first, second = view:render(scenes.image((scenes.jet(1)))), view:render(scenes.image((scenes.jet(7))))
    assert.same({ 40, 30, 1 }, { first:size() })
    assert.is_true(overlap(first, second:to_tensor():gt(0)) > 0.98)
    assert.equal(view:objects(frame):to_tensor():sum(), view:render(frame):to_tensor():sum())
  end)

  it("survive as one text, and leave none behind when removed", function()
    local steps = { region = { 1, 2, 150, 140 }, mask = frame, background = frame, flatten = true, polarity = "dark",
      threshold = 0.25, rig = 9, silhouette = true, follow = { 50, 60 } }
    local view, none = plain:with(steps), {}
    assert.equal(view:text(), mn.view.new(view:text()):text())
    for name in pairs(steps) do
      assert.not_equal(view:text(), view:with { [name] = false }:text())
      none[name] = false
    end
    assert.equal("{}", view:with(none):text())
    support.refuses("damaged", mn.view.new, (view:text():gsub('"pixels":"....', '"pixels":"AAAA')))
  end)

  it("are checked", function()
    support.refuses("left, top, width, height", plain.with, plain, { region = { 1, 2, 3 } })
    support.refuses("from 0 to 1, not 128", plain.with, plain, { threshold = 128 })
    support.refuses("all black", plain.with, plain, { mask = scenes.image(0 * liquid) })
  end)
end)

describe("the proposed view", function()
  local function unchanged(values)
    return values
  end
  local function upwards(values)
    return values:take(mn.indices.range(#values, 1, -1))
  end
  for _, case in ipairs {
    { "dark drops that fall", unchanged, unchanged },
    { "dark drops that rise", upwards, unchanged },
    { "bright drops that fly sideways", mn.tensor.zeros(1).transpose, function(values)
      return 255 - values
    end },
  } do
    local name, turn, tone = table.unpack(case)
    it("keeps only the liquid of " .. name, function()
      local view, steps = propose(scenes.folder(6, function(index)
        return tone(turn((scenes.jet(index))))
      end))
      assert.is_true(steps.follow[1] * steps.follow[2] < 200 * 150 / 4)
      for index = 7, 8 do
        local values, liquid = scenes.jet(index)
        assert.is_true(overlap(view:objects(scenes.image(tone(turn(values)))), turn(liquid)) > 0.95)
      end
    end)
  end

  it("masks dust that never moves", function()
    local dust = scenes.disc(20, 130, 2)
    local view = propose(scenes.folder(8, function(index)
      return scenes.jet(index, dust)
    end))
    assert.equal(1, #view:objects(scenes.image((scenes.jet(1, dust)))):measure().area)
  end)

  it("takes only the banner off a texture, and says so", function()
    local banner, writing = scenes.box(0, 130, 200, 20), scenes.box(10, 136, 50, 8)
    local _, steps, words = propose(scenes.folder(4, function(index)
      return (40 + 200 * mn.random(index):uniform(150, 200)) * (1 - banner) + 255 * writing
    end))
    assert.same({ region = { 0, 0, 200, 128 } }, steps)
    assert.matches("left as it is", words)
  end)

  it("leaves real micrographs and photographs alone", function()
    for _, name in ipairs { "x-sdd", "fdm-failures" } do
      local folder = support.data(name)
      if not folder then
        return pending("needs " .. name)
      end
      assert.equal("{}", mn.open(folder, { project = support.folder() }):view { auto = true }.view:text())
    end
  end)
end)

describe("a project's view", function()
  it("keeps the labels, and goes into the exported model", function()
    local folder, model = scenes.folder(6, scenes.jet), support.folder() .. "/model"
    local project = mn.open(folder, { encoder = "shape" })
    project:teach { ["1.png"] = "free", ["2.png"] = "hanging", ["3.png"] = "free", ["4.png"] = "hanging" }
    local before = project:model():hash()
    project:view { auto = true }
    assert.not_equal(before, mn.open(folder):export(model):hash())
    assert.equal("hanging", (mn.model.load(model):classify(scenes.image((scenes.jet(8))))))
    assert.equal("free", (mn.model.load(model):classify(scenes.image((scenes.jet(9))))))
    project:view { reset = true }
    assert.equal(before, project:model():hash())
  end)

  it("takes the pool's median as a background, and leaves out a frame of another size", function()
    local rough = 100 + 100 * mn.random(1):uniform(150, 200)
    local folder = scenes.folder(5, function(index)
      return rough - 60 * scenes.disc(30 * index, 50, 8)
    end)
    scenes.image(rough):crop(0, 0, 90, 80):save(folder .. "/small.png")
    local project = mn.open(folder, { encoder = "shape" })
    local _, shown = fixtures.notices(project.view, project, { background = "median" })
    assert.equal(1, overlap(shown.view:objects(project.pool:image("2.png")), scenes.disc(60, 50, 8)))
    local said = fixtures.notices(project.next, project)
    assert.matches("small.png: it is 90x80 pixels, but the view's background is 200x150", said)
  end)

  it("is set, shown and refused by the command", function()
    local folder = scenes.folder(2, scenes.jet)
    local function view(words)
      return support.shell("%s view %s " .. words, support.program, folder)
    end
    assert.matches("whole and unchanged", view("").out)
    view("--region 0,0,100,90 --flatten")
    local refused = view("--region 0,0,300,90")
    assert.equal(1, refused.status)
    assert.matches("fits none .* reaches outside the image, which is 200x150", refused.err)
    assert.equal(2, view("--region 1,2").status)
    assert.same({ 2, 2 }, { view("--reset --out plain").status, view("--rig 9 --without rig").status })
    assert.matches("would add to its images", view("--reset --out " .. folder .. "/1.png").err)
    local shown = view("--without flatten").out
    assert.matches("0,0,100,90", shown)
    assert.not_matches("flatten", shown)
    assert.same({ 0, 0, 100, 90 }, require "meniscus.host.json".decode(view("--json").out).view.region)
    assert.is_true(mn.image.read(shown:match("Before and after: (.-)\n")):size() > 500)
  end)

  it("takes a black and a white level, each without forgetting the other", function()
    local folder = support.folder()
    mn.image.from_tensor(mn.tensor { { 500, 900 } }, "u16"):save(folder .. "/deep.png")
    mn.open(folder):view { black = 400 }
    assert.same({ 400, 2000 }, { mn.open(folder, { white = 2000 }).pool.view:scale("u16") })
  end)
end)
