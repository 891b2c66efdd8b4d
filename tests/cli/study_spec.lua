local evidence = require "meniscus.study.evidence"
local fixtures = require "fixtures"
local mn = require "meniscus"
local support = require "support"

local function study(words, ...)
  return support.shell("%s study " .. words, support.program, ...)
end

local function labelled_table(count, class)
  local rows, classes = fixtures.blobs(count, 4)
  local lines = { "label,a,b,c,d,e" }
  for row, name in ipairs(classes) do
    lines[row + 1] = (name == "a" and class or name) .. "," .. table.concat(rows[row]:totable(), ",")
  end
  return fixtures.file("set.csv", table.concat(lines, "\n"))
end

describe("a study", function()
  -- Each trial notes in a file that it ran.
  local script = fixtures.file("dice.lua", [[return {
    summary = "dice", methods = { "one", "two" }, replications = { full = 3, quick = 1 }, settings = { sides = "6" },
    run = function(study)
      local methods = study.methods or { "one", "two" }
      local results = study:replicate(methods, function(random, replication)
        local seed = random:integer(1000)
        return function(method)
          assert(replication ~= 3 or not os.getenv("STOP"), "stopped")
          assert(io.open(study.folder .. "/log", "a")):write(method, replication, " "):close()
          return { throw = mn.random(seed, method:byte()):uniform() * study.settings.sides }
        end
      end)
      study:save_table("results.csv", results, methods, { "throw" })
      study:report("<b>"):paragraph("%s", "a & <script>"):table({ { "<i>" }, { '"><p>' } }, "v"):save()
    end,
  }]])

  it("goes on where it was stopped, and ends with the numbers of an unbroken one", function()
    local whole, broken = support.folder(), support.folder()
    assert.equal(0, study("%s --jobs 3 --out %s", script, whole).status)
    local stopped = support.shell("STOP=1 %s study %s --methods two --jobs 1 --out %s", support.program, script, broken)
    assert.equal(1, stopped.status)
    assert.equal(0, study("%s --jobs 1 --out %s", script, broken).status)
    assert.equal("two1 two2 one1 one2 one3 two3 ", support.read(broken .. "/log"))
    assert.equal(support.read(whole .. "/results.csv"), support.read(broken .. "/results.csv"))
  end)

  it("refuses to mix in work under other settings, and names wrong ones", function()
    local out = support.folder()
    study("%s --out %s", script, out)
    assert.matches("differs in: seed, sides", study("%s --with sides=8 --seed 2 --out %s", script, out).err)
    assert.matches('did you mean "sides"', study("%s --with side=8 --out %s", script, out).err)
    assert.matches('did you mean "two"', study("%s --methods tow --out %s", script, out).err)
    assert.equal(2, study("%s --with sides --out %s", script, out).status)
  end)

  it("replaces no results but its own", function()
    local out = support.folder()
    support.write(out .. "/results.csv", "mine")
    assert.matches("results.csv exists", study("%s --out %s", script, out).err)
    assert.equal("mine", support.read(out .. "/results.csv"))
  end)

  it("keeps text as text in its report", function()
    local page = support.read(mn.study(script, { out = support.folder() }) .. "/report.html")
    assert.matches("<p>a &amp; &lt;script&gt;</p>", page, 1, true)
    assert.is_nil(page:find("<b>") or page:find("<i>") or page:find('"><p>'))
  end)

  it("judges a claim by its weakest interval", function()
    local above = { name = "above", values = mn.tensor { 1, 2, 3, 2 } }
    local across = { name = "across", values = mn.tensor { 9, -1, 3, 2 } }
    local below = { name = "below", values = -above.values }
    -- The deviation is sqrt(2/3), and Student's t for three degrees of freedom is 3.182.
    assert.same({ "held", "above: +2.000\u{A0}±\u{A0}1.299" }, { evidence.judge { above } })
    assert.equal("not shown", evidence.judge { above, across })
    assert.equal("did not hold", evidence.judge { across, below, above })
    assert.equal("not shown", evidence.judge { { name = "lone", values = mn.tensor { 5 } } })
    assert.equal("not tested", evidence.judge {})
  end)
end)

