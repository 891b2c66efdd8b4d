local fixtures = require "fixtures"
local interval = require "meniscus.audit.interval"
local measure = require "meniscus.audit.measure"
local mn = require "meniscus"
local sample = require "meniscus.audit.sample"
local support = require "support"
local trials = require "audit_trials"

-- Drawn images, from rows of { predicted, population, answer, how many }.
local function drawn(rows)
  local images = {}
  for _, row in ipairs(rows) do
    local kind = ({ ["?"] = "cant_tell", bad = "bad_image", pending = false })[row[3]]
    for _ = 1, row[4] do
      local image = { stratum = row[1], predicted = row[1], population = row[2], group_trained = 0, kind = kind or nil }
      if kind == nil then
        image.kind, image.class = "audit", row[3]
      end
      images[#images + 1] = image
    end
  end
  return images
end

-- A table's project with its first 12 rows labelled, and every row's class.
local function taught(count, gap)
  local path, classes = fixtures.table(count, gap or 3)
  local project, labels = mn.open(path), {}
  for row = 1, 12 do
    labels[tostring(row)] = classes[row]
  end
  project:teach(labels)
  return project, classes
end

local function answer_all(audit, classes)
  local labels = {}
  for _, image in ipairs(audit:pending()) do
    labels[image.file] = classes[tonumber(image.file)]
  end
  audit:answer(labels)
  return labels
end

describe("an audit's interval", function()
  local function of(successes, count, per_group)
    local made = {}
    for index = 1, count do
      made[index] = { weight = 7, success = index <= successes, group = per_group and (index - 1) // per_group }
    end
    return interval(made, 7, 7)
  end

  it("is Clopper and Pearson's for equal weights, as SciPy gives it", function()
    local cases = { { 100, 100, 0.96378, 1 }, { 0, 10, 0, 0.30850 }, { 5, 10, 0.18709, 0.81291 } }
    for _, case in ipairs { { 297, 300, 0.97106, 0.99793 }, table.unpack(cases) } do
      assert.near(case[3], of(case[1], case[2]).low, 1e-4)
      assert.near(case[4], of(case[1], case[2]).high, 1e-4)
    end
  end)

  it("widens when mistakes gather in groups, and when a faultless sample has few", function()
    assert.is_true(of(80, 100, 10).low < of(80, 100).low - 0.15)
    assert.is_true(of(100, 100, 25).low < of(100, 100, 5).low and of(100, 100, 5).low < of(100, 100).low)
  end)

  -- Classes of 90%, 8% and 2%; `wrong(group)` is the chance of a mistake, mostly for the first class.
  local function process(groups, size, wrong)
    local made, random = { classes = 3, groups = {} }, mn.random(1)
    for group = 1, groups do
      made.groups[group] = {}
      for image = 1, size do
        local class = random:weighted { 90, 8, 2 }
        local mistaken = random:uniform() < wrong(group, class)
        made.groups[group][image] = { class, mistaken and (class == 1 and 2 or 1) or class }
      end
    end
    return made
  end

  it("covers the truth at 99% accuracy, while a third of a rare class hides in a large one", function()
    local rare = process(4000, 1, function(_, class)
      return class == 3 and 0.33 or 0.003
    end)
    local found = trials.coverage(rare, 500, 60, 150, mn.random(2))
    for _, name in ipairs { "accuracy", "recall", "rare", "precision" } do
      assert.is_true(found[name].covered >= 0.95, name)
    end
    assert.is_true(found.accuracy.width < 0.1)
  end)

  it("covers the truth with eight groups, where one in five goes badly", function()
    local patchy = process(50, 40, function(group)
      return group % 5 == 0 and 0.6 or 0.02
    end)
    local accuracy = trials.coverage(patchy, 8, 100, 150, mn.random(3)).accuracy
    assert.is_true(accuracy.covered >= 0.95 and accuracy.width < 0.45)
  end)
end)

describe("an audit's figures", function()
  it("weight each answer by the images that it stands for", function()
    local images = drawn { { "a", 900, "a", 9 }, { "a", 900, "b", 1 }, { "b", 100, "b", 8 }, { "b", 100, "c", 2 } }
    local figures = measure(images)
    assert.same({ { 810, 0, 0 }, { 90, 80, 0 }, { 0, 20, 0 } }, figures.confusion)
    assert.near(0.89, figures.accuracy.value, 1e-9)
    assert.near(80 / 170, figures.classes[2].recall.value, 1e-9)
    assert.near(0.8, figures.classes[2].precision.value, 1e-9)
    assert.same({ name = "c", found = 2, recall = { value = 0, low = 0, high = 0 } }, figures.classes[3])
  end)

  it("doubt a rare class's recall, though its precision is sure", function()
    local rare = measure(drawn { { "common", 10000, "common", 70 }, { "rare", 40, "rare", 30 } }).classes[2]
    assert.is_true(rare.recall.low < 0.15 and rare.precision.low > 0.88)
  end)

  it("leave out bad images and those that nobody could tell, but give the worst case", function()
    local figures = measure(drawn { { "a", 100, "a", 6 }, { "a", 100, "?", 2 }, { "a", 100, "bad", 2 } })
    assert.same({ 1, 0.75, { { 60 } } }, { figures.accuracy.value, figures.at_worst.value, figures.confusion })
  end)

  it("claim nothing for a predicted class that has no answer yet", function()
    assert.is_true(measure(drawn { { "a", 100, "a", 50 }, { "b", 100, "pending", 50 } }).accuracy.low < 0.5)
  end)
end)

describe("an audit's sample", function()
  it("goes by the square roots of the classes' sizes, and misses none", function()
    local predicted = mn.tensor.concat { mn.tensor.full({ 900 }, 1), mn.tensor.full({ 100 }, 2), mn.tensor { 4 } }
    predicted = mn.indices(predicted:totable())
    local function counts(before, count)
      return predicted:take(sample(predicted, before, count, mn.random(1))):counts(4):totable()
    end
    assert.same({ 30, 10, 0, 1 }, counts({ 0, 0, 0, 0 }, 41))
    assert.same({ 1, 1, 0, 1 }, counts({ 0, 0, 0, 0 }, 3))
    assert.same({ 900, 100, 0, 1 }, counts({ 0, 0, 0, 0 }, 5000))
  end)
end)

describe("an audit", function()
  it("of every image gives the true accuracy of those without a label", function()
    local project, classes = taught(90, 2)
    local predictions, right = project:predict(), 0
    for row = 13, 90 do
      right = right + (predictions:of(tostring(row)) == classes[row] and 1 or 0)
    end
    local audit = project:audit()
    answer_all(audit, classes)
    local result = audit:result()
    assert.same({ 78, 78, true }, { result.population, result.answered, right < 78 })
    assert.near(right / 78, result.accuracy.value, 1e-9)
  end)

  it("never reaches training or a strategy, and leaves the model that is exported", function()
    local project, classes = taught(60)
    local audit = project:audit { count = 30 }
    local labels = answer_all(audit, classes)
    assert.matches("passed over 30 images", (fixtures.notices(project.teach, project, labels)))
    for _, strategy in ipairs { "default", "random", "typiclust" } do
      local asked = project:next(60, strategy)
      assert.equal(18, #asked)
      for _, name in ipairs(asked) do
        assert.is_nil(labels[name])
      end
    end
    local path = support.folder() .. "/model.safetensors"
    project:export(path)
    assert.equal(audit.model, mn.model.load(path):hash())
    assert.same({ 12, 30, false }, { project:status().labelled, audit:result().answered, project:status().audit.stale })
  end)

  it("leaves the model of a pool that is too large for one shortlist", function()
    local project = taught(require "meniscus.learning.space".MOST_LANDMARKS + 100)
    local audit = project:audit { count = 20 }
    audit:answer { [audit:pending()[1].file] = "a", [audit:pending()[2].file] = "?" }
    assert.equal(audit.model, project:model():hash())
  end)

  it("is given again, extended, and replaced once it is stale", function()
    local project, classes = taught(90)
    local first = project:audit { count = 10 }
    answer_all(first, classes)
    assert.same({ 1, 0 }, { project:audit().id, #project:audit():pending() })
    assert.same({ 15, 25 }, { #project:audit { count = 25 }:pending(), first:result().asked })

    project:teach { [project:next(1)[1]] = "a" }
    local stale = project:status().audit
    assert.matches("STALE", tostring(stale))
    assert.equal(first.model, mn.model.load(stale.model_file):hash())
    local notice, second = fixtures.notices(project.audit, project, { count = 10 })
    assert.matches("audit 1 was of another model", notice)
    assert.same({ 2, false, 77 }, { second.id, project:status().audit.stale, second:result().population })
  end)

  it("holds while the labels and settings do, though fitting again would give another model", function()
    local rows, classes = fixtures.blobs(90, 3)
    local path = support.folder() .. "/rows.npy"
    rows:slice(1, 1, 60):save(path)
    local labels = { ["1"] = "a", ["2"] = "b", ["3"] = "c", ["4"] = "a", ["5"] = "b", ["6"] = "c" }
    mn.open(path):teach(labels)
    local audit = mn.open(path):audit { count = 6 }
    answer_all(audit, classes)

    rows:save(path)
    local project, unaudited = mn.open(path), mn.open(path, { project = support.folder() })
    unaudited:teach(labels)
    assert.not_equal(audit.model, unaudited:model():hash())
    local function holds(opened)
      local stale = opened:status().audit.stale
      assert.equal(stale, opened:model():hash() ~= audit.model)
      return not stale
    end
    project:teach { ["90"] = "bad image" }
    assert.same({ true, 90, 1 }, { holds(project), #project:predict().labels, project:audit().id })
    project:teach { ["1"] = "b" }
    assert.is_false(holds(project))
    project:teach { ["1"] = "a" }
    assert.is_true(holds(project))
    assert.is_false(holds(mn.open(path, { classifier = "mlp" })))
    assert.is_true(holds(mn.open(path, { classifier = "ridge" })))
  end)

  it("outlasts damage to its model's file, if fitting gives that model again", function()
    local project = taught(30)
    local audit = project:audit { count = 6 }
    support.write(audit:model_file(), "damaged")
    local notice, again = fixtures.notices(project.audit, project)
    assert.matches("the model of audit 1 is lost", notice)
    assert.same({ 1, false }, { again.id, project:status().audit.stale })
  end)

  it("of another table leaves out copies of labelled rows, and is not confused by the same names", function()
    local function table_of(rows)
      local lines = { "file,group,v,w,x,y,z" }
      for row, values in ipairs(rows:totable()) do
        lines[row + 1] = ("%d,run%d,%s"):format(row, (row - 1) // 10, table.concat(values, ","))
      end
      return fixtures.file("rows.csv", table.concat(lines, "\n"))
    end
    local rows, classes = fixtures.blobs(30, 4)
    local project = mn.open(table_of(rows))
    project:teach { ["1"] = "a", ["2"] = "b", ["3"] = "c", ["4"] = "a", ["5"] = "b", ["6"] = "c" }
    local other = mn.tensor.concat { rows:slice(1, 1, 3), fixtures.blobs(30, 4, 2):slice(1, 4, 30) }
    local audit = project:audit { images = table_of(other) }
    answer_all(audit, classes)
    local result = project:status().audit
    assert.same({ 27, false }, { result.population, result.stale })
    assert.matches("other than the 3 in the sample.*\n7 of the images share a group", tostring(result))
  end)

  it("follows a merge of classes, and is then stale", function()
    local project, classes = taught(60, 1)
    answer_all(project:audit(), classes)
    local before = project:status().audit.confusion
    project:merge_classes("b", "a")
    local after = project:status().audit
    assert.same({ true, 2 }, { after.stale, #after.classes })
    assert.equal(before[1][1] + before[1][2] + before[2][1] + before[2][2], after.confusion[1][1])
  end)

  it("refuses what it cannot take, and changes nothing", function()
    local project = taught(30)
    fixtures.refused("at least 3", project.audit, project, { count = 2 })
    fixtures.refused("at most 10000", project.audit, project, { count = 10001 })
    fixtures.refused("no folder or table", project.audit, project, { images = "nowhere" })
    assert.same({}, project:audits())
    local audit = project:audit { count = 6 }
    fixtures.refused('did not ask about "1"', audit.answer, audit, { ["1"] = "a", [audit:pending()[1].file] = "a" })
    assert.equal(6, #audit:pending())
    local full = taught(12)
    fixtures.refused("none is a fair test", full.audit, full)
  end)
end)
