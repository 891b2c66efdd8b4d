-- Awkward images and names, written by other programs, through the commands.
local fixtures = require "fixtures"
local json = require "meniscus.host.json"
local mn = require "meniscus"
local support = require "support"
local tiny = require "tiny_model"

local here

local function run(commands)
  return support.shell("cd %s && PATH=%s:$PATH && " .. commands:gsub("%%", "%%%%"), here, support.build)
end

local function output(commands)
  local result = run(commands)
  assert(result.status == 0, result.err)
  return result.out
end

local function left_out()
  local names = {}
  for index, problem in ipairs(json.decode(output("meniscus status pool --json")).left_out) do
    names[index] = problem.name
  end
  return names
end

local function features_by_name()
  local pool = mn.pool.open(here .. "/pool", { encoder = tiny.write() })
  return function(name)
    return pool:features { (assert(pool:find(name))) }
  end
end

describe("an awkward pool", function()
  before_each(function()
    here = support.folder()
    output("mkdir pool && convert -seed 1 -size 48x32 plasma: -depth 8 pool/a.png && echo Bud1 >pool/.DS_Store")
  end)

  it("holds images from 1x2 pixels to 50 megapixels, and sees the very end of a thin one", function()
    output("cd pool && convert -size 1x2 gradient: -depth 8 least.BMP"
      .. " && ffmpeg -v error -f lavfi -i color=gray:8660x5774,format=gray -frames 1 most.pgm"
      .. " && convert -size 4000x8 xc:gray -depth 8 thin.png"
      .. " && convert thin.png -fill white -draw 'rectangle 3980,0 3999,7' marked.png")
    local features = features_by_name()
    assert.is_true(features("least.BMP"):isfinite():all() and features("most.pgm"):isfinite():all())
    assert.not_equal(features("thin.png"), features("marked.png"))
  end)

  it("gives the model one picture, however it is turned or stored", function()
    output("cd pool && convert a.png -rotate -90 -orient RightTop turned.tif"
      .. " && convert a.png -alpha transparent -type TrueColorAlpha unused.tif"
      .. " && convert a.png -depth 16 -evaluate divide 16.0037 twelve.tif && convert a.png -evaluate divide 16 dark.png"
      .. " && convert twelve.tif -alpha set -channel A -evaluate set 4095 padded.tif")
    local features = features_by_name()
    assert.equal(features("a.png"), features("turned.tif"))
    assert.equal(features("a.png"), features("unused.tif"))
    assert.equal(features("twelve.tif"), features("padded.tif"))
    local function distance(name)
      return (features("a.png") - features(name)):abs():max()
    end
    assert.is_true(distance("twelve.tif") < distance("dark.png") / 10)
  end)

  it("has its half-written images counted before anything is encoded", function()
    output("cd pool && for kind in bmp jpg png ppm; do convert a.png -flip $kind:- | head -c 700 >half.$kind; done"
      .. " && convert a.png -flop png:- | cat - .DS_Store >trailed.png")
    assert.same({ "half.bmp", "half.jpg", "half.png", "half.ppm" }, left_out())
  end)

  it("has an image beyond its scale counted too, with advice that holds for an exported model", function()
    assert.matches("only 8-bit images, whose", run("meniscus view pool --white 100").err, 1, true)
    assert.matches("which --white does not change", run("meniscus status pool --white 100 --project p").err, 1, true)
    output("convert pool/a.png -depth 16 -evaluate divide 16.1 pool/dim.tif"
      .. " && printf 'a.png,x\\ndim.tif,y' >labels.csv && meniscus teach pool labels.csv --encoder shape"
      .. " && meniscus export pool model && convert pool/a.png -depth 16 pool/bright.tif")
    assert.same({ "bright.tif" }, left_out())
    local advice = "`meniscus view POOL --white LEVEL`, and export any model again"
    assert.matches(advice, run("meniscus predict model pool").err, 1, true)

    local project = mn.open(here .. "/pool")
    fixtures.notices(project.status, project)
    project:view { white = 65535 }
    assert.equal(3, project:status().images)
    assert.matches("bright.tif", output("meniscus export pool model && meniscus predict model pool"))
  end)

  it("keeps its labels on this computer if it is on a network drive", function()
    local files = require "meniscus.host.files"
    local remote = stub(files, "is_remote", true) -- a test cannot mount one
    finally(function()
      remote:revert()
    end)
    local said, project = fixtures.notices(mn.open, here .. "/pool")
    project:teach { ["a.png"] = "x" }
    assert.matches("on a network", said)
    assert.equal(".DS_Store\na.png\n", output("LC_ALL=C ls -A pool"))
    assert.matches("1 labelled", output("meniscus status pool"))
  end)

  it("keeps names as text in all that is written, as Python reads it back", function()
    local names = { "=1+1.png", '-"é", <i>;.png', "@画像.png", " a\tb .png" }
    local classes = { "=1+1", '+"a", <i>', "@欠陥", "'=x" }
    local labels = {}
    for index, name in ipairs(names) do
      mn.image.from_tensor(mn.random(index):uniform(12, 16) * 255, "u8"):save(here .. "/pool/" .. name)
      labels[name] = classes[index]
    end
    mn.open(here .. "/pool", { encoder = "shape" }):teach(labels)
    output("meniscus export pool --labels labels.csv && meniscus predict pool >predictions.csv"
      .. " && meniscus embed pool --out features.csv && meniscus predict pool --by run >runs.csv")
    support.write(here .. "/read.py", [[
import csv, json, sys
print(json.dumps(list(csv.DictReader(open(sys.argv[1], encoding="utf-8", newline=""), strict=True))))]])
    for _, written in ipairs { "labels.csv", "predictions.csv", "features.csv", "runs.csv" } do
      for _, row in ipairs(json.decode(output("python3 read.py " .. written))) do
        assert.is_nil(row.file:find("^[=+@-]") or (row.label or ""):find("^[=+@-]"), written)
        assert.truthy(labels[row.file:gsub("^'", "")] or row.file == "a.png", row.file)
      end
    end
    for _, pool in ipairs { "pool", "features.csv" } do
      local again, read = mn.open(here .. "/" .. pool, { project = support.folder() }), {}
      again:teach(here .. "/labels.csv")
      for _, label in ipairs(again:labels()) do
        read[label.file] = label.label
      end
      assert.same(labels, read)
    end
    local status = json.decode(output("meniscus status pool --json | python3 -m json.tool"))
    assert.same({ "'=x", '+"a", <i>' }, { status.classes[1].name, status.classes[2].name })
  end)
end)
