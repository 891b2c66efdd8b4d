local fixtures = require "fixtures"
local labelled_set = require "meniscus.simulate.labelled_set"
local mn = require "meniscus"
local split = require "meniscus.simulate.split"
local support = require "support"

-- Specimens that each have a look of their own and a class that has nothing to do with it.
local function specimens(count, each)
  local random, lines = mn.random(1), { "file,label,x,y,z,w" }
  for specimen = 1, count do
    local look = random:normal(4) * 10
    for image = 1, each do
      local values = table.concat((look + random:normal(4) * 0.1):totable(), ",")
      lines[#lines + 1] = ("s%d_%d,%s,%s"):format(specimen, image, specimen % 2 == 0 and "a" or "b", values)
    end
  end
  return fixtures.file("specimens.csv", table.concat(lines, "\n"))
end

describe("groups", function()
  it("stay whole in a split, with about a quarter held out", function()
    local set = labelled_set(specimens(24, 5), { group = "s{specimen}_" })
    for seed = 1, 5 do
      local training, test = split(set, mn.random(seed))
      assert.equal(0, set.groups:take(training):counts(24):dot(set.groups:take(test):counts(24)))
      assert.same({ 15, 15 }, set.truth:take(test):counts(2):totable())
    end
  end)

  it("show what a split by image hides", function()
    local path = specimens(40, 6)
    local function score(group)
      return mn.simulate(path, { group = group, budget = 60, batch = 60, replications = 8 }).curves[1].mean[1]
    end
    assert.is_true(score(nil) > 0.9)
    assert.is_true(score("s{specimen}_") < 0.65)
  end)

  it("are stored with the project, and held out together when confidence is calibrated", function()
    local path = specimens(40, 6)
    local strangers = mn.random(2):normal(200, 4) * 10
    local careless = mn.open(path):predict(strangers).confidence:mean()
    mn.open(path, { group = "s{specimen}_" })
    assert.is_true(mn.open(path):predict(strangers).confidence:mean() < careless - 0.1)
    mn.open(path, { group = "none" })
    assert.equal(careless, mn.open(path):predict(strangers).confidence:mean())
  end)

  it("come from a CSV, and follow images that are renamed", function()
    local folder = fixtures.frames(4)
    local names = mn.open(folder).pool:names()
    local rows = ("Sample;File\nA;%s\na ;%s\nB;%s\nC;gone.png\n"):format(table.unpack(names))
    local said = fixtures.notices(mn.open, folder, { group = fixtures.file("samples.csv", rows) })
    assert.matches('1 row .* such as "gone.png"', said)
    assert.matches("1 of 4 no group", said)
    support.must("cd %s && mv %s renamed.png", folder, names[1])
    assert.same({ 1, 1, 2, 3 }, mn.open(folder).pool:groups():totable())
  end)

  it("come from a table's own column", function()
    local pool = mn.pool.open(fixtures.file("t.csv", "group,x\np,1\np,2\nq,3\n"))
    assert.same({ 1, 2 }, { pool:features():size(2), (select(2, pool:groups())) })
  end)

  it("are refused if they fit no image", function()
    fixtures.refused("gives no image", mn.open, specimens(2, 2), { group = "run{run}/" })
  end)
end)
