local fixtures = require "fixtures"
local mn = require "meniscus"
local support = require "support"

-- Eight classes, one for each way to be large, round and dark, with a column of the table for each attribute.
local NAMES = { "speck", "Smear", "dot", "blot", "pit", "gouge", "pore", "tiny_crack" }
local SEEN, UNSEEN = { 1, 2, 3, 5, 8 }, { 4, 6, 7 }
local EACH = 20

local function bits(class)
  return { (class - 1) & 1, (class - 1) >> 1 & 1, (class - 1) >> 2 & 1 }
end

local function ontology_file()
  local lines = { "class,large,round,dark" }
  for class, name in ipairs(NAMES) do
    lines[class + 1] = name .. "," .. table.concat(bits(class), ",")
  end
  return fixtures.file("classes.csv", table.concat(lines, "\n"))
end

-- Returns a table's path and each row's class. Rows of the `labelled` classes have a label.
local function rows_of(classes, labelled, seed)
  local lines, truth, random = { "label,x,y,z" }, {}, mn.random(seed or 1)
  for _, class in ipairs(classes) do
    local label = mn.tensor { 0, table.unpack(labelled) }:eq(class):any() and NAMES[class] or ""
    for _ = 1, EACH do
      truth[#truth + 1] = NAMES[class]
      lines[#lines + 1] = label .. "," .. table.concat((random:normal(3) + 12 * mn.tensor(bits(class))):totable(), ",")
    end
  end
  return fixtures.file("rows.csv", table.concat(lines, "\n")), truth
end

local function accuracy(predictions, truth)
  local right = 0
  for row, class in ipairs(truth) do
    right = right + (predictions:of(tostring(row)) == class and 1 or 0)
  end
  return right / #truth
end

local function described(classes, labelled, options)
  local path, truth = rows_of(classes, labelled)
  local project = mn.open(path)
  fixtures.notices(project.describe, project, ontology_file(), options)
  return project, truth, path
end

local ALL = { 1, 2, 3, 4, 5, 6, 7, 8 }

describe("a table with descriptions", function()
  it("recognises classes that have no label, beside those that have", function()
    local project, truth = described(ALL, SEEN)
    assert.is_true(accuracy(project:predict(), truth) > 0.95)
  end)

  it("recognises them in other rows when the pool has none", function()
    local project = described(SEEN, SEEN)
    local others, truth = rows_of(UNSEEN, {}, 2)
    assert.is_true(accuracy(project:predict(others, { only = { "blot", "GOUGE", "pore" } }), truth) > 0.9)
    support.refuses('did you mean "blot"', project.predict, project, others, { only = { "blots" } })
  end)

  it("gives nothing to a class that is absent, and does not look for it", function()
    local project, truth = described({ 1, 2, 3, 4, 5, 6, 7 }, {})
    for row = 1, #truth, 4 do
      project:teach { [tostring(row)] = truth[row] }
    end
    assert.equal(1, accuracy(project:predict(), truth))
    local with = project:next(3)
    project:remove_descriptions()
    assert.same(project:next(3), with)
  end)

  it("asks first for an example of each class that has none", function()
    local project, truth = described(ALL, SEEN)
    local found = {}
    for index, name in ipairs(project:next(3)) do
      found[index] = truth[tonumber(name)]
    end
    table.sort(found)
    assert.same({ "blot", "gouge", "pore" }, found)
  end)

  it("learns from another process without taking its rows or classes", function()
    local seen = rows_of(SEEN, SEEN, 3)
    local project, truth = described(UNSEEN, {}, { seen = seen })
    os.remove(seen)
    local predictions = project:predict()
    assert.same({ "blot", "gouge", "pore" }, predictions.classes)
    assert.equal(#truth, #project.pool)
    assert.is_true(accuracy(predictions, truth) > 0.95)
  end)

  it("warns of attributes that say nothing of the features, and of a label that is nearly a described name", function()
    local project = described(ALL, { 1, 2, 3, 4, 5, 6, 7 })
    assert.equal("", (fixtures.notices(project.model, project)))
    project:teach { [tostring(8 * EACH)] = "tiny cracks" }
    assert.matches('"tiny cracks" and the described "tiny_crack"', (fixtures.notices(project.model, project)))
    local lines = { "class,odd" } -- the parity of the bits, which moves no mean
    for class, odd in ipairs { 0, 1, 1, 0, 1, 0, 0, 1 } do
      lines[class + 1] = NAMES[class] .. "," .. odd
    end
    fixtures.notices(project.describe, project, fixtures.file("parity.csv", table.concat(lines, "\n")))
    assert.matches("no better than chance", (fixtures.notices(project.model, project)))
  end)

  it("matches labels however they are spelt, and lists the classes", function()
    local project = described(ALL, {})
    project:teach { ["21"] = "smear", ["141"] = "Tiny Crack", ["1"] = "other" }
    local status = project:status()
    assert.equal(#NAMES, #status.described)
    assert.matches("Tiny Crack +1  described", tostring(status))
    assert.equal(#NAMES + 1, #project:model().classes)
    assert.matches("gouge +0  described", tostring(status))
  end)

  it("gives the same model as before once they are removed", function()
    local path = rows_of(ALL, SEEN)
    local project = mn.open(path)
    local before = project:model():hash()
    project:describe(ontology_file())
    assert.not_equal(before, mn.open(path):model():hash())
    project:remove_descriptions()
    assert.equal(before, mn.open(path):model():hash())
  end)

  it("refuses what it cannot use, and keeps what it had", function()
    local project = described(ALL, {})
    local free_text = fixtures.file("free.csv", "class,description\npit,a small dent\n")
    fixtures.refused("free text describes only images", project.describe, project, free_text)
    fixtures.refused("no phrase", project.describe, project, ontology_file(), { about = "steel" })
    local strange = fixtures.file("seen.csv", "label,x,y,z\nspek,1,2,3\n")
    fixtures.refused('did you mean "speck"', project.describe, project, ontology_file(), { seen = strange })
    local numbered = fixtures.file("numbered.csv", "fault,x,y,z\n7,1,2,3\n")
    fixtures.refused('classes in one named "label"', project.describe, project, ontology_file(), { seen = numbered })
    assert.equal(#NAMES, #project:status().described)
    fixtures.refused("has no labels yet", project.predict, project)
  end)

  it("marks rankings and names attributes on the command line, from an exported model too", function()
    local project, _, path = described(ALL, SEEN)
    local result = support.shell("%s predict %s --explain", support.program, path)
    assert.matches("^file,label,confidence,novelty,unfamiliar,basis,because\n", result.out)
    assert.matches("\n21,Smear,[%d.]+,[%d.e-]+,no,labels,large\n", result.out)
    local because = result.out:match("\n61,blot,[%d.]+,[%d.e-]+,no,ranking,\"([^\"]*)")
    assert.is_true(because == "large; round" or because == "round; large")
    assert.matches("a ranking and not a probability", result.err)
    local model = support.folder() .. "/model.safetensors"
    project:export(model)
    assert.equal(result.out, support.must("%s predict %s %s --explain", support.program, model, path))
  end)
end)

-- The tiny encoder's weights are random, so these show that the parts agree, not that the answers are right.
describe("images with descriptions", function()
  local ONTOLOGY = "class,description\nround,a dot; dark\nlong,a thin line\nmany,several dots\n"
  local siglip, folder, project, path
  setup(function()
    siglip, folder = require "tiny_towers".siglip(), fixtures.frames(24)
    project, path = mn.open(folder, { encoder = "shape" }), support.folder() .. "/model.safetensors"
    fixtures.notices(project.describe, project, fixtures.file("o.csv", ONTOLOGY), { language_encoder = siglip })
    fixtures.notices(project.export, project, path)
  end)

  it("are predicted with no labels, as a ranking", function()
    local result = support.shell("%s predict %s --only round,long", support.program, folder)
    assert.matches("ranking and not a probability.*cannot tell", result.err)
    assert.equal(24, select(2, result.out:gsub("\n[^,]+,[lr]o%l+,[%d.]+,[%d.e-]+,%l+,[nr]", "")))
  end)

  it("leave a pool of one class to it once that has ten labels", function()
    local other = mn.open(folder, { encoder = "shape", project = support.folder() })
    fixtures.notices(other.describe, other, mn.ontology.parse(ONTOLOGY), { language_encoder = siglip })
    for _, name in ipairs(other.pool:names(mn.indices.range(10))) do
      other:teach { [name] = "round" }
    end
    assert.is_true(select(2, fixtures.notices(other.predict, other)).labels:counts(3)[1] >= 22)
  end)

  it("get the project's own answers from an exported model, alone or in a batch", function()
    local model, others = mn.model.load(path), fixtures.frames(4, 2)
    local _, expected = fixtures.notices(project.predict, project, others)
    for item, name in ipairs(expected.pool:names()) do
      assert.equal(expected.probabilities[item], model:predict(others .. "/" .. name).probabilities[1])
      assert.same({ expected:of(name) }, { model:classify(expected.pool:image(item)) })
    end
  end)

  it("match no description if a foil is more like them", function()
    local parts = mn.archive.load(path)
    for _, case in ipairs { { 1, "no match" }, { -1, "ranking" } } do
      parts.foils = mn.tensor.concat({ parts.text_vectors:slice(2, 1, -2), mn.tensor.full({ 3, 1 }, case[1]) }, 2)
      require "meniscus.native.model".new(parts):save(path .. "2")
      assert.same({ case[2], case[2] }, mn.model.load(path .. "2"):predict(folder).reasons:basis { 1, 2 })
    end
  end)

  it("learn from another process's images, which join neither the pool nor its classes", function()
    local seen, classes = fixtures.frames(12, 3)
    local ontology = mn.ontology.parse(ONTOLOGY)
    for _, class in pairs(classes) do
      ontology:add_class(class, { description = "a dark dot" })
    end
    local other = mn.open(folder, { encoder = "shape", project = support.folder() })
    local function predict(options)
      fixtures.notices(other.describe, other, ontology, options)
      return select(2, fixtures.notices(other.predict, other, nil, { only = { "round", "long", "many" } }))
    end
    local without, with = predict { language_encoder = siglip }, predict { language_encoder = siglip, seen = seen }
    assert.same({ "round", "long", "many" }, with.classes)
    assert.equal(#without.labels, #with.labels)
    assert.is_false(with.confidence:allclose(without.confidence))
  end)

  it("refuse a second encoder with other weights", function()
    local other, weights = require "tiny_towers".siglip(), mn.archive.load(siglip .. "/model.safetensors")
    weights.extra = mn.tensor { 1 }
    mn.archive.save(other .. "/model.safetensors", weights)
    local model = mn.model.load(path, { language_encoder = other })
    fixtures.refused("has other weights", model.predict, model, folder)
  end)
end)
