local complete = require "meniscus.cli.complete"
local mn = require "meniscus"
local usage = require "meniscus.cli.usage"

-- The candidates for a line that ends at the cursor, without their meanings.
local function offered(line)
  local words = {}
  for word in (line .. " "):gmatch("(%S*) ") do
    words[#words + 1] = word
  end
  return (table.concat(complete(words), "\n"):gsub("\t[^\n]*", ""):gsub("\n", " "))
end

describe("completion", function()
  for _, case in ipairs {
    { "st", "status study" },
    { "--v", "--version" },
    { "help te", "teach" },
    { "study --q", "--quick" },
    { "label --w", "--white" }, -- and not the hidden --worker
    { "study --seed 3 --quick pi", "pinch-off" },
    { "next pool --strategy ma", "margin" },
    { "simulate set --strategy default,ra", "default,random" },
    { "next pool --reward bonus+ma", "bonus+macro-f1" },
    { "embed --encoder=sh", "--encoder=shape" },
    { "embed --precision ", "fastest float32 int8" },
    { "cut --polarity ", "bright dark" },
    { "new re", "reward" },
    { "ontology c", "check convert" },
    { "ontology tune file --operator mu", "mutate" },
  } do
    it(("gives %s for %q"):format(case[2], case[1]), function()
      assert.equal(case[2], offered(case[1]))
    end)
  end

  it("leaves files and free text to the shell", function()
    for _, line in ipairs { "next ", "study pinch-off ", "study --out ", "teach --rename old -", "absent --" } do
      assert.equal("", offered(line), line)
    end
  end)

  it("says what each command does", function()
    assert.equal(#usage.NAMES, #complete {})
    assert.same({ "demo\t" .. usage.command("demo").summary }, complete { "dem" })
  end)

  it("offers only encoders that are built in or lead to a hub's model", function()
    for _, name in ipairs(mn.encoder.NAMES) do
      assert.has_no_error(function()
        mn.encoder.is_ready(name)
      end, name)
    end
  end)
end)
