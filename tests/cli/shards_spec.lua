local fixtures = require "fixtures"
local mn = require "meniscus"
local support = require "support"

local frames = fixtures.frames(24)
support.must("cd %s && convert $(ls */*.png | head -n 3) stack.tif && echo broken >broken.png", frames)
fixtures.notices(function()
  local project = mn.open(frames, { encoder = "shape", project = support.folder() })
  project:teach_from_folders()
  project:export(frames .. ".model")
end)

-- A folder to work in, with the frames and a cache of its own. The function runs a script there.
local function new_place()
  local here = support.folder()
  support.must("cp -r %s %s && cp %s %s", frames, here .. "/frames", frames .. ".model", here .. "/model")
  local function try(script, ...)
    local start = 'cd %s && export MENISCUS_CACHE=$PWD/cache PATH=%s:"$PATH" && '
    return support.shell(start .. script, here, support.build, ...)
  end
  return function(...)
    local result = try(...)
    assert(result.status == 0, result.err)
    return result.out
  end, try
end

local function sharded(command, count)
  local script = 'for i in $(seq %d); do meniscus %s --shard $i/%d --shard-folder work || exit; done'
  return script:format(count, command, count)
end

local EMBED = "embed frames --encoder shape --out features.csv"

describe("merged shards", function()
  local dice = fixtures.file("dice.lua", [[return {
    summary = "dice", methods = { "one" }, replications = { full = 5, quick = 1 },
    run = function(study)
      local loaded = study:keep({ "load" }, function()
        assert(not os.getenv("MERGING"), "made again")
        return { weight = mn.random(study.seed):uniform(1) }
      end).load
      local results = study:replicate({ "one" }, function(random)
        assert(not os.getenv("MERGING"), "run again")
        return function() return { throw = random:uniform() * loaded.weight[1] } end
      end)
      study:save_table("results.csv", results, { "one" }, { "throw" })
      study:report("dice"):paragraph("%.17g", results.one[5].throw):save()
    end,
  }]])

  for command, outputs in pairs {
    [EMBED] = "features.csv",
    ["predict model frames frames/stack.tif"] = "",
    ["simulate frames --encoder shape --budget 6 --batch 3 --replications 4 --json"] = "simulation.*",
    ["study " .. dice] = "dice/*.* dice/kept/*",
  } do
    it("give the bytes of " .. command:match("%a+"), function()
      local alone, run = new_place(), new_place()
      local ending = " && sha256sum /dev/null " .. outputs
      assert.equal("", run(sharded(command, 3)))
      assert.equal("frames\nmodel\nwork\n", run("ls -A && find work -type l && find frames -name '.*'"))
      assert.equal(alone("meniscus " .. command .. ending), run("MERGING=1 meniscus merge work" .. ending))
    end)
  end

  it("leave the features and the files' hashes in the cache", function()
    local run = new_place()
    support.settle()
    run("rm frames/broken.png && " .. sharded(EMBED, 2))
    local made = run("cd work && sha256sum */cache/features/*/* | cut -c -64 | sort")
    run("meniscus merge work && meniscus next frames --encoder shape")
    assert.equal(made, run("sha256sum cache/features/*/* | cut -c -64 | sort"))
    local whole, first, second = run("stat -c %%s cache/pools/* work/*/cache/pools/*"):match("(%d+)\n(%d+)\n(%d+)")
    assert.equal(tonumber(whole), first + second)
  end)

  it("follow a project's settings, without touching it or the cache", function()
    local run = new_place()
    local listing = "find cache frames -type f -exec sha256sum {} + | sort"
    local expected = run("meniscus teach frames --from-folders --encoder shape >&2 && meniscus predict frames --by run")
    local before = run(listing)
    run(sharded("predict frames --by run", 2))
    assert.equal(before, run(listing))
    assert.equal("", run("find work -path '*features/*' -o -name '*.sqlite'"))
    assert.equal(expected, run("meniscus merge work"))
  end)

  it("agree on the scale of 16-bit images, and may outnumber them", function()
    local run, command = new_place(), "embed deep --encoder shape --out deep.npy"
    run("mkdir deep && set -- frames/*/*.png && convert $1 -depth 16 -evaluate divide 64 deep/a.tif"
      .. " && convert $2 -depth 16 deep/b.tif && convert $3 -depth 16 -evaluate divide 16 deep/c.tif")
    run(sharded(command, 4) .. " && meniscus merge work")
    assert.equal("1\n", run("ls cache/features | wc -l"))
    run("mv deep.npy merged.npy && rm -r cache && meniscus " .. command .. " && cmp deep.npy merged.npy")
  end)
end)

describe("a merge", function()
  it("names each faulty shard, with a command that mends it", function()
    local run, try = new_place()
    run(sharded(EMBED, 6) .. " && rm -r work/2-of-6 && truncate -s 100 work/3-of-6/cache/features/*/*")
    run("truncate -s 100 work/4-of-6/record.json && meniscus " .. EMBED .. " --shard 1/7 --shard-folder work")
    run("meniscus " .. EMBED .. " --white 9 --shard=5/6 --shard-folder=work")
    try("mv frames away; meniscus " .. EMBED .. " --shard 6/6 --shard-folder work; mv away frames")
    local result = try("meniscus merge work")
    assert.equal(1, result.status)
    assert.matches("1%-of%-7 is passed over.* 2/6 is missing.* 3/6 is damaged.* 4/6 is damaged"
      .. ".* 5/6 was run as .*%-%-white 9.* 6/6 has not finished.*%-%-array=2,3,4,5,6\n$", result.err)
    for command in result.err:gmatch("\n  (meniscus [^\n]*)") do
      run(command)
    end
    run("meniscus merge work && mv features.csv merged.csv && rm -r cache && meniscus " .. EMBED)
    run("cmp features.csv merged.csv")
  end)

  it("names the one shard that a new image falls to, and all after a change of model", function()
    local run, try = new_place()
    run(sharded("predict model frames", 3) .. " && cp frames/stack.tif frames/new.tif && echo >frames/slurm-1.out")
    assert.matches("^meniscus: shard %d/3 differs from what is here in: the images in frames. Run:\n[^\n]*\nThen",
      try("meniscus merge work").err:match("meniscus: .*")) -- after any lines of progress
    run("meniscus teach frames --from-folders --encoder shape --classifier mlp && meniscus export frames model")
    assert.matches("here in: model.*%-%-array=1,2,3", try("meniscus merge work").err)
  end)

  it("notices another script, or other labels to simulate with", function()
    local run, try = new_place()
    run("meniscus new strategy mine && "
      .. sharded("simulate frames --encoder shape --strategy mine.lua --budget 2 --replications 1", 1))
    run("rm $(ls frames/*/*.png | tail -n 1)")
    assert.matches("here in: the labelled set", try("meniscus merge work").err)
    assert.matches("here in: mine.lua", try("echo >>mine.lua && meniscus merge work").err)
  end)

  it("refuses what is no job", function()
    local _, try = new_place()
    for _, option in ipairs { "--shard 0/2", "--shard 3/2", "--shard 2", "--shard 1/99999", "--shard-folder work" } do
      assert.equal(2, try("meniscus " .. EMBED .. " " .. option).status)
    end
    assert.matches("holds no shards", try("meniscus merge frames").err)
    assert.matches("no work that shards could share", try("meniscus study --shard 1/2").err)
  end)
end)
