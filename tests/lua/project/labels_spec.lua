local fixtures = require "fixtures"
local json = require "meniscus.host.json"
local lfs = require "lfs"
local mn = require "meniscus"
local support = require "support"

-- Small images that all differ.
local function pool_of(names)
  local folder = mn.folders.make(support.folder() .. "/frames")
  for index, name in ipairs(names) do
    mn.folders.make((folder .. "/" .. name):match("^.*/"))
    mn.image.from_tensor(mn.random(index):uniform(8, 8) * 255, "u8"):save(folder .. "/" .. name)
  end
  return folder
end

local function open(folder)
  return mn.open(folder, { project = support.folder(), encoder = "shape" })
end

local function labels_of(project)
  local by_file = {}
  for _, label in ipairs(project:labels()) do
    by_file[label.file] = label.label
  end
  return by_file
end

-- What a new project makes of a source of labels, and the notices.
local function taught(folder, source)
  local project = open(folder)
  local notices = fixtures.notices(project.teach, project, source)
  return labels_of(project), notices
end

describe("labels that go out", function()
  local folder = pool_of { "a.png", "A.png", "day/a.png", "night/a.png", "caf\xE9.png", "caf\\xE9.png", "=b %41+.png",
    "aux.png", "c.png", "d.png", "e.png", "f.png", "g.png", "unlabelled.png" }
  support.must("cd %s && convert a.png a.png '(' c.png -depth 16 ')' stack.tif", folder)
  support.must("cd %s && ffmpeg -v error -loop 1 -i d.png -frames:v 2 -c:v ffv1 film.mkv", folder)
  local given = {
    ["a.png"] = "a/b", ["A.png"] = "a/b", ["day/a.png"] = "a/b", ["night/a.png"] = "..", ["caf\\xE9.png"] = "CON",
    ["caf\\x5CxE9.png"] = "a%2Fb", ["=b %41+.png"] = '=1+1, "x"', ["aux.png"] = "can't tell", ["c.png"] = "bad image",
    ["d.png"] = ("é"):rep(199) .. "1", ["e.png"] = ("é"):rep(199) .. "2", ["f.png"] = "20%Fe", ["g.png"] = "a\\x41.",
    ["stack.tif#1"] = "one", ["stack.tif#2"] = "two", ["stack.tif#3"] = "one", ["film.mkv#2"] = "two",
  }
  local project = open(folder)
  project:teach(given)

  for _, name in ipairs { "labels.csv", "labels.json", "sorted" } do
    it("come back from " .. name .. ", which is never replaced", function()
      local path = support.folder() .. "/" .. name
      fixtures.notices(project.export_labels, project, path)
      assert.same(given, (taught(folder, path)))
      fixtures.refused("exists already", project.export_labels, project, path)
    end)
  end

  it("are sorted into folders that Windows takes, and match again under other names", function()
    local path = support.folder() .. "/sorted/"
    project:export_labels(path)
    local expected = "%2E%2E|%43ON|20%Fe|=1+1, %22x%22|a%252Fb|a%2Fb|a%5Cx41%2E|bad image|can't tell|one|two\n"
    assert.equal(expected, support.must("cd %s && LC_ALL=C ls | grep -v é | paste -sd '|'", path))
    assert.equal("3\n", support.must("ls %s | tr A a | sort -u | wc -l", path .. "a%2Fb"))
    assert.equal("", support.must("cd %s && identify -regard-warnings one/* two/* >/dev/null", path))
    local page = mn.image.read(folder .. "/stack.tif", 3)
    assert.equal(page:to_tensor(), mn.image.read(path .. "one/stack.tif#3.png"):to_tensor())
    support.must('cd %s && n=0 && for f in */*; do n=$((n + 1)); mv -- "$f" "${f%%/*}/$n.png"; done', path)
    support.must("convert -size 4x4 xc:red %s", path .. "one/stranger.png")
    local labels, notices = taught(folder, path)
    assert.same(given, labels)
    assert.matches('passed over 1 image .* "one/stranger.png"', notices)
  end)

  it("stay out of the pool, if they are images", function()
    fixtures.refused("would add to its images", project.export_labels, project, folder .. "/day/sorted")
    fixtures.refused("as .csv, as .json or in a folder", project.export_labels, project, folder .. ".xlsx")
    assert.is_nil(lfs.attributes(folder .. "/day/sorted"))
    fixtures.refused("no copy of an image", project.teach, project, (fixtures.frames(4)))
  end)

  it("are tasks as Label Studio imports them", function()
    local small, path = open(folder), support.folder() .. "/tasks.json"
    small:teach { ["=b %41+.png"] = "crack" }
    small:export_labels(path)
    local result = { from_name = "choice", to_name = "image", type = "choices", value = { choices = { "crack" } } }
    assert.same({ {
      data = {
        image = "/data/local-files/?d=frames/%3Db%20%2541%2B.png",
        meniscus_id = support.must("sha256sum <%s", folder .. "/=b %41+.png"):sub(1, 64),
      },
      annotations = { { result = { result } } },
    } }, json.decode(support.read(path)))
  end)

  it("never include an audit's answers", function()
    local path, classes = fixtures.table(60, 6)
    local audited, answers = mn.open(path), {}
    local training = { ["1"] = "a", ["2"] = "b", ["3"] = "c", ["4"] = "bad image", ["5"] = "can't tell" }
    audited:teach(training)
    local _, audit = fixtures.notices(audited.audit, audited, { count = 20 })
    for _, image in ipairs(audit:pending()) do
      answers[image.file] = next(answers) and classes[tonumber(image.file)] or "bad image"
    end
    audit:answer(answers, "tester")
    assert.same(training, labels_of(audited))
  end)

  it("go through the command line, with names that are not UTF-8", function()
    local script = 'cd %s && m=%s && mkdir odd && cp -- %s/caf* odd && "$m" next odd --encoder shape --json'
      .. ' && "$m" next odd | sed "s/$/,x/" | "$m" teach odd - && "$m" predict odd | "$m" teach odd - >&2'
      .. ' && "$m" export odd --labels - | LC_ALL=C sort'
    local output = support.must(script, support.folder(), support.program, folder)
    assert.matches('"caf\\\\xE9.png"', output, 1, true)
    assert.matches("\ncaf\\x5CxE9.png,x\ncaf\\xE9.png,x\nfile,label\n", output, 1, true)
  end)
end)

