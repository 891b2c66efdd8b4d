local fixtures = require "fixtures"
local lfs = require "lfs"
local mn = require "meniscus"
local support = require "support"

local function open(path)
  return mn.pool.open(path, { encoder = "shape" })
end

local function draw(path, seed)
  mn.image.from_tensor(mn.random(seed):uniform(12, 16) * 255, "u8"):save(path)
end

local function all_names(pool)
  local all = {}
  for names in pool:chunks() do
    table.move(names, 1, #names, #all + 1, all)
  end
  return all
end

describe("a pool", function()
  local folder
  before_each(function()
    folder = support.folder()
    mn.folders.make(folder .. "/day 1/é")
    draw(folder .. "/a.png", 1)
    draw(folder .. "/day 1/é/b, \"x\".png", 2)
  end)

  it("finds images at any depth, and nothing else", function()
    support.must("cd %s && cp a.png ._a.png && echo BM notes >notes.txt && echo x >Thumbs.db", folder)
    support.must("cd %s && ln -s . loop && ln -s .. up && mkfifo pipe.png", folder)
    support.must("cd %s && convert a.png -flip jpg:wrong.PNG && convert a.png -flop png:bare", folder)
    assert.same({ "a.png", "bare", 'day 1/é/b, "x".png', "wrong.PNG" }, all_names(open(folder)))
  end)

  it("follows a link out of it once, and names a link to nothing", function()
    local outside = support.folder()
    draw(outside .. "/c.png", 3)
    support.must("ln -s . %s && cd %s && ln -s %s out && ln -s absent gone.png", outside .. "/again", folder, outside)
    local said, pool = fixtures.notices(open, folder)
    assert.same({ "a.png", 'day 1/é/b, "x".png', "out/c.png" }, all_names(pool))
    assert.matches("gone.png: a link to nothing", said, 1, true)
  end)

  it("knows an image by the SHA-256 of its file, and takes copies as one", function()
    support.must("cd %s && cp a.png copy.png", folder)
    local pool = open(folder)
    assert.same({ 2, 3 }, { #pool, #all_names(pool) })
    assert.equal(pool:find("a.png"), pool:find("copy.png"))
    local hash = support.must("sha256sum <%s", folder .. "/a.png"):match("%x+")
    assert.same({ hash }, pool:ids { pool:find("a.png") })
    assert.equal(pool:find("a.png"), pool:find_id(hash))
  end)

  it("takes each page of a stack as an image", function()
    support.must("cd %s && convert a.png '(' a.png -flip ')' '(' a.png -flop ')' stack.tif", folder)
    local pool = open(folder .. "/stack.tif")
    assert.same({ "stack.tif#1", "stack.tif#2", "stack.tif#3" }, all_names(pool))
    assert.equal(mn.image.read(folder .. "/stack.tif", 3):to_tensor(), pool:image("stack.tif#3"):to_tensor())
    assert.matches('did you mean "stack.tif#1"', select(2, pool:find("stack.tif")), 1, true)
    assert.matches("zero byte", (select(2, pool:find("stack.tif#1\0"))))
  end)

  it("names and leaves out damaged images, and goes on knowing them", function()
    local whole = support.read(folder .. "/a.png")
    support.write(folder .. "/half.png", whole:sub(1, #whole // 2))
    support.write(folder .. "/empty.jpg", "")
    local said, pool = fixtures.notices(open, folder)
    assert.matches("half.png", said, 1, true)
    assert.matches("2 images left out", said, 1, true)
    assert.same({ 2, 2 }, { #pool, #pool:features() })
    assert.equal(pool.encoder:encode(pool:image("a.png")), pool:features()[pool:find("a.png")])
    assert.equal(2, #select(2, fixtures.notices(mn.pool.open, folder, { encode = false })):problems())
  end)

  it("notices a file that was overwritten, even with its size and time kept", function()
    support.must("cd %s && convert a.png a.bmp && convert a.png -flip ../other.bmp", folder)
    support.settle()
    local before = open(folder)
    support.must("cd %s && touch -r a.bmp ../other.bmp && cp -p ../other.bmp a.bmp", folder)
    local after = open(folder)
    assert.not_equal(before:features { before:find("a.bmp") }, after:features { after:find("a.bmp") })
    fixtures.refused("changed while it was being read", before.image, before, "a.bmp")
  end)

  describe("with a cache of its own", function()
    local cache
    before_each(function()
      cache = support.folder()
    end)

    local function run(source, launcher)
      local script = fixtures.file("s.lua", source)
      local command = "MENISCUS_CACHE=%s " .. (launcher or "") .. " %s run %s %s"
      return support.shell(command, cache, support.program, script, folder)
    end

    local function segments()
      return tonumber(support.must("find %s -type f | wc -l", cache .. "/features"))
    end

    local SUM = 'print(mn.pool.open(..., { encoder = "shape" }):features():sum())'

    it("recovers from damage", function()
      local right = run(SUM).out
      for path in support.must("find %s -type f", cache):gmatch("[^\n]+") do
        support.write(path, support.read(path):sub(1, -9) .. ("\x55"):rep(8))
      end
      assert.equal(right, run(SUM).out)
      assert.equal(2, segments()) -- the sound row, and the one that was encoded again
    end)

    it("works when it cannot be written", function()
      local right = run(SUM).out
      cache = "/dev/null/cache"
      assert.equal(right, run(SUM).out)
      assert.matches("could not be cached", run(SUM).err)
    end)

    it("merges the small segments that single images leave", function()
      for seed = 10, 50 do
        draw(("%s/%d.png"):format(folder, seed), seed)
      end
      run('for seed = 10, 50 do mn.pool.open(... .. "/" .. seed .. ".png", { encoder = "shape" }) end')
      assert.is_true(segments() < 12)
      assert.equal(open(folder):features():sum() .. "\n", run(SUM).out)
    end)

    it("keeps what was encoded before Ctrl-C", function()
      -- On one core, the two images come before the video's five frames, and starting on those sends the signal.
      support.must("cd %s && ffmpeg -v error -f lavfi -i testsrc=16x12:rate=5:duration=1 -c:v ffv1 film.avi", folder)
      local tools, ffmpeg = support.folder(), support.must("command -v ffmpeg"):match("%C+")
      local wrapper = ('#!/bin/sh\nkill -INT $PPID\nexec %s "$@"'):format(ffmpeg)
      support.must("chmod +x %s", support.write(tools .. "/ffmpeg", wrapper))
      local OPEN = 'local pool = mn.pool.open(..., { encoder = "shape", encode = false }) '
      local script = OPEN .. ('require "meniscus.host.process".set_variable("PATH", %q) pool:encode()'):format(tools)
      local one_core = "taskset -c " .. support.read("/proc/self/status"):match("Cpus_allowed_list:%s*(%d+)")
      assert.equal(130, run(script, one_core).status)
      local encoded = tonumber(run(OPEN .. "print(#pool:encoded())").out)
      assert.is_true(encoded >= 2 and encoded < 7)
    end)
  end)

  it("encodes a part alone, with its copies, for the whole to find", function()
    draw(folder .. "/fresh.png", 101)
    draw(folder .. "/other.png", 102)
    support.must("cd %s && rm -r a.png day* && cp fresh.png z.png", folder)
    local pool = mn.pool.open(folder, { encoder = "shape", encode = false })
    local fresh = { pool:find("fresh.png") }
    local part = pool:part(fresh)
    assert.same({ "fresh.png", "z.png" }, all_names(part))
    assert.equal(0, #pool:encoded())
    local features = part:features()
    assert.same(fresh, pool:encoded():totable())
    assert.equal(pool:features(fresh), features)
  end)

  it("deals each file to one shard, whose sum is the whole pool's for it", function()
    local native, frames, dealt = require "meniscus.native.pool", fixtures.frames(9), 0
    local sums = native.open(frames, { caches = { support.folder() } }):shard_sums(3)
    for shard = 1, 3 do
      local share, expected = native.open(frames, { shard = shard, shards = 3 }), { 0, 0, 0 }
      dealt, expected[shard] = dealt + #share, sums[shard]
      assert.same(expected, share:shard_sums(3))
    end
    assert.equal(9, dealt)
  end)

  it("sees 12-bit data in 16-bit files at full brightness", function()
    mn.image.from_tensor(mn.tensor.full({ 4, 4 }, 3000), "u16"):save(folder .. "/bright.png")
    mn.image.from_tensor(mn.tensor.full({ 4, 4 }, 200), "u16"):save(folder .. "/dark.png")
    assert.same({ 0, 4095 }, { open(folder).view:scale("u16") })
  end)

  it("understands names as people write them", function()
    draw(folder .. "/day 1/twin.png", 3)
    draw(folder .. "/day 1/é/twin.png", 4)
    local pool, name = open(folder), folder:match("[^/]*$")
    local item = pool:find("day 1/é/twin.png")
    for _, spelt in ipairs {
      "./day 1/é/twin.png",
      "day 1\\é\\twin.png",
      "DAY 1/e\u{301}/twin.PNG",
      "C:\\Users\\kim\\frames\\day 1\\é\\twin.png",
      name .. "/day 1/é/twin.png",
      folder .. "/day 1/é/twin.png",
    } do
      assert.equal(item, (pool:find(spelt)), spelt)
    end
    assert.equal(pool:find('day 1/é/b, "x".png'), pool:find('b, "x".png'))
    assert.matches("more than one image", select(2, pool:find("twin.png")))
    assert.is_nil((pool:find("day 2/a.png")))
    assert.is_nil((pool:find("D:\\" .. name .. "\\day 2\\a.png")))

    local elsewhere = support.folder() .. "/a.png"
    draw(elsewhere, 5)
    assert.is_nil((pool:find(elsewhere)))
  end)

  it("says when there is nothing to work on", function()
    fixtures.refused("has no images", open, support.folder())
    fixtures.refused("No such file", open, folder .. "/absent")
  end)

  it("saves its features in the order of the names", function()
    support.must("cd %s && cp a.png z.png", folder)
    local pool, out = open(folder), support.folder()
    pool:save_features(out .. "/f.npy")
    pool:save_features(out .. "/f.csv")
    local saved, again = mn.tensor.load(out .. "/f.npy"), mn.pool.open(out .. "/f.csv")
    assert.equal(pool:features { pool:find("a.png"), pool:find('b, "x".png'), pool:find("z.png") }, saved)
    assert.equal(saved, again.table.rows)
    assert.same(pool:blocks(), again:blocks())
    assert.is_nil(lfs.attributes(folder .. "/.meniscus"))
  end)
end)
