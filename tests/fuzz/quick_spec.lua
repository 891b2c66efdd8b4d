-- The fuzzing targets on a fixed series of changed seeds. `./dev fuzz` runs them for longer, guided by coverage.
local harness = require "fuzz.harness"
local mutate = require "fuzz.mutate"

local RUNS = 100

for _, target in ipairs(harness.TARGETS) do
  describe("fuzzing " .. target, function()
    for _, reader in ipairs(harness.readers(target)) do
      it("finds no fault in " .. reader.name, function()
        for _, seed in ipairs(reader.seeds) do
          assert.same({ "read" }, { harness.try(reader, seed) })
        end
        math.randomseed(1)
        for run = 1, RUNS do
          local input = reader.seeds[run % #reader.seeds + 1]
          for _ = 1, math.random(3) do
            input = mutate(input, reader.seeds)
          end
          local outcome, problem = harness.try(reader, input)
          assert(outcome ~= "finding", ("%s, on %q"):format(problem, input))
        end
      end)
    end
  end)
end