describe("labels from Label Studio", function()
  local folder = pool_of { "day 1/é (2).png", "day 1/b.png", "day 2/b.png", "25°C c.png", "d.png", "e%20.png" }

  local function annotation(choices, flag, control)
    local result = { { from_name = control or "defect", type = "choices", value = { choices = choices } } }
    return { result = result, was_cancelled = flag == "cancelled", ground_truth = flag == "truth" }
  end

  local function task(address, ...)
    return { data = { image = address }, annotations = { ... }, predictions = { annotation { "predicted" } } }
  end

  local function saved(tasks)
    return fixtures.file("export.json", json.encode(tasks))
  end

  it("find an image by any kind of address", function()
    for address, name in pairs {
      ["/data/upload/3/1a2b3c4d-%C3%A9_2.png"] = "day 1/é (2).png",
      ["/storage-data/uploaded/?filepath=upload/3/1a2b3c4d-25C_c.png"] = "25°C c.png",
      ["http://localhost:8080/data/local-files/?d=home/me/frames/day%202/b.png"] = "day 2/b.png",
      ["/data/local-files/?d=renamed%5Cday%201%5Cb.png"] = "day 1/b.png",
      ["https://example.com/images/day%201/b.png?signature=a/d.png"] = "day 1/b.png",
      ["s3://bucket/images/e%20.png"] = "e%20.png",
    } do
      assert.same({ [name] = "x" }, (taught(folder, saved { task(address, annotation { "x" }) })))
    end
  end)

  it("pass over what was cancelled or disputed, and follow the ground truth", function()
    local labels, notices = taught(folder, saved {
      task("d.png", annotation({ "x" }, "cancelled"), annotation { "y" }, annotation { "Y" }),
      task("day 1/b.png", annotation { "x" }, annotation({ "y" }, "truth")),
      task("day 2/b.png", annotation { "x" }, annotation { "y" }),
      task("e%20.png", annotation { "x", "y" }),
      task("absent.png", annotation({}, "cancelled")),
      task("absent.png"),
    })
    assert.same({ ["d.png"] = "y", ["day 1/b.png"] = "y" }, labels)
    assert.matches("2 tasks with no choice.*day 2/b.png %(x%), day 2/b.png %(y%).*e%%20.png %(x%)", notices)
  end)

  it("may be JSON-MIN", function()
    local path = fixtures.file("short.json", "\u{FEFF}" .. [[
      [{"img": "/data/local-files/?d=d.png", "id": 1, "kind": "x", "annotator": 1, "created_at": "2026-01-01"}, null,
       {"img": "/data/local-files/?d=day%201/b.png", "id": 2, "kind": "y", "annotator": "a@example.com"},
       {"img": "/data/local-files/?d=day%202/b.png", "id": 3, "kind": {"choices": ["x", "y"]}, "annotator": 1},
       {"img": "/data/local-files/?d=e.png", "id": 4, "annotator": 1}] ]])
    assert.same({ ["d.png"] = "x", ["day 1/b.png"] = "y" }, (taught(folder, path)))
  end)

  it("change nothing if they are faulty or ambiguous", function()
    local project, good = open(folder), task("d.png", annotation { "x" })
    for words, path in pairs {
      ['task 2: no image "z.png"'] = saved { good, task("/data/upload/1/0123abcd-z.png", annotation { "x" }) },
      ["more than one image"] = saved { good, task("/data/upload/1/0123abcd-b.png", annotation { "x" }) },
      ["several names (defect, sharp)"] = saved { good, task("d.png", annotation({ "yes" }, nil, "sharp")) },
      ['no field "image"'] = saved { good, task(nil, annotation { "x" }) },
      ["no annotations with choices"] = saved { { image = "d.png", camera = "left" } },
      ["bad JSON at line 2"] = fixtures.file("cut.json", "[\n{"),
      ["not UTF-8"] = fixtures.file("latin.json", '["\xE9"]'),
    } do
      fixtures.refused(words, project.teach, project, path)
    end
    assert.same({}, project:labels())
  end)
end)
