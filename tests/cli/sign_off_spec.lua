local fixtures = require "fixtures"
local json = require "meniscus.host.json"
local mn = require "meniscus"
local support = require "support"

local function run(arguments, ...)
  return support.shell("%s " .. arguments, support.program, ...)
end

local function output(...)
  local result = run(...)
  assert(result.status == 0, result.err)
  return result.out
end

describe("sign-off", function()
  local pool, other, record = fixtures.frames(30, 1), fixtures.frames(12, 2), support.folder() .. "/record.html"
  local model = support.folder() .. "/model.safetensors"

  it("starts at the labelling page, and encodes nothing unasked", function()
    assert.matches("browser:\n  meniscus label ", output("status %s --encoder shape", pool))
    mn.open(pool, { author = "<b>Ana</b>" }):teach_from_folders()
    local status = output("status %s", pool)
    assert.matches("30 labelled\nEncoder: shape. Classifier: ridge.", status, 1, true)
    assert.matches("counts alone, since 30 images have not been encoded", status)
    assert.equal(0, #mn.open(pool).pool:encoded())
  end)

  it("takes an audit out as CSV and back, in parts", function()
    local list = output("audit %s %s -n 8", pool, other)
    local filled, rows = list:gsub("\n([^/\n]+)(/[^\n]+,)", "\n%1%2%1")
    assert.equal(8, rows)
    assert.matches("nothing in its label column", run("audit %s --answers %s", pool, fixtures.file("a.csv", list)).err)
    assert.matches("this is audit 1's list", run("teach %s %s", pool, fixtures.file("a.csv", filled)).err)
    local part = fixtures.file("part.csv", filled:match(("[^\n]*\n"):rep(4)))
    assert.matches("3 of 8 answered.*provisional", output("audit %s --answers %s", pool, part))
    assert.equal(5, #json.decode(output("audit %s --json", pool)).files)
    assert.matches("use --answers", run("audit %s %s", pool, part).err, 1, true)

    local result = output("audit %s --answers %s", pool, fixtures.file("all.csv", filled))
    assert.matches("8 of 8 answered\nIt is about the 12 images in .*recall.*%-%-report", result)
    local status = json.decode(output("status %s --json", pool))
    assert.same({ false, "string" }, { status.audit.stale, type(status.outlook.words) })
  end)

  it("takes an audit's answers by any name that labels may have, and the later of two rows", function()
    local audit = mn.open(pool):audits()[1]
    local image = audit:images()[2]
    local forms = { other .. "/" .. image.file, "D:\\rig\\" .. image.file, image.file:match("([^/]+)%.png$") }
    local rows = ("file,label\n%s,wrong\n%s,wrong\n%s,"):format(table.unpack(forms)) .. image.class
    local notice, taught = fixtures.notices(audit.answer, audit, fixtures.file("a.csv", rows))
    assert.same({ new = 0, changed = 0, unchanged = 1 }, taught)
    assert.matches("line 4: .* is listed again", notice)
  end)

  it("exports the audited model after the pool has grown, and shows a file's hash", function()
    support.must("cp -r %s %s", fixtures.frames(30, 3), pool .. "/later")
    local status = json.decode(output("status %s --json", pool))
    assert.same({ 30, false }, { status.unencoded, status.audit.stale })
    local exported = run("export %s %s", pool, model)
    assert.equal(status.audit.model, exported.out:match("hash is (%x+)"))
    assert.not_matches("stale", exported.err)
    assert.matches(status.audit.model, output("status %s", model), 1, true)
    assert.matches("use --labels l.json", run("export %s l.json", pool).err, 1, true)
  end)

  it("sees that a new view makes the audit stale, before anything is encoded", function()
    local project = mn.open(pool)
    project:view { flatten = true }
    assert.same({ 60, true }, { project:status().unencoded, project:status().audit.stale })
    project:view { flatten = false }
    assert.is_false(json.decode(output("describe %s --remove --json", pool)).audit.stale)
  end)

  it("writes a record in which users' text stays text, and which says when the audit is stale", function()
    local project = mn.open(pool)
    local audit = project:audits()[1]
    audit:answer { [audit:images()[1].file] = "<script>%s" }
    output("status %s --report %s", pool, record)
    local page = support.read(record)
    for _, words in ipairs { "Audited on 8 images", audit.model, "&lt;b&gt;Ana", "&lt;script&gt;%s", "<image" } do
      assert.truthy(page:find(words, 1, true), words)
    end
    assert.is_nil(page:find("<script") or page:find("<b>"))

    project:teach { [project.pool:names({ 1 })[1]] = "other" }
    support.must("rm -r %s", other)
    fixtures.notices(project.report, project, record)
    assert.matches("Stale: audit 1.*changed afterwards.*<td>other</td>", support.read(record))
    assert.matches("audit 1 is stale", run("export %s %s", pool, model).err)
    assert.matches("audit 1 drew from .*, which is gone", run("audit %s", pool).err)
  end)

  it("lists the images of the pool by their present names", function()
    local folder = fixtures.frames(8)
    local project = mn.open(folder, { encoder = "shape" })
    project:teach { [project.pool:names()[1]] = "any" }
    project:audit { count = 2 }
    support.must("cd %s && mkdir .all && mv * .all && mv .all moved", folder)
    local filled, rows = output("audit %s", folder):gsub("\nmoved/[^\n]+", "%0any")
    assert.equal(2, rows)
    assert.matches("2 of 2 answered", output("audit %s --answers %s", folder, fixtures.file("a.csv", filled)))
  end)

  it("replaces no file but a report", function()
    local notes = fixtures.file("notes.html", "<!DOCTYPE html>\n<p>mine")
    assert.matches("is not a report", run("status %s --report %s", pool, notes).err)
    assert.equal("<!DOCTYPE html>\n<p>mine", support.read(notes))
    assert.matches("print it to PDF", run("status %s --report %s", pool, notes .. ".pdf").err)
  end)

  it("keeps the record short however many labels there are", function()
    local path, classes = fixtures.table(400, 4)
    local project, labels = mn.open(path), {}
    for row, class in ipairs(classes) do
      labels[tostring(row)] = class
    end
    project:teach(labels)
    project:report(record)
    assert.matches("Not audited.*the latest 300 of 400", support.read(record))
  end)
end)
