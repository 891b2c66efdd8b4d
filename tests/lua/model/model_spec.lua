local fixtures = require "fixtures"
local mn = require "meniscus"
local support = require "support"

describe("an exported model", function()
  local folder, project, path
  setup(function()
    local classes
    folder, classes = fixtures.frames(40)
    project, path = mn.open(folder, { encoder = "shape" }), support.folder() .. "/model.safetensors"
    for _, name in ipairs(project:next(16)) do
      project:teach { [name] = classes[name] }
    end
    project:export(path)
  end)

  it("gives the project's own answers to the bit, for many images or one", function()
    local model = mn.model.load(path)
    for _, images in ipairs { folder, (fixtures.frames(12, 2)) } do
      local expected = images == folder and project:predict() or project:predict(images)
      assert.equal(expected.probabilities, model:predict(images).probabilities)
      for item, name in ipairs(expected.pool:names()) do
        assert.equal(expected.probabilities[item], model:predict(images .. "/" .. name).probabilities[1])
        assert.same({ expected:of(name) }, { model:classify(expected.pool:image(item)) })
      end
    end
  end)

  it("agrees with the scores that strategies see", function()
    local seen, predicted = project:round().probabilities, project:predict().probabilities
    assert.is_true(seen:allclose(predicted / predicted:sum(2, true), 1e-3, 1e-3))
  end)

  it("is the same file each time", function()
    local again = support.folder() .. "/again.safetensors"
    mn.open(folder):export(again)
    assert.is_true(support.read(path) == support.read(again))
  end)

  it("is refused if damaged, newer, or something else", function()
    local bytes, parts = support.read(path), mn.archive.load(path)
    fixtures.refused("is damaged", mn.model.load, fixtures.file("m", bytes:sub(1, -5) .. "\1\2\3\4"))
    local other = support.folder() .. "/other"
    parts.format = "2"
    mn.archive.save(other, parts)
    fixtures.refused("needs a newer Meniscus", mn.model.load, other)
    parts.format, parts.features = "1", "2"
    mn.archive.save(other, parts)
    fixtures.refused("features of version 2, and this Meniscus computes version 1: export it", mn.model.load, other)
    mn.archive.save(other, { weights = mn.tensor.zeros(2) })
    fixtures.refused("not a model that Meniscus exported", mn.model.load, other)
  end)

  it("is refused if its hash is right but its texts are not", function()
    local parts, other = mn.archive.load(path), support.folder() .. "/other"
    for _, columns in ipairs { "[", "7", '["x",7]', '[null,"x"]' } do
      parts.columns = columns
      require "meniscus.native.model".new(parts):save(other)
      fixtures.refused('its "columns" are not as Meniscus writes them', mn.model.load, other)
    end
  end)
end)

describe("a model exported with its encoder", function()
  local frames, project, plain, holding, encoder
  setup(function()
    local classes
    frames, classes = fixtures.frames(6)
    encoder = require "tiny_model".write()
    project = mn.open(frames, { encoder = encoder })
    project:teach(classes)
    plain, holding = support.folder() .. "/plain", support.folder() .. "/holding"
    project:export(plain)
    project:export(holding, { with_encoder = true })
    assert(os.rename(encoder, encoder .. "-moved"))
  end)

  it("has the same hash and answers once the encoder is gone", function()
    local model, image = mn.model.load(holding), project.pool:image(1)
    fixtures.refused("unknown encoder", model.classify, mn.model.load(plain), image)
    assert.equal(mn.model.load(plain):hash(), model:hash())
    assert.equal(project:predict().probabilities, model:predict(frames).probabilities)
    assert.same({ project:predict():of(project.pool:names()[1]) }, { model:classify(image) })
  end)

  it("can be saved again with or without it, or take it from a copy", function()
    local again = support.folder() .. "/again"
    mn.model.load(holding):save(again)
    assert.is_true(support.read(again) == support.read(plain))
    for _, model in ipairs { mn.model.load(holding), mn.model.load(plain, { encoder = encoder .. "-moved" }) } do
      model:save(again, { with_encoder = true })
      assert.is_true(support.read(again) == support.read(holding))
    end
  end)

  it("is refused if the weights in it are damaged", function()
    local model = mn.model.load(fixtures.file("m", support.read(holding):sub(1, -5) .. "\1\2\3\4"))
    fixtures.refused("has other weights than the model's encoder", model.predict, model, frames)
  end)

  it("is a plain model if its encoder has no weights to hold", function()
    local shapes = mn.open(fixtures.frames(6), { encoder = "gcn" })
    shapes:teach(select(2, fixtures.frames(6)))
    local with, without = support.folder() .. "/with", support.folder() .. "/without"
    shapes:export(with, { with_encoder = true }):save(without)
    assert.is_true(support.read(with) == support.read(without))
  end)
end)

describe("a model of a table", function()
  local model
  setup(function()
    model = mn.open(fixtures.file("t.csv", "label,x,y\nlow,1,50\nlow,2,52\nhigh,9,10\nhigh,8,12\n")):model()
  end)

  it("finds its columns by name", function()
    assert.equal("low", (model:predict(fixtures.file("u.csv", "Y,extra,x\n51,0,1.5\n")):of("1")))
    fixtures.refused('lacks the column "y"', model.predict, model, fixtures.file("u.csv", "x,z\n1,2\n"))
  end)

  it("gives a row the same answer, to the bit, wherever it is among many", function()
    local rows = mn.random(1):normal(150, 2) * 20
    local probabilities, novelty = model.native:predict(rows)
    for row = 1, #rows do
      local own, own_novelty = model.native:predict(rows:take { row })
      assert.equal(probabilities[row], own[1])
      assert.equal(novelty[row], own_novelty[1])
    end
  end)

  it("says that it cannot read images", function()
    fixtures.refused("made from a table", model.predict, model, (fixtures.frames(1)))
  end)
end)
