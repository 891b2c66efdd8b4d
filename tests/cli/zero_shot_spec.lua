local mn = require "meniscus"
local support = require "support"

describe("the zero-shot study", function()
  local function study(format, ...)
    local out = support.folder()
    local options = "--quick --replications 1 --with embedding=attributes --out " .. support.quote(out)
    support.must("%s study zero-shot " .. options .. format, support.program, ...)
    return support.read(out .. "/report.html"), support.read(out .. "/results.csv"), out
  end

  it("runs on simulated micrographs, says so, and has the paper's figures", function()
    local report, results, out = study(" --with encoder=shape --with others=none")
    assert.matches("simulated micrographs", report)
    for figure = 8, 12 do
      assert.matches("<figcaption>Figure " .. figure, report)
    end
    for _, trial in ipairs { "strict / unseen / 2", "shuffled-tuned / mixed / 5", "ridge-no-material / unseen / 3" } do
      assert.matches("\n" .. trial .. ",1,", results, 1, true)
    end

    local function redness(class)
      local image = mn.image.read(("%s/kept/micrographs/%s/1.png"):format(out, class))
      local colour = image:to_tensor():reshape(-1, 3):mean(1)
      return colour[1] / colour[2]
    end
    assert.is_true(redness("large pore 1") > 1.5 and redness("large pore 2") < 1.2)
  end)

  it("runs on the paper's features, and says which figures need images", function()
    local folder = support.data("diw-defects")
    if not folder then
      return pending("needs diw-defects in MENISCUS_DATA")
    end
    local report = study(" --data %s --ontology printing", folder)
    assert.matches("Figure 11 needs images", report)
    assert.matches("own class vectors", report)
  end)
end)
