-- No call from Lua may crash the process. Under the sanitizers this also finds what would merely corrupt it.
local bindings = require "robustness.bindings"
local mn = require "meniscus"

local CALLS = tonumber(os.getenv("MENISCUS_ABUSE_CALLS")) or 400

describe("the bindings", function()
  it("answer any arguments with a result or an error message", function()
    bindings.enter_scratch()
    local random, all, learnt, barren = mn.random(7), bindings.all(), {}, {}
    for _, binding in ipairs(all) do
      local values, worked = bindings.values(binding), false
      if not bindings.frees(binding) then
        table.move(learnt, 1, #learnt, #values + 1, values)
      end
      bindings.explore(binding, values, random, bindings.frees(binding) and 20 or CALLS, function(_, done, result)
        if not done and type(result) ~= "string" then
          error(binding.name .. " raised a " .. type(result))
        end
        bindings.learn(learnt, done and result)
        worked = worked or done
      end)
      barren[#barren + 1] = not worked and not bindings.frees(binding) and binding.name or nil
    end
    -- Otherwise the calls are stopping at the first check, and prove little.
    assert.is_true(#all > 200)
    assert.is_true(#barren < 0.15 * #all, "these never succeeded: " .. table.concat(barren, " "))
  end)
end)
