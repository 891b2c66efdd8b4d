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
    mn.archive.save(other, { weights = mn.tensor.zeros(2) })
    fixtures.refused("not a model that Meniscus exported", mn.model.load, other)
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

  it("says that it cannot read images", function()
    fixtures.refused("made from a table", model.predict, model, (fixtures.frames(1)))
  end)
end)
