local fixtures = require "fixtures"
local mn = require "meniscus"
local novelty = require "meniscus.learning.novelty"
local support = require "support"

-- A project on three blobs, with these rows labelled truly.
local function taught(count, gap, rows)
  local path, classes = fixtures.table(count, gap)
  local project, labels = mn.open(path), {}
  for _, row in ipairs(rows) do
    labels[tostring(row)] = classes[row]
  end
  project:teach(labels)
  return project, classes
end

describe("the outlook", function()
  it("asks for more until the answers settle", function()
    assert.is_false(mn.open((fixtures.table(90, 8))):outlook().enough)
    assert.matches("one class", taught(90, 8, { 1, 4 }):outlook().words)
    assert.matches("early", taught(300, 8, mn.indices.range(9)):outlook().words)
    assert.is_true(taught(300, 8, mn.indices.range(30)):outlook().enough)
    assert.is_false(taught(300, 1.5, mn.indices.range(30)):outlook().enough)
  end)

  it("names classes with few labels first, and then those that overlap", function()
    local rows, classes = fixtures.blobs(300, 8)
    local path, labels = fixtures.file("rows.npy", ""), { ["3"] = "c" }
    rows:save(path)
    for row = 1, 120 do
      labels[tostring(row)] = classes[row] == "a" and "a" or classes[row] == "b" and (row % 2 == 0 and "b" or "twin")
        or labels[tostring(row)]
    end
    local project = mn.open(path)
    project:teach(labels)
    local weak = project:outlook().weak
    assert.same({ class = "c", why = "has only 1 label" }, weak[1])
    assert.equal(('is hard to tell from "%s"'):format(weak[2].class == "b" and "twin" or "b"), weak[2].why)
    assert.equal(3, #weak)
  end)
end)

describe("the review", function()
  for _, labels in ipairs { 60, 2200 } do
    it(("puts flipped labels first among %d"):format(labels), function()
      local project = taught(labels + 30, 8, mn.indices.range(labels))
      project:teach { ["1"] = "b", ["32"] = "c" }
      local found, suspects = {}, project:review(3)
      for rank = 1, 2 do
        found[suspects[rank].name] = suspects[rank].label .. " for " .. suspects[rank].suggested
      end
      assert.same({ ["1"] = "b for a", ["32"] = "c for b" }, found)
      assert.is_true(suspects[2].doubt > 0.5 and suspects[3].doubt < 0.5)
    end)
  end

  it("does not doubt the only label of a class", function()
    assert.same({}, taught(30, 8, { 1, 2, 3 }):review())
  end)
end)

describe("a class with no label", function()
  local function without_c(classifier)
    local path, classes = fixtures.table(600, 10)
    local project, labels = mn.open(path, { classifier = classifier }), {}
    for row = 1, 90 do
      labels[tostring(row)] = classes[row] ~= "c" and classes[row] or nil
    end
    project:teach(labels)
    return project, classes
  end

  it("keeps the outlook from advising a stop", function()
    local project, classes = without_c()
    assert.matches("may be a new class", project:outlook().words)
    local labels = {}
    for row = 1, 90 do
      labels[tostring(row)] = classes[row]
    end
    project:teach(labels)
    assert.is_true(project:outlook().enough)
  end)

  it("is the first unfamiliar group", function()
    local project, classes = without_c()
    local group = project:unfamiliar()[1]
    assert.equal(24, #group)
    for _, name in ipairs(group) do
      assert.equal("c", classes[tonumber(name)])
    end
  end)

  it("is more novel than the others, whatever the classifier", function()
    for _, classifier in ipairs { "ridge", "mlp" } do
      local project, classes = without_c(classifier)
      local predictions, sums = project:predict(), { a = 0, b = 0, c = 0 }
      for row = 91, 600 do
        sums[classes[row]] = sums[classes[row]] + select(3, predictions:of(tostring(row)))
      end
      assert.is_true(sums.c > 1.5 * math.max(sums.a, sums.b))
    end
  end)

  it("is flagged in later data, where the known classes seldom are", function()
    local model = taught(600, 8, mn.indices.range(90)):model()
    local later = fixtures.blobs(300, 8, 2)
    assert.is_true(model:predict(later).novelty:gt(1):mean() < 0.05)
    assert.equal(1, model:predict(later + mn.tensor { 0, 0, 0, 8, 0 }).novelty:gt(1):mean())
  end)

  it("is not seen everywhere once the oddest images have all been labelled", function()
    -- A crowd lies within 0.4 of its label, and ten lone images are each 1 from the next.
    local crowd, lone = mn.tensor.linspace(0, 0.4, 400), mn.tensor.range(10) + 2
    local landmarks = { positions = mn.tensor.concat { crowd, lone }:reshape(-1, 1), backing = mn.tensor.ones(410) }
    local labelled = mn.tensor.concat { { 0 }, lone }:reshape(-1, 1)
    assert.near(2, novelty.threshold(labelled, { positions = mn.tensor.zeros(0, 1) }, landmarks), 1e-3)
  end)
end)

describe("a model's hash", function()
  it("is the same on any number of threads, and after questions were chosen", function()
    local path, hashes = fixtures.file("rows.npy", ""), {}
    mn.random(1):normal(700, 200):save(path)
    mn.open(path):teach { ["1"] = "a", ["2"] = "b", ["3"] = "a", ["4"] = "b" }
    for threads, first in ipairs { "", "p:next(3)" } do
      local script = fixtures.file("hash.lua", "local p = mn.open(...) " .. first .. " print(p:model():hash())")
      local command = "OPENBLAS_NUM_THREADS=%s MENISCUS_CACHE=%s %s run %s %s"
      hashes[threads] = support.must(command, tostring(threads), support.folder(), support.program, script, path)
    end
    assert.equal(hashes[1], hashes[2])
  end)
end)

describe("an aspect", function()
  -- A wide embedding with clusters of its own, and two measurements beside it. Either one gives the class.
  local function score(by_aspect)
    local random, header = mn.random(3), { "label" }
    local looks, levels = random:uniform(240):gt(0.5), random:uniform(240):gt(0.5)
    local embedding = looks:outer(random:normal(128)) + random:normal(240, 128)
    local rows = mn.tensor.concat({ embedding, levels:reshape(-1, 1) + 0.1 * random:normal(240, 2) }, 2)
    for column = 1, 130 do
      header[column + 1] = column <= 128 and "look:" .. column or "level:" .. column - 128
    end
    local lines = { table.concat(header, ",") }
    for row = 1, 240 do
      lines[row + 1] = ("c%g,%s"):format((by_aspect and levels or looks)[row], table.concat(rows[row]:totable(), ","))
    end
    local episode = mn.episode(fixtures.file("rows.csv", table.concat(lines, "\n")))
    episode:step("random", 24)
    return episode:scores().macro_f1, episode:round().features:slice(2, -2):var(1):sum()
  end

  it("gets more of the distance only when the labels follow it", function()
    local followed, large = score(true)
    local ignored, small = score(false)
    assert.same({ 1, 1 }, { followed, ignored })
    assert.is_true(large > 0.2 and small < 0.05)
  end)
end)
