local Fading = require "meniscus.watch.fading"
local fixtures = require "fixtures"
local lfs = require "lfs"
local mn = require "meniscus"
local process = require "meniscus.host.process"
local support = require "support"

local frames = fixtures.frames(12)
local project = mn.open(frames, { encoder = "shape" })
project:teach_from_folders()
local model, names = project:model(), project.pool:names()

local function frame(number)
  return support.read(frames .. "/" .. names[number])
end

-- Frames in another format; several make a stack.
local function converted(extension, ...)
  local path, sources = support.folder() .. "/made." .. extension, {}
  for index, number in ipairs { ... } do
    sources[index] = support.quote(frames .. "/" .. names[number])
  end
  support.must("convert " .. table.concat(sources, " ") .. " %s", path)
  return support.read(path)
end

local function lines_of(predictions)
  local lines = {}
  predictions:write({ write = function(_, bytes) lines[#lines + 1] = bytes end }, { header = false })
  return table.concat(lines)
end

describe("a watch", function()
  local clock, sleep, processor_time = process.clock, process.sleep, os.clock
  local now, folder, watch, written, printed = 0, "", nil, 0, ""

  -- Time passes only while the watch sleeps, and its work costs nothing, or it would sleep longer.
  before_each(function()
    folder, printed = support.folder(), ""
    rawset(process, "clock", function() return now end)
    rawset(process, "sleep", function(milliseconds) now = now + math.max(milliseconds, 1) / 1000 end)
    rawset(os, "clock", function() return 0 end)
  end)
  after_each(function()
    rawset(process, "clock", clock)
    rawset(process, "sleep", sleep)
    rawset(os, "clock", processor_time)
  end)

  -- The server's clock is years out, and runs backwards.
  local function stamp(path)
    written = written + 1
    assert(lfs.touch(path, 0, 4e9 // 1 - written))
  end

  local function put(name, bytes)
    mn.folders.make((folder .. "/" .. name):match("^.*/"))
    stamp(support.write(folder .. "/" .. name, bytes))
  end

  local function start(options)
    watch = model:watch(folder, options)
  end

  -- Returns the names that are printed within so many seconds, and the notices.
  local function during(seconds)
    -- Minutes pass here within one tick of the real clock, so a folder that has changed gets the server's time too.
    for changed in support.shell("find %s -type d ! -newermt @3000000000", folder).out:gmatch("[^\n]+") do
      stamp(changed)
    end
    local found, ending = {}, now + seconds
    local notices = fixtures.notices(function()
      while now < ending do
        local predictions = assert(watch):poll()
        local lines = predictions and lines_of(predictions) or ""
        printed = printed .. lines
        for name in lines:gmatch("([^,]*)[^\n]*\n") do
          found[#found + 1] = name
        end
      end
    end)
    return table.concat(found, " "), notices
  end

  it("answers for old and new images once, as predict does, and caches nothing", function()
    put("a.png", frame(1))
    put("notes.txt", "not an image")
    put(".hidden/x.png", frame(5))
    assert(lfs.link(folder, folder .. "/loop", true))
    local function cached()
      return support.must("find %s -type f | sort", mn.folders.cache())
    end
    local before = cached()
    start()
    assert.equal("a.png", (during(3)))
    put("day/2/b.bmp", converted("bmp", 2))
    put("day/2/copy\xE9.png", frame(1))
    assert.same({ "day/2/b.bmp day/2/copy\\xE9.png", "" }, { during(100) })
    assert.equal(before, cached())
    assert.equal(lines_of(model:predict(folder)), printed)
  end)

  it("waits for a file that grows or stalls, and names one that stays broken once", function()
    start()
    put("slow.png", "")
    assert.same({ "", "" }, { during(5) })
    put("slow.png", frame(1):sub(1, 900))
    put("broken.png", frame(2):sub(1, 900))
    put("deleted.png", frame(3):sub(1, 900))
    assert.same({ "", "" }, { during(15) })
    put("slow.png", frame(1))
    os.remove(folder .. "/deleted.png")
    local found, notices = during(200)
    assert.equal("slow.png", found)
    assert.matches("^meniscus: left out: [^\n]*broken.png[^\n]*\n$", notices)
    put("broken.png", frame(2))
    assert.same({ "broken.png", "" }, { during(3) })
  end)

  it("does not take a preallocated file for an image that is half black", function()
    local whole = converted("pgm", 1)
    start()
    put("a.pgm", whole:sub(1, #whole // 2) .. ("\0"):rep(#whole - #whole // 2))
    put("dark.pgm", whole:sub(1, -301) .. ("\0"):rep(300))
    assert.equal("", (during(10)))
    put("a.pgm", whole)
    assert.equal("a.pgm", (during(3)))
    assert.equal("dark.pgm", (during(30)))
    assert.equal(lines_of(model:predict(folder)), printed)
  end)

  it("prints a renamed image once, and an overwritten one again", function()
    start()
    put("a.png.part", frame(1))
    assert.equal("", (during(5)))
    os.rename(folder .. "/a.png.part", folder .. "/a.png")
    assert.equal("a.png", (during(3)))
    os.rename(folder .. "/a.png", mn.folders.make(folder .. "/done") .. "/a.png")
    assert.equal("", (during(30)))
    put("done/a.png", frame(1))
    assert.equal("", (during(3)))
    put("done/a.png", frame(2))
    assert.equal("done/a.png", (during(3)))
  end)

  it("prints only the new pages of a stack, but all of another in its place", function()
    start()
    put("s.tif", converted("tif", 1))
    assert.equal("s.tif", (during(30)))
    put("s.tif", converted("tif", 1, 2, 3))
    assert.equal("s.tif#2 s.tif#3", (during(30)))
    local longer = converted("tif", 1, 2, 3, 4, 5)
    put("s.tif", longer:sub(1, #longer * 9 // 10))
    local early = during(5)
    put("s.tif", longer)
    assert.equal("s.tif#4 s.tif#5", ((early .. " " .. during(30)):gsub("^ ", "")))
    put("s.tif", converted("tif", 1, 6, 7, 8, 9))
    assert.equal("s.tif#1 s.tif#2 s.tif#3 s.tif#4 s.tif#5", (during(30)))
  end)

  it("survives a drive that goes away, with an error or as an empty folder", function()
    put("old/a.png", frame(1))
    start()
    during(3)
    put("b.png", frame(2))
    during(0.1)
    os.rename(folder, folder .. "-away")
    assert.matches("^[^\n]*waiting for it to return\n$", select(2, during(100)))
    os.rename(folder .. "-away", folder)
    assert.same({ "b.png", ("meniscus: %s/ is back\n"):format(folder) }, { during(30) })

    os.rename(folder, folder .. "-away")
    lfs.mkdir(folder)
    during(100)
    os.rename(folder .. "-away", folder)
    put("old/c.png", frame(3))
    assert.equal("old/c.png", (during(30)))
  end)

  it("looks at few of many old files in a poll, and still finds one that changes", function()
    for number = 1, 3000 do
      support.write(("%s/%d.png"):format(folder, number), "old")
    end
    start { new_only = true }
    during(5)
    local looks = spy.on(require "meniscus.host.files", "stamp")
    assert(watch):poll()
    looks:revert()
    assert.is_true(#looks.calls < 700)
    put("1500.png", frame(1))
    assert.same({ "1500.png", "" }, { during(30) })
  end)

  it("puts new images before the backlog", function()
    for number = 1, 4 * 16 * process.threads() do
      put(number .. ".png", frame(1))
    end
    start()
    put("new.png", frame(2))
    assert.is_nil(assert(watch):poll().pool:find("new.png"))
    now = now + 5
    assert.truthy(assert(watch):poll().pool:find("new.png"))
    assert.truthy(assert(watch):poll())
  end)

  it("resumes from its earlier output", function()
    put("=a.png", frame(1))
    put("b.png", frame(2))
    put("c.png", frame(3))
    put("s.tif", converted("tif", 4, 5, 6))
    local lines = "file,label,confidence\n'=a.png,x,0.5\ns.tif#1,x,0.5\ns.tif#2,x,0.5\nb.png,x,0."
    start { resume = fixtures.file("line.csv", lines) }
    assert.equal("b.png c.png s.tif#3", (during(30)))
    fixtures.refused("not a table of predictions", start, { resume = fixtures.file("labels.csv", "file,label\n") })
  end)

  it("refuses at the start what would fail later", function()
    fixtures.refused("is not a folder", model.watch, model, folder .. "/absent")
    fixtures.refused("there is no class", start, { only = { "absent" } })
    fixtures.refused("interval must be", start, { interval = 0 / 0 })
  end)

  it("forgets in the end", function()
    local memory = Fading.new()
    memory:set("a", 1)
    for tick = 1, 40000 do
      assert(memory:get("a") or tick > 20000)
      memory:age()
    end
    assert.is_nil(memory:get("a"))
  end)
end)

describe("predict --watch", function()
  local here = support.folder()
  model:save(here .. "/model")
  local WATCH = "cd %s; watch() { exec %s predict model camera --watch --interval 0.02 \"$@\"; }; "
    .. 'lines() { for _ in $(seq 600); do [ "$(wc -l <out)" -ge $1 ] && break; sleep 0.05; done; }; '
  local function shell(script)
    return support.shell(WATCH .. script, here, support.program)
  end
  support.write(mn.folders.make(here .. "/camera") .. "/a.png", frame(1))

  it("flushes each line, ends on a signal, and goes on after a restart", function()
    assert.equal(0, shell(": >out; watch --resume out >>out & lines 2; kill -TERM $!; wait $!").status)
    support.write(here .. "/camera/b.png", frame(2))
    assert.equal(0, shell("watch --resume out >>out & lines 3; kill -INT $!; wait $!").status)
    assert.equal(support.must("cd %s; %s predict model camera", here, support.program), support.read(here .. "/out"))
  end)

  it("ends when its pipe is closed, though no image comes, and fails on a full disk", function()
    assert.matches("^file,label", shell("watch | head -n 1").out)
    assert.matches("cannot write the output", shell("watch >/dev/full").err)
  end)
end)
