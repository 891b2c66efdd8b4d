local database = require "meniscus.host.database"
local fixtures = require "fixtures"
local lfs = require "lfs"
local mn = require "meniscus"
local support = require "support"

describe("a project", function()
  local folder, classes, project, names
  before_each(function()
    folder, classes = fixtures.frames(24)
    project = mn.open(folder, { encoder = "shape", author = "kim" })
    names = project.pool:names()
  end)

  it("repeats its questions until a label arrives, and never asks twice", function()
    local asked = {}
    for _ = 1, 5 do
      local questions = project:next(5)
      assert.same(questions, mn.open(folder):next(5))
      for _, name in ipairs(questions) do
        assert.is_nil(asked[name])
        asked[name] = true
        project:teach { [name] = classes[name] }
      end
    end
    assert.equal(24, project:status().labelled)
    assert.same({}, project:next(5))
  end)

  it("takes spellings of one class as one, and prints the first", function()
    project:teach { [names[1]] = "Crack" }
    project:teach { [names[2]] = " crack\u{A0}", [names[3]] = "CRACK" }
    assert.same({ Crack = 3 }, fixtures.counts(project))
  end)

  it("changes nothing if one row is faulty", function()
    local misspelt = names[2]:gsub("frame", "frme")
    local labels = fixtures.file("l.csv", ("file,label\n%s,a\n%s,b\n"):format(names[1], misspelt))
    fixtures.refused(('line 3: no image "%s"'):format(misspelt), project.teach, project, labels)
    fixtures.refused(('did you mean "%s"'):format(names[2]), project.teach, project, labels)
    assert.equal(0, project:status().labelled)
  end)

  it("takes the later of two rows for one file, and refuses a row that did not split", function()
    local labels = fixtures.file("l.csv", ("file,label\n%s,1\n%s,2\n%s,1.0\n"):format(names[1], names[2], names[2]))
    assert.matches("listed again", (fixtures.notices(project.teach, project, labels)))
    assert.same({ ["1"] = 2 }, fixtures.counts(project))
    fixtures.refused("no image", project.teach, project, fixtures.file("l.csv", "file,label\n" .. names[3] .. ";a\n"))
  end)

  it("writes its results over no other kind of file", function()
    project:teach_from_folders()
    local labels = fixtures.file("labels.csv", "file,label\n")
    fixtures.refused("is not a model", project.export, project, folder .. "/.meniscus/project.sqlite")
    fixtures.refused("not a table that embed wrote", project.pool.save_features, project.pool, labels)
    for _ = 1, 2 do
      project:export(labels .. ".model")
      project.pool:save_features(labels .. ".csv")
    end
    assert.equal(24, mn.open(folder):status().labelled)
  end)

  it("mentions a project above a new one", function()
    assert.matches("has a project too", (fixtures.notices(mn.open, folder .. "/exit")))
  end)

  it("answers a simulation when its folders are not classes", function()
    local labels = {}
    for index, name in ipairs(names) do
      labels[name] = index == 1 and "?" or index % 2 == 0 and "even" or "odd"
    end
    project:teach(labels)
    local _, comparison = fixtures.notices(mn.simulate, project, { budget = 5, replications = 1 })
    assert.same({ "even", "odd" }, comparison.classes)
  end)

  it("keeps every answer in a log, with who gave it", function()
    for _, label in ipairs { "a", "a", "b", "no label" } do
      project:teach { [names[1]] = label }
    end
    assert.equal(0, project:status().labelled)
    local store <close> = database.open(folder .. "/.meniscus/project.sqlite")
    assert.same({ { kind = "training", author = "kim" }, { kind = "training", author = "kim" }, {
      kind = "withdrawn",
      author = "kim",
    } }, store:query("SELECT kind, author FROM answer"))
    fixtures.refused("only ever added", store.query, store, "DELETE FROM answer")
  end)

  it("tells 'can't tell' from 'bad image', and asks about neither again", function()
    local questions = project:next(3)
    project:teach { [questions[1]] = "?", [questions[2]] = "Bad image", [questions[3]] = "bad" }
    local status = project:status()
    assert.same({ 1, 1, { bad = 1 } }, { status.cant_tell, status.bad_images, fixtures.counts(project) })
    assert.equal(21, #project:next(100))
  end)

  it("lets labels follow the content when files move, go and return", function()
    project:teach { [names[1]] = "a", [names[2]] = "b" }
    local away = support.folder() .. "/away.png"
    support.must("cd %s && mv %s moved.png && mv %s %s", folder, names[1], names[2], away)
    assert.same({ { a = 1 }, 1 }, { fixtures.counts(mn.open(folder)), mn.open(folder):status().absent })
    support.must("mv %s %s", away, folder .. "/back.png")
    assert.equal("b", (mn.open(folder):predict():of("back.png")))
  end)

  it("leaves copies with different labels unlabelled, and imports the rest", function()
    support.must("cd %s && mkdir other && cp %s other/copy.png", folder, names[1])
    project = mn.open(folder)
    local said, taught = fixtures.notices(project.teach_from_folders, project)
    assert.matches("other/copy.png (other)", said, 1, true)
    assert.same({ 23, 1 }, { taught.new, #taught.conflicts })
  end)

  it("needs a label to predict, and says when there is only one class", function()
    fixtures.refused("no labels yet", project.predict, project)
    project:teach { [names[1]] = "good" }
    local said, predictions = fixtures.notices(project.predict, project)
    assert.matches("only class", said)
    assert.equal("good", (predictions:of(names[9])))
    assert.is_true(predictions.confidence:max() < 0.9)
  end)

  it("fixes the 16-bit scale, and names later data beyond it", function()
    mn.image.from_tensor(mn.tensor.full({ 4, 4 }, 3000), "u16"):save(folder .. "/first.png")
    mn.open(folder)
    mn.image.from_tensor(mn.tensor.full({ 4, 4 }, 60000), "u16"):save(folder .. "/later.png")
    project = mn.open(folder)
    assert.matches("later.png.*60000.*4095", (fixtures.notices(project.next, project)))
    mn.open(folder, { white = 65535 })
    assert.equal(26, #mn.open(folder):next(100))
  end)

  it("keeps a view that another process sets while it is being opened", function()
    local settings = require "meniscus.project.settings"
    local pool, store = settings.peek(folder, {})
    local changed = project:view { region = { 0, 0, 80, 40 } }.view:text()
    settings.keep(assert(store), pool, {})
    assert.equal(changed, mn.open(folder).pool.view:text())
  end)

  it("refuses a newer format, and leaves it alone", function()
    database.open(folder .. "/.meniscus/project.sqlite"):execute("PRAGMA user_version = 99")
    fixtures.refused("needs a newer Meniscus", mn.open, folder)
  end)

  it("can be kept elsewhere", function()
    local other, elsewhere = fixtures.frames(4), support.folder() .. "/labels"
    mn.open(other, { project = elsewhere }):teach_from_folders()
    assert.is_nil(lfs.attributes(other .. "/.meniscus"))
    assert.equal(4, mn.open(other, { project = elsewhere }):status().labelled)
  end)

  it("keeps what a strategy learns, once for each change of the labels", function()
    local seen
    local strategy = {
      name = "counting",
      learn = function(_, state)
        state.lessons = (state.lessons or 0) + 1
      end,
      choose = function(round, count, state)
        seen, state.lessons = state.lessons, 100
        return round:best(round.density, count)
      end,
    }
    for lessons = 1, 2 do
      project:teach { [names[lessons]] = "a" }
      for _ = 1, 2 do
        mn.open(folder):next(1, strategy)
        assert.equal(lessons, seen)
      end
    end
  end)
end)

describe("a project on a table", function()
  it("names rows by number, and learns the classes", function()
    local path, classes = fixtures.table(90, 8)
    local project = mn.open(path)
    for _, name in ipairs(project:next(9)) do
      project:teach { [name] = classes[tonumber(name)] }
    end
    local predictions = mn.open(path):predict()
    for row, class in ipairs(classes) do
      assert.equal(class, (predictions:of(tostring(row))))
    end
    assert.equal("directory", lfs.attributes(path .. ".meniscus", "mode"))
  end)

  it("starts from the label column, which later answers overrule", function()
    local project = mn.open(fixtures.file("t.csv", "file,label,x\np,low,1\nq,,2\nr,high,9\ns,high,8\n"))
    assert.same({ "q" }, project:next(5))
    project:teach { s = "low" }
    assert.same({ low = 2, high = 1 }, fixtures.counts(project))
    project:teach { p = "no label" }
    assert.same({ low = 1, high = 1 }, fixtures.counts(project))
  end)

  it("keeps the labels of named rows when a feature is added", function()
    local path = fixtures.file("t.csv", "file,x\np,1\nq,2\n")
    mn.open(path):teach { p = "low", q = "low" }
    support.write(path, "file,x,y\np,1,5\nq,2,6\n")
    mn.open(path):teach { q = "high" }
    assert.same({ low = 1, high = 1 }, fixtures.counts(mn.open(path)))
  end)

  it("works on a sample of a large pool, with more labels than a shortlist holds", function()
    local path, classes = fixtures.table(5000, 6)
    local project, labels = mn.open(path), {}
    for row = 1, 2400 do
      labels[tostring(row)] = classes[row]
    end
    project:teach(labels)
    for _, name in ipairs(project:next(3)) do
      assert.is_true(tonumber(name) > 2400)
    end
    local predictions, right = project:predict(), 0
    for row = 2401, 5000 do
      right = right + (predictions:of(tostring(row)) == classes[row] and 1 or 0)
    end
    assert.is_true(right / 2600 > 0.99)
  end)
end)
