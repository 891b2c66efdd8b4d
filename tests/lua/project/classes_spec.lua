local Store = require "meniscus.project.store"
local fixtures = require "fixtures"
local mn = require "meniscus"
local support = require "support"

describe("a project's classes", function()
  local path, project, store
  before_each(function()
    path = fixtures.table(9, 5)
    project, store = mn.open(path, { author = "ann" }), Store.open(path .. ".meniscus")
    project:teach { ["1"] = "a", ["2"] = "b", ["3"] = "c", ["4"] = "a" }
  end)

  it("are renamed and merged without a new answer, and the old names stay on record", function()
    project:merge_classes("b", "a")
    project:merge_classes("A", "c")
    project:rename_class("c", "d")
    assert.same({ d = 4 }, fixtures.counts(project))
    assert.equal(4, store:revision())
    assert.same(
      { { old_name = "b", new_name = "a" }, { old_name = "a", new_name = "c" }, { old_name = "c", new_name = "d" } },
      store.database:query("SELECT old_name, new_name FROM class_change WHERE author = 'ann' ORDER BY id")
    )
  end)

  it("still answer to a former name, until another class takes it", function()
    project:merge_classes("b", "a")
    local taught = project:teach { ["2"] = "b", ["5"] = "b" }
    assert.same({ new = 1, changed = 0, unchanged = 1, conflicts = {}, classes = {} }, taught)
    project:rename_class("c", "b")
    project:teach { ["6"] = "b" }
    assert.same({ a = 4, b = 2 }, fixtures.counts(project))
  end)

  it("refuse a name that is taken, reserved or unknown, but change case", function()
    fixtures.refused("merge the two", project.rename_class, project, "a", "B")
    fixtures.refused("cannot be a class", project.rename_class, project, "a", "?")
    fixtures.refused('no class "e"', project.merge_classes, project, "a", "e")
    fixtures.refused("into itself", project.merge_classes, project, "a", "A")
    project:rename_class("a", "A")
    assert.same({ A = 2, b = 1, c = 1 }, fixtures.counts(project))
  end)

  it("take their descriptions and the no-event setting along, with or without labels", function()
    local ontology = fixtures.file("classes.csv", "class,size\na,1\nb,2\nc,3\nunseen,4\n")
    fixtures.notices(project.describe, project, ontology)
    mn.open(path, { no_event = "b" })
    project:rename_class("unseen", "rare")
    project:rename_class("b", "quiet")
    project:merge_classes("quiet", "a")
    assert.same(
      { { name = "a", labels = 3 }, { name = "c", labels = 1 }, { name = "rare", labels = 0 } },
      project:status().described
    )
    assert.equal("a", store:setting("no event"))
  end)

  it("change in a table's own label column too, from the command line", function()
    local rows = fixtures.file("rows.csv", "label,x\na,1\nb,2\nc,3\n")
    support.must("%s teach %s --rename a first", support.program, rows)
    assert.equal("Now 3 labels in 2 classes.\n", support.must("%s teach %s --merge c b", support.program, rows))
    assert.same({ first = 1, b = 2 }, fixtures.counts(mn.open(rows)))
  end)

  it("are named when an import adds them, so that a misspelling shows", function()
    local rows = fixtures.file("rows.csv", "label,x\npore,1\n,2\n,3\n,4\n")
    local said = support.must("printf '2,Pore\\n3,poer\\n' | %s teach %s -", support.program, rows)
    assert.matches("\nNew classes: poer\n$", said)
  end)
end)
