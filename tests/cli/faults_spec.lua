-- Disks, caches and projects that fail. Downloads are in hub_spec.lua, and the page's faults in label_spec.lua.
local database = require "meniscus.host.database"
local fixtures = require "fixtures"
local lfs = require "lfs"
local mn = require "meniscus"
local repair = require "meniscus.project.repair"
local support = require "support"

local PROJECT = "/.meniscus/project.sqlite"

-- Root may write anywhere, until it gives up that right.
local AS_USER = support.must("id -u") == "0\n" and "setpriv --bounding-set -dac_override " or ""

describe("a disk that takes no more", function()
  local here = support.folder()
  setup(function()
    mn.droplets.write(here .. "/frames", { count = 8 })
    local project = mn.open(here .. "/frames", { encoder = "shape" })
    project:teach { [project.pool:names()[1]] = "a", [project.pool:names()[2]] = "b" }
    support.write(here .. "/more.csv", project.pool:names()[3] .. ",c\n")
  end)

  local function contents(folder)
    return support.must("cd %s && find . -type f -exec cksum {} + | sort", folder)
  end

  -- Each command that writes, with what it must say of the cause. None may change a file, or leave one.
  local function try_commands(prefix, of_project, of_file)
    local before = contents(here)
    for _, case in ipairs {
      { "teach frames more.csv", of_project },
      { "teach frames --rename a z", of_project },
      { "audit frames -n 2", of_project },
      { "export frames model.safetensors", of_file },
      { "export frames --labels sorted/", of_file },
      { "embed frames --out features.npy", of_file },
    } do
      local result = support.shell("cd %s && " .. prefix .. "%s " .. case[1] .. " 2>&1", here, support.program)
      assert.equal(1, result.status, case[1])
      assert.matches(case[2], result.out)
    end
    assert.equal(before, contents(here))
  end

  it("stops each command with the cause, at a limit on file size", function()
    try_commands("ulimit -f 0 && ", "project.sqlite: .*the disk has room", "cannot write .*File too large")
  end)

  it("does the same if nothing may be written", function()
    support.must("chmod -R a-w %s", here)
    finally(function()
      support.must("chmod -R u+w %s", here)
    end)
    try_commands("XDG_DATA_HOME=. " .. AS_USER, "choose a folder for the labels with %-%-project", "Permission denied")
  end)

  it("still predicts when it is full, and takes labels once there is room", function()
    if support.shell("unshare -rm mount -t tmpfs none %s", here).status ~= 0 then
      return pending("mounting a small disk needs user namespaces")
    end
    local script = [[
      mount -t tmpfs -o size=2m none "$1" && cp -r "$2"/* "$1" && cd "$1" || exit
      export MENISCUS_CACHE=cache
      cat /dev/zero >filler
      "$0" teach frames more.csv
      "$0" predict frames | wc -l
      rm filler && "$0" teach frames more.csv]]
    local result = support.shell("unshare -rm sh -c %s %s %s %s", script, support.program, support.folder(), here)
    assert.matches("disk is full. Free some space.*could not be cached", result.err)
    assert.matches("^9\n.*Now 3 labels", result.out)
  end)
end)

describe("a project's and a cache's files", function()
  it("have just the permissions that the umask leaves", function()
    for mask, modes in pairs { ["077"] = "600\n700\n", ["002"] = "664\n775\n" } do
      local frames, cache = fixtures.frames(2), support.folder() .. "/cache"
      support.must("umask %s; MENISCUS_CACHE=%s %s next %s --encoder shape", mask, cache, support.program, frames)
      assert.equal(modes, support.must("find %s/.meniscus %s -printf '%%m\\n' | sort -u", frames, cache))
    end
  end)
end)

describe("a project's database", function()
  it("is in the folder that was named, though SQLite would take that for a URI", function()
    local folder, labels = support.folder(), fixtures.file("labels.csv", "1,a\n")
    support.must("cd %s && %s teach %s %s --project 'file:a?mode=memory&'", folder, support.program,
      fixtures.table(4, 1), labels)
    local connection <close> = database.open(folder .. "/file:a?mode=memory&/project.sqlite")
    assert.same({ { file = "1" } }, connection:query("SELECT file FROM answer"))
  end)

  it("takes no label once it has been replaced, and says so", function()
    local path = fixtures.table(4, 1)
    local project = mn.open(path)
    support.must("%s repair %s", support.program, path)
    fixtures.refused("repaired since it was opened", project.teach, project, { ["1"] = "a" })
  end)
end)

describe("a read-only project", function()
  it("keeps what another process added to its copy in the meantime", function()
    local path = fixtures.table(4, 1)
    mn.open(path):teach { ["1"] = "a" }
    support.must("chmod -R a-w %s.meniscus", path)
    local script = fixtures.file("both.lua", [[
      local first, second = mn.open(...), mn.open(...)
      first:teach { ["2"] = "a" }
      second:teach { ["3"] = "a" }
      print(#mn.open(...):labels())]])
    assert.equal("3\n", support.must(AS_USER .. "%s run %s %s", support.program, script, path))
  end)
end)

local DAMAGES = {
  ["cut short"] = function(bytes)
    return bytes:sub(1, #bytes // 2)
  end,
  ["zeroed"] = function(bytes)
    return ("\0"):rep(#bytes)
  end,
  ["changed in one bit"] = function(bytes)
    local place = #bytes // 8 * 6 + 1
    return bytes:sub(1, place - 1) .. string.char(bytes:byte(place) ~ 1) .. bytes:sub(place + 1)
  end,
}

describe("a cache", function()
  local cache, script, right, files = support.folder(), nil, nil, {}

  local function run()
    return support.must("MENISCUS_CACHE=%s %s run %s", cache, support.program, script)
  end

  setup(function()
    local frames, classes = fixtures.frames(4)
    mn.open(frames, { encoder = "shape" }):teach(classes)
    local lines = { "x,y" }
    for row = 1, 2200 do
      lines[row + 1] = row .. (" "):rep(2000) .. ",1" -- enough bytes for the cache to keep a copy
    end
    local large = fixtures.file("large.csv", table.concat(lines, "\n"))
    script = fixtures.file("use.lua", ([[
      print(mn.open(%q):model():hash())
      print(table.concat(mn.pool.open(%q):features():reshape(-1):totable(), " "))
      print(mn.encoder.text(%q):embed { "a crack" }:sum(), mn.encoder.open(%q):weights())
    ]]):format(frames, large, require "tests.tiny_towers".bert(), require "tiny_model".write()))
    support.settle()
    right = run()
    assert.equal("features\nhashes\npools\nsentences\nspaces\ntables\n", support.must("ls %s", cache))
    for path in support.must("find %s -type f -size +0", cache):gmatch("[^\n]+") do
      files[path] = support.read(path)
    end
  end)

  for name, damage in pairs(DAMAGES) do
    it("gives the same results when its files are " .. name, function()
      -- The second time, a table's record is sound, and leads to a damaged copy of its rows.
      for _, start in ipairs { "", "\x93NUMPY" } do
        support.must("find %s -type f -delete", cache) -- or what the last run mended would hide the damage
        for path, bytes in pairs(files) do
          support.write(path, bytes:sub(1, #start) == start and damage(bytes) or bytes)
        end
        assert.equal(right, run())
      end
    end)
  end
end)

describe("a damaged project", function()
  local PAGE, ROWS = 4096, 200
  local pool, path, sound, labels

  local function labels_now()
    local list = {}
    for _, label in ipairs(mn.open(pool):labels()) do
      list[label.file] = label.label
    end
    return list
  end

  local function zero_page(page)
    support.write(path, sound:sub(1, (page - 1) * PAGE) .. ("\0"):rep(PAGE) .. sound:sub(page * PAGE + 1))
  end

  local function root_of(name)
    local connection <close> = database.open(path)
    return connection:query("SELECT rootpage FROM sqlite_schema WHERE name = ?", name)[1].rootpage
  end

  setup(function()
    local classes
    pool, classes = fixtures.table(ROWS, 6)
    path, labels = pool .. PROJECT:sub(2), {}
    for row = 1, ROWS - 20 do
      labels[tostring(row)] = classes[row]
    end
    local project = mn.open(pool, { classifier = "ridge", author = "kim" }) -- whose length decides what a page holds
    project:teach(labels)
    project:teach { ["1"] = "b", ["2"] = "bad image", ["3"] = "no label" }
    local audit = project:audit { count = 4 }
    audit:answer { [audit:pending()[1].file] = "a" }
    labels = labels_now()
    sound = support.read(path)
  end)
  before_each(function()
    support.write(path, sound)
  end)

  it("is refused by the commands, which name the one that repairs it", function()
    zero_page(root_of("answer_by_item"))
    local damaged = support.read(path)
    for _, command in ipairs { "next %s", "export %s --labels -" } do
      assert.matches("damaged; `meniscus repair POOL`", support.shell("%s " .. command, support.program, pool).err)
    end
    local said = support.must("%s repair %s", support.program, pool)
    local original = said:match("^Kept 184 answers, up to %d+%-%d+%-%d+T[^\n]*\n.* now (.*)\n")
    assert.is_true(damaged == support.read(original))
    assert.same(labels, labels_now())
    assert.equal(1, #mn.open(pool):audits())
  end)

  it("is noticed if one bit of an image's hash has changed", function()
    local start = sound:find("training", root_of("drawn") * PAGE + 1) - 20
    support.write(path, sound:sub(1, start - 1) .. string.char(sound:byte(start) ~ 1) .. sound:sub(start + 1))
    fixtures.refused("meniscus repair", mn.open, pool)
  end)

  it("keeps every label though the page that leads to them is lost", function()
    zero_page(root_of("answer"))
    assert.same({}, repair(pool).lost)
    assert.same(labels, labels_now())
  end)

  it("keeps every label though it is no longer a database, with the audit's among them", function()
    zero_page(1)
    fixtures.refused("meniscus repair", mn.open, pool)
    assert.equal(3, #repair(pool).lost)
    assert.equal(ROWS - 20, #mn.open(pool):labels())
  end)

  it("numbers the classes whose names are lost", function()
    zero_page(root_of("class"))
    assert.matches("names", repair(pool).lost[1])
    local now = labels_now()
    assert.matches("^class %d$", now["4"])
    assert.is_true(now["4"] == now["7"] and now["4"] ~= now["5"])
  end)

  it("says how many answers a lost page held", function()
    zero_page(sound:find("training", root_of("drawn") * PAGE + 1) // PAGE + 1)
    local result = repair(pool)
    assert.same({ 184 - result.answers .. " or more answers" }, result.lost)
    assert.is_true(result.answers > 140)
  end)

  it("keeps the first answers of a file that is cut short, and says so of an empty one", function()
    support.write(path, sound:sub(1, -3 * PAGE - 100))
    fixtures.refused("meniscus repair", mn.open, pool)
    assert.is_true(repair(pool).answers > 30)
    for file, label in pairs(labels_now()) do
      assert.is_true(label == labels[file] or tonumber(file) <= 3)
    end
    support.write(path, "")
    assert.matches("is empty, so the project starts with no labels", (fixtures.notices(mn.open, pool)))
  end)

  it("is not repaired if it only comes from a newer version", function()
    database.open(path):execute("PRAGMA user_version = 99")
    local changed = lfs.attributes(path, "ino")
    fixtures.refused("needs a newer Meniscus", repair, pool)
    assert.equal(changed, lfs.attributes(path, "ino"))
  end)
end)
