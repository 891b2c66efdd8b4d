-- No call from Lua may crash the process. Under the sanitizers this also finds what would merely corrupt it.
local bindings = require "robustness.bindings"
local mn = require "meniscus"

local CALLS = tonumber(os.getenv("MENISCUS_ABUSE_CALLS")) or 400

describe("the bindings", function()
  it("answer any arguments with a result or an error message", function()
    bindings.enter_scratch()
    local random, all, learnt, succeeded = mn.random(7), bindings.all(), {}, 0
    for _, binding in ipairs(all) do
      local values, worked = bindings.values(), false
      table.move(learnt, 1, #learnt, #values + 1, values)
      local frees = binding.name:find("%.free$") or binding.name:find("%.__gc$") or binding.name:find("%.__close$")
      for _ = 1, frees and 10 or CALLS do
        local arguments = bindings.arguments(binding, values, random)
        local done, result = pcall(binding.call, table.unpack(arguments, 1, arguments.n))
        if not done and type(result) ~= "string" then
          error(binding.name .. " raised a " .. type(result))
        end
        bindings.learn(learnt, done and result)
        worked = worked or done
      end
      succeeded = succeeded + (worked and 1 or 0)
    end
    -- Otherwise the calls are stopping at the first check, and prove little.
    assert.is_true(#all > 200)
    assert.is_true(succeeded > 0.7 * #all, ("only %d of %d ever succeeded"):format(succeeded, #all))
  end)
end)
