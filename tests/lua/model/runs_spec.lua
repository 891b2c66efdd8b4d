local fixtures = require "fixtures"
local mn = require "meniscus"
local support = require "support"

local function open(path)
  return mn.pool.open(path, { encoder = "shape" })
end

-- Numbered frames of a square, with a bar beside it in the frames of `events`: long or short.
local function write_frames(folder, seed, events)
  local random = mn.random(seed)
  mn.folders.make(folder)
  for frame = 1, 8 do
    local row, column = mn.tensor.range(32):reshape(-1, 1), mn.tensor.range(32)
    local dark = (row - 8):abs():lt(4) * (column - 8):abs():lt(4)
    local wide, tall = events[frame] == "long" and 9 or 3, 2
    dark = dark + (events[frame] and (row - 22):abs():lt(tall) * (column - 22):abs():lt(wide) or 0)
    mn.image.from_tensor(220 - 180 * dark + random:normal(32, 32) * 2, "u8"):save(("%s/%d.png"):format(folder, frame))
  end
  return folder
end

local function write_video(path, seed, events)
  local frames = write_frames(support.folder(), seed, events)
  -- Without bitexact the file holds a random id, and its hash decides the order of the pool.
  support.must("ffmpeg -loglevel error -i %s -codec:v ffv1 -fflags bitexact %s", frames .. "/%d.png", "file:" .. path)
  return frames
end

describe("a video", function()
  local folder, frames
  setup(function()
    folder = support.folder()
    frames = write_video(folder .. "/-a: b.MKV", 1, { [3] = "long" })
  end)

  it("gives its frames in order, just as they went in", function()
    local pool, loose = open(folder), open(frames)
    assert.same({ "-a: b.MKV#1", "-a: b.MKV#2" }, { table.unpack((pool:chunks()()), 1, 2) })
    for frame = 1, 8 do
      assert.equal(loose:features { loose:find(frame .. ".png") }, pool:features { pool:find("-a: b.MKV#" .. frame) })
    end
    assert.equal(loose:image("3.png"):to_tensor(), pool:image("-a: b.MKV#3"):to_tensor())
    assert.equal(1, select(2, pool:groups()))
  end)

  it("keeps 16 bits", function()
    local deep, samples = support.folder(), mn.tensor.range(0, 4000, 250):slice(1, 2):reshape(4, 4)
    mn.image.from_tensor(samples, "u16"):save(deep .. "/1.png")
    support.must("cd %s && ffmpeg -loglevel error -i 1.png -codec:v ffv1 deep.avi", deep)
    assert.equal(samples, open(deep .. "/deep.avi"):image(1):to_tensor())
  end)

  it("is named and left out if it is cut short, is something else, or there is no ffmpeg", function()
    local mixed, bytes = fixtures.frames(2), support.read(folder .. "/-a: b.MKV")
    support.write(mixed .. "/half.mkv", bytes:sub(1, #bytes // 2))
    support.write(mixed .. "/list.mp4", "ffconcat version 1.0\nfile whole.mkv\n")
    support.write(mixed .. "/whole.mkv", bytes)
    local without = support.shell("PATH=/nowhere %s status %s", support.program, mixed)
    assert.matches("whole.mkv: videos need ffmpeg, which is not installed", without.err, 1, true)
    local said, pool = fixtures.notices(open, mixed)
    assert.matches("half.mkv is damaged.*list.mp4 is damaged", said)
    assert.equal(10, #pool)
  end)

  it("is read by an ffmpeg that gets none of the caller's open files", function()
    local mixed, tools = fixtures.frames(2), support.folder()
    support.write(mixed .. "/a.mkv", "video")
    support.write(tools .. "/ffmpeg", "#!/bin/sh\n[ -e /proc/$$/fd/7 ] && echo open >&2 || echo closed >&2")
    local result = support.shell("chmod +x %s/ffmpeg; PATH=%s %s status %s 7<.", tools, tools, support.program, mixed)
    assert.matches("ffmpeg says: closed", result.err)
  end)
end)

describe("runs", function()
  it("each get one outcome, from the frames that show an event", function()
    local folder = support.folder()
    write_video(folder .. "/1.mkv", 1, { [3] = "long" })
    support.must("convert %s/?.png %s", write_frames(support.folder(), 2, { [6] = "short" }), folder .. "/2.tif")
    write_frames(folder .. "/3", 3, { [2] = "short", [3] = "short" })
    write_frames(folder .. "/4", 4, {})
    local project = mn.open(folder, { encoder = "shape", no_event = "Idle" })
    project:teach { ["1.mkv#1"] = "idle", ["1.mkv#3"] = "long", ["2.tif#1"] = "idle", ["2.tif#6"] = "short" }
    project:export(folder .. "/.model")

    local printed = support.must("%s predict %s %s --by run", support.program, folder .. "/.model", folder)
    assert.equal(printed, support.must("%s predict %s --by run", support.program, folder))
    assert.matches("^run,label,confidence,frames,events,file\n1.mkv,long,[%d.]+,8,1,1.mkv#3\n", printed)
    assert.matches("\n2.tif,short,[%d.]+,8,1,2.tif#6\n3,short,[%d.]+,8,2,3/[23].png\n4,idle,[%d.]+,8,0,", printed)
    fixtures.refused('did you mean "idle"', project:predict().by_run, project:predict(), "idel")
  end)

  it("do not hide the one frame in which something small happens", function()
    local random, scene_of = mn.random(1), {}
    for frame = 1, 200 do
      scene_of[frame] = (frame - 1) // 20 + 1
    end
    local frames = random:normal(10, 16):take(scene_of) + random:normal(200, 16) * 0.005
    local path = support.folder() .. "/frames.npy"
    frames[50] = frames[50] + 0.1
    frames:save(path)
    local project = mn.open(path)
    for frame = 1, 200, 20 do
      project:teach { [frame] = "still" }
    end
    assert.same({ "50" }, project:next(1, "margin"))
    assert.same({ "50" }, project:next(1))
  end)
end)
