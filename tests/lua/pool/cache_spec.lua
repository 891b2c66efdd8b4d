local fixtures = require "fixtures"
local lfs = require "lfs"
local mn = require "meniscus"
local support = require "support"

local DAY = 24 * 3600

describe("the cache", function()
  local cache
  before_each(function()
    cache = support.folder()
  end)

  local function run(limit, source, path)
    local script = fixtures.file("s.lua", source)
    local command = "MENISCUS_CACHE=%s MENISCUS_CACHE_GB=%s %s run %s %s"
    return support.shell(command, cache, limit, support.program, script, path)
  end

  local function age(path, days)
    assert(lfs.touch(path, os.time() - days * DAY))
    return path
  end

  local function plant(name, days)
    mn.folders.make((cache .. "/" .. name):match("^.*/"))
    return age(support.write(cache .. "/" .. name, ("x"):rep(100000)), days)
  end

  local ENCODE = 'mn.pool.open(..., { encoder = "shape" })'

  it("drops what was used longest ago until it fits, and the drafts of old crashes", function()
    local oldest, older = plant("spaces/" .. ("a"):rep(64), 9), plant("tables/" .. ("b"):rep(64), 8)
    local old, draft = plant("pools/" .. ("c"):rep(64), 7), plant("pools/.draft-12ab", 20)
    assert.equal(0, run(0.00015, ENCODE, fixtures.frames(2)).status)
    assert.same({}, { lfs.attributes(oldest) or lfs.attributes(older) or lfs.attributes(draft) or nil })
    assert.truthy(lfs.attributes(old))
  end)

  it("spares what is in use, what was used today and what is not its own, whatever the limit", function()
    local frames = fixtures.frames(2)
    run(0, ENCODE, frames)
    local segment = age(support.must("find %s -type f", cache .. "/features"):match("[^\n]+"), 9)
    local spared = { segment, plant("spaces/" .. ("a"):rep(64), 0), plant("spaces/notes", 9), plant(("b"):rep(64), 9) }
    local doomed = plant("spaces/" .. ("c"):rep(64), 9)
    age(cache .. "/.trimmed", 1)
    run(0, ENCODE, frames)
    assert.is_nil((lfs.attributes(doomed)))
    for _, path in ipairs(spared) do
      assert.truthy(lfs.attributes(path), path)
    end
  end)

  it("refuses a limit that is not a number", function()
    assert.matches("MENISCUS_CACHE_GB must be", run("lots", ENCODE, fixtures.frames(2)).err)
  end)
end)

describe("what has not changed since it was read", function()
  local rows, folder, frames
  setup(function()
    rows, folder, frames = (mn.random(1):normal(600, 2000) * 100):floor(), support.folder(), fixtures.frames(12)
    rows:save(folder .. "/rows.npy")
    rows:save(folder .. "/changing.npy")
    rows:save(folder .. "/rows.csv")
    support.must("sed -i -e '1i file,'$(seq -s, -f x%%g 2000) -e = %s", folder .. "/rows.csv")
    support.must("cd %s && (read -r head; echo $head; paste -d, - -) <rows.csv >named.csv", folder)
    support.settle()
  end)

  -- Bytes that this process has been given by read calls, as Linux counts them.
  local function bytes_read_by(work, ...)
    local function count()
      return tonumber(support.read("/proc/self/io"):match("rchar: (%d+)"))
    end
    local before = count()
    local result = work(...)
    return count() - before, result
  end

  it("is not read again: a folder", function()
    local smallest = tonumber(support.must("find %s -type f -printf '%%s\\n' | sort -n | head -1", frames))
    assert.is_true(bytes_read_by(mn.pool.open, frames, { encoder = "shape" }) > 12 * smallest)
    assert.is_true(bytes_read_by(mn.pool.open, frames, { encoder = "shape" }) < smallest)
  end)

  for _, name in ipairs { "rows.npy", "named.csv" } do
    it("is not read again: " .. name, function()
      local first, whole = bytes_read_by(mn.pool.open, folder .. "/" .. name)
      local second, pool = bytes_read_by(mn.pool.open, folder .. "/" .. name)
      assert.is_true(first > 4e6 and second < 1e5)
      assert.same(whole:names(), pool:names())
      local items = { pool:find("600"), pool:find("7"), (pool:find("8")) }
      assert.equal(rows:take { 600, 7, 8 }, pool:features(items))
      assert.equal(rows:take { 7 }, pool:part({ items[2] }):features())
    end)
  end

  it("is read again once it has, and is never taken for what it was", function()
    local path = folder .. "/changing.npy"
    local before = mn.pool.open(path)
    local changed = rows + 1
    changed:save(path)
    fixtures.refused("has changed since it was read", before.features, before, { 1 })
    local after = mn.pool.open(path)
    assert.equal(changed:take { 3 }, after:features { (after:find("3")) })
  end)
end)
