-- What version 1 of the formats wrote must stay readable. The archive's make.lua shows what was done to its projects.
local mn = require "meniscus"
local support = require "support"

describe("format 1", function()
  local here = support.folder()
  support.must("tar -xmzf tests/format-1.tar.gz -C %s", here)

  local function assert_names_tell(predictions)
    for _, name in ipairs(predictions.pool:names()) do
      assert.equal(name:match("(%a+)_%d[.png]*$"), (predictions:of(name)))
    end
  end

  it("opens as a project of images, with every kind of answer, its settings and its audit", function()
    local project, labels = mn.open(here .. "/frames"), {}
    for _, label in ipairs(project:labels()) do
      labels[label.file:match("^run_1/(.*).png")] = label.label
    end
    assert.same({
      dot_1 = "dot", dot_2 = "dot", dot_3 = "dot",
      bar_1 = "bar", bar_2 = "bar", bar_3 = "can't tell",
      ring_1 = "ring", ring_2 = "ring", ring_3 = "bad image",
    }, labels)
    assert.same({ 2, 2, 36, 36 }, require "meniscus.host.json".decode(project.pool.view:text()).region)
    assert.equal("run_{run}/", project.pool.grouping.pattern)
    local status = project:status()
    assert.same({ "shape", 7, 6 }, { status.encoder, status.labelled, status.withheld })
    assert.same({ 6, 1, false }, { status.audit.answered, status.audit.accuracy.value, status.audit.stale })
    assert.equal(mn.model.load(here .. "/shape.safetensors"):hash(), project:model():hash())
    assert_names_tell(project:predict())
    assert.equal(2, project:teach { ["run_1/dot_1.png"] = "spot", ["run_1/dot_2.png"] = "speck" }.unchanged)
  end)

  it("opens as a project of a table, whose descriptions find the class that has no label", function()
    local project = mn.open(here .. "/rows.csv")
    assert.equal(3, project:status().labelled)
    assert_names_tell(project:predict())
  end)

  -- If only a model of images fails here, features have changed: see "Formats" in docs/architecture.md.
  for _, case in ipairs { { "table", "rows.csv" }, { "shape", "frames" }, { "dinov2", "frames" } } do
    it("loads as a model on " .. case[1] .. ", which answers as it did", function()
      local encoder = case[1] == "dinov2" and require "tiny_model".write() or nil
      local model = mn.model.load(("%s/%s.safetensors"):format(here, case[1]), { encoder = encoder })
      local now, rows = model:predict(here .. "/" .. case[2]), 0
      local before = support.read(("%s/%s-predictions.csv"):format(here, case[1]))
      for name, class, confidence, novelty in before:gmatch("\n([^,]+),([^,]+),([^,]+),([^,]+)") do
        local item = now.pool:find(name)
        assert.equal(class, (now:of(name)))
        assert.near(tonumber(confidence), now.confidence[item], 0.005)
        assert.near(tonumber(novelty), now.novelty[item], 0.005 * (1 + novelty))
        rows = rows + 1
      end
      assert.equal(#now.pool, rows)
    end)
  end
end)