describe("the pinch-off study", function()
  it("is listed", function()
    assert.matches("^pinch%-off ", study("").out)
  end)

  it("runs from a user's copy, with the baselines at MCRAL's number of labels", function()
    local copy, out = fixtures.file("mine.lua", study("pinch-off --script").out), support.folder()
    local words = "%s --data %s --methods default,al,mcral,kmeans,supervised --replications 1 --out %s"
    local done = study(words, copy, labelled_table(33, "<em>"), out)
    assert.equal(0, done.status, done.err)
    local labels, scores = {}, {}
    for method, f1, count in support.read(out .. "/results.csv"):gmatch("\n(%a+),1,([^,]+),[^,]+,(%d+)") do
      labels[method], scores[method] = tonumber(count), tonumber(f1)
    end
    -- Of 11 a class, 5 validate and 2 are tested on. The other 4 are fewer than one episode asks about.
    assert.same({ kmeans = 0, al = 27, mcral = 27, supervised = 27, default = 27 }, labels)
    assert.is_true(scores.mcral > 0.8 and scores.default > 0.8)
    local page = support.read(out .. "/report.html")
    assert.matches("uncertainty sampling[^\n]*not shown", page)
    assert.is_nil(page:find("<em>"))
  end)

  it("tunes a GCN on images, sweeps the bonus, and draws figures 3 to 6", function()
    local folder, out = fixtures.frames(27), support.folder()
    support.must("cd %s && rm -r hybrid middle", folder)
    local done = study("pinch-off --quick --data %s --replications 1 --out %s", folder, out)
    assert.equal(0, done.status, done.err)
    assert.equal(1 + 9, select(2, support.read(out .. "/results.csv"):gsub("\n", "")))
    assert.matches("\nbonus:2:0.45:0.2,1,.*\nplain/tuned,1,", support.read(out .. "/sweeps.csv"))
    assert.matches("Figure 3.*Figure 4.*Figure 5.*Figure 6", support.read(out .. "/report.html"))
  end)

  it("needs eight images of each class", function()
    local done = study("pinch-off --data %s --out %s", labelled_table(21), support.folder())
    assert.matches("needs 8 images of each class", done.err)
    local least = { data = labelled_table(24), methods = { "mcral-intrinsic" }, replications = 1 }
    least.out = support.folder()
    assert.matches("and 0%% of its steps", support.read(mn.study("pinch-off", least) .. "/report.html"))
  end)

  it("never tests on a validation image, or on its group", function()
    local Split, rows, classes = require "meniscus.mcral.split", fixtures.blobs(120, 3)
    local set = require "meniscus.simulate.labelled_set"(mn.pool.open(rows, { labels = classes }), {})
    for _, grouped in ipairs { false, true } do
      if grouped then
        set.groups = mn.indices(((mn.tensor.range(120) - 1) // 6 + 1):totable())
        set.group_sizes = set.groups:one_hot(20):matmul(set.truth:one_hot(3), { transpose = "left" })
      end
      local groups, validation = set.groups or mn.indices.range(120), Split.draw_validation(set, mn.random(1))
      assert.same({ 5, 5, 5 }, set.truth:take(validation):counts(3):totable())
      for seed = 1, 5 do
        local split = Split.new(set, rows, mn.random(seed), validation)
        assert.same({ 120, 1 }, { #split.training + #split.test, split.training:counts(120):max() })
        assert.equal(0, groups:take(split.test):counts(120):dot(groups:take(split.training):counts(120)))
        assert.near(21, #split.test, 9)
      end
    end
  end)

  it("draws its phase diagram, whose advice works when the classes are right", function()
    local steering, folder = require "meniscus.mcral.steering", fixtures.frames(120)
    local set = require "meniscus.simulate.labelled_set"(folder, { encoder = "shape" })
    local known = { images = mn.indices.range(120):totable(), classes = set.truth:totable() }
    local walk = steering.walk(steering.fit(set, known, folder .. "/settings.csv"))
    assert.same({ "front", "exit" }, { walk.rows[2][5], walk.rows[3][5] })
    assert.is_true(walk.missed <= 1)
  end)
end)
