local fixtures = require "fixtures"
local lfs = require "lfs"
local mn = require "meniscus"
local scenes = require "scenes"
local support = require "support"

local disc = scenes.disc

-- Frames 1 to 3 hold a drop of radius 12 above one of radius 4, under a nozzle. Frame 4 holds only the nozzle.
local frames = scenes.folder(4, function(index)
  local drops = index < 4 and disc(40 * index, 70, 12) - disc(40 * index, 70, 3) + disc(100, 110 + index, 4) or 0
  return scenes.shoot(scenes.box(70 + index, 0, 50, 24) + drops, index)
end)

local function cut(source, options)
  options = options or {}
  options.out = options.out or support.folder() .. "/crops"
  local said, result = fixtures.notices(mn.cut, source, options)
  return result, said
end

local function rows_of(text)
  local cells, rows = require "meniscus.host.csv".parse(text, ","), {}
  for row = 2, #cells do
    rows[row - 1] = {}
    for column, cell in ipairs((cells:row(row))) do
      rows[row - 1][cells:row(1)[column]] = tonumber(cell) or cell
    end
  end
  return rows
end

describe("cutting", function()
  it("saves each object's own pixels, and measures it in micrometres", function()
    local result, said = cut(frames, { um_per_px = 0.5, margin = 2 })
    local objects = rows_of(support.read(result.out .. "/objects.csv"))
    assert.equal(6, #objects)
    local drop = objects[3]
    assert.same({ "2_001.png", "2.png", 80, 70, 0 }, { drop.file, drop.parent, drop.x, drop.y, drop.touches_edge })
    assert.equal(disc(80, 70, 12):sum() / 4, drop.area_um2)
    assert.near(12, drop.diameter_um, 0.2)
    assert.near(12.5, drop.feret_um, 0.25)
    local crop = mn.image.read(result.out .. "/" .. drop.file)
    local original = mn.image.read(frames .. "/2.png"):crop(66, 56, 29, 29)
    assert.same(original:to_tensor():totable(), crop:to_tensor():totable())
    assert.equal(0.5, crop:um_per_px())

    local parents = rows_of(support.read(result.out .. "/parents.csv"))
    assert.same({ 2, 1, 0 }, { parents[1].objects, parents[1].satellites, parents[4].objects })
    assert.matches("no object in 1 image: 4.png", said)
  end)

  it("goes by the images' view, in the whole image's coordinates", function()
    local project = support.folder()
    mn.open(frames, { project = project }):view { region = { 30, 60, 150, 40 } }
    local result = cut(frames, { project = project })
    assert.same({ 1, 1, 1, 0 }, result.counts:totable())
    assert.near(120, result.measures.x[3], 0.01)
    assert.equal(1, result.measures.touches_edge[3])
  end)

  it("leaves out small objects on request, and names a damaged image", function()
    local folder = support.folder()
    support.must("cd %s && cp %s/1.png a.png && cp a.png copy.png && head -c 900 a.png >half.png", folder, frames)
    local result, said = cut(folder, { least_area = 100 })
    assert.same({ "a_001.png", "a_001.png" }, result.files)
    assert.matches("left out: .*half.png", said)
  end)

  it("refuses a folder that holds other files, or lies among the images", function()
    local out = cut(frames).out
    support.write(out .. "/notes.txt", "mine")
    fixtures.refused("holds notes.txt", mn.cut, frames, { out = out })
    fixtures.refused("is inside", mn.cut, frames, { out = frames .. "/crops" })
    assert.is_nil(lfs.attributes(frames .. "/crops"))
  end)

  it("says so if there is no object at all, and leaves the earlier crops", function()
    local out = cut(frames).out
    local empty = scenes.folder(1, function()
      return scenes.shoot(0 * disc(0, 0, 1))
    end)
    fixtures.refused("no object was found", mn.cut, empty, { out = out })
    assert.equal(6, #mn.pool.open(out, { encode = false }))
  end)

  it("again keeps the labels, though every crop changes", function()
    local out = cut(frames).out
    mn.open(out, { encoder = "shape" }):teach { ["1_001.png"] = "drop", ["2_002.png"] = "satellite" }
    assert.matches("2 of 2 labels", (select(2, cut(frames, { out = out, margin = 7, um_per_px = 2 }))))
    local predictions = mn.open(out):predict()
    assert.same({ "drop", "satellite" }, { predictions:of("3_001.png"), (predictions:of("3_002.png")) })
  end)

  it("never takes other images for the earlier ones because of their names", function()
    local source, later = support.folder(), scenes.folder(1, function()
      return scenes.shoot(disc(40, 70, 12), 9)
    end)
    support.must("cp %s/[12].png %s", frames, source)
    local out = cut(source).out
    local project = mn.open(out, { encoder = "shape" })
    project:teach { ["1_001.png"] = "drop", ["2_002.png"] = "satellite" }
    fixtures.refused("crops of other images", mn.cut, later, { out = out })
    support.must("cp %s/1.png %s && cd %s && mv 2.png renamed.png", later, source, source)
    local counts = project:predict():by_parent()
    support.refuses("1.png has changed", counts.outline, counts, support.folder())
    assert.matches("1 of 2 labels", (select(2, cut(source, { out = out, margin = 7 }))))
  end)

  it("finds the drops of real frames, and not their nozzle", function()
    local real = support.data("inkjet-microdrop")
    if not real then
      return pending("needs inkjet-microdrop")
    end
    local result = cut(real .. "/frames/images_V1--86_V2-14_V3--5_w1-23_w2-11_w3-1_d1-6_d2-7.jpg")
    assert.is_true(result.measures.x:sort():allclose(mn.tensor { 280, 440 }, 0.03)) -- model-labelled
  end)
end)

describe("a pool of crops", function()
  it("is classified by physical size, at any magnification and through an exported model", function()
    local function pores(radii)
      return scenes.folder(#radii, function(index)
        return scenes.shoot(disc(100, 70, radii[index]), index)
      end)
    end
    local function crops(radii, um_per_px)
      return cut(pores(radii), { um_per_px = um_per_px, margin = 2 }).out
    end
    local project = mn.open(crops({ 10, 10.2, 12, 12.2 }, 2), { encoder = "shape" })
    project:teach { ["1_001.png"] = "fine", ["2_001.png"] = "fine", ["3_001.png"] = "coarse", ["4_001.png"] = "coarse" }
    assert.near(math.log(2 * 25), project.pool:features { project.pool:find("1_001.png") }[1][-1], 1e-5)
    assert.is_true(require "meniscus.learning.kept_space"(project.pool).parts["components.2"]:norm() > 0)
    local model = support.folder() .. "/model"
    project:export(model)
    assert.equal("coarse", (mn.model.load(model):predict(crops({ 10 }, 2.5)):of("1_001.png")))
    assert.equal("fine", (mn.model.load(model):predict(crops({ 12 }, 1.6)):of("1_001.png")))
  end)

  it("is counted by its labels where it has them, and without bad images", function()
    local out = cut(frames).out
    local project = mn.open(out, { encoder = "shape" })
    project:teach { ["1_001.png"] = "drop", ["1_002.png"] = "satellite" }
    local _, predictions = fixtures.notices(project.predict, project)
    project:teach { ["3_001.png"] = "satellite", ["1_002.png"] = "bad image" }
    local _, counted = fixtures.notices(predictions.by_parent, predictions, project:labels())
    assert.equal("drop", (predictions:of("3_001.png")))
    assert.same({ { 1, 0 }, { 0, 2 } }, counted.counts:take({ 1, 3 }):totable())
  end)

  it("is counted by parent, with outlines in the classes' colours", function()
    local out, drawn = cut(frames).out, support.folder()
    mn.open(out, { encoder = "shape" }):teach { ["1_001.png"] = "drop", ["1_002.png"] = "satellite" }
    local rows = rows_of(support.must("%s predict %s --by parent --outlines %s", support.program, out, drawn))
    assert.equal(8, #rows)
    assert.same({ "3.png", "drop", 1 }, { rows[5].parent, rows[5].label, rows[5].count })
    assert.near(disc(120, 70, 12):sum() / (200 * 150), rows[5].area_fraction, 1e-6)
    assert.same({ parent = "4.png", label = "satellite", count = 0, area_fraction = 0 }, rows[8])

    local picture, style = mn.image.read(drawn .. "/3.png.png"):to_tensor(), require "meniscus.plot.style"
    local function colour_at(x, y)
      return string.unpack(">I3", string.char(table.unpack(picture[y + 1][x + 1]:totable())))
    end
    assert.same({ style.colour(1), style.colour(2) }, { colour_at(120, 57), (colour_at(100, 108)) })
  end)

  it("warns of sizes in another unit, and takes in no outlines or crops of another pool", function()
    local out, bare = cut(frames, { um_per_px = 2 }).out, cut(frames).out
    mn.open(out, { encoder = "shape" }):teach { ["1_001.png"] = "drop", ["1_002.png"] = "satellite" }
    local done = support.shell("%s predict %s %s --by parent --outlines %s/a/b", support.program, out, bare, out)
    assert.matches("learnt sizes in micrometres.* are in pixels.*would add to its images", done.err)
    fixtures.refused("would add to its images", mn.cut, frames, { out = out .. "/a/b" })
    assert.is_nil(lfs.attributes(out .. "/a"))
  end)

  it("is the only kind that has parents", function()
    local project = mn.open(frames, { encoder = "shape", project = support.folder() })
    project:teach { ["1.png"] = "a", ["4.png"] = "b" }
    local predictions = project:predict()
    support.refuses("not made by meniscus cut", predictions.by_parent, predictions)
  end)
end)
