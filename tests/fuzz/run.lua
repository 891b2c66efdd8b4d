-- A long run, guided by coverage: meniscus_fuzzing run tests/fuzz/run.lua TARGET SECONDS FOLDER
-- FOLDER keeps the corpus and the findings. Each of those files is a reader's name, a line break, and its input.
package.path = "tests/?.lua;" .. package.path
local files = require "meniscus.host.files"
local folders = require "meniscus.folders"
local harness = require "fuzz.harness"
local mutate = require "fuzz.mutate"
local support = require "support"

local SLOW_SECONDS, LONGEST_INPUT = 3, 16384

local libfuzzer, target, seconds = rawget(_G, "libfuzzer"), arg[1], tonumber(arg[2])
local corpus, findings = folders.make(arg[3] .. "/corpus"), folders.make(arg[3] .. "/findings")
local readers, seen = harness.readers(target), {}

for _, reader in ipairs(readers) do
  reader.counts = { read = 0, refused = 0, finding = 0 }
  for index, seed in ipairs(reader.seeds) do
    support.write(("%s/%s %d"):format(corpus, reader.name, index), reader.name .. "\n" .. seed)
  end
end

local function split(file)
  local name, input = file:match("^(.-)\n(.*)")
  return readers[name] or readers[1], input or ""
end

-- Only a crash ends the run. Other findings are kept, one of each kind.
local function test(file)
  local start, reader, input = os.clock(), split(file)
  local outcome, problem = harness.try(reader, input)
  if os.clock() > start + SLOW_SECONDS then
    outcome, problem = "finding", "it is slow"
  end
  reader.counts[outcome] = reader.counts[outcome] + 1
  local kind = outcome == "finding" and reader.name .. problem:gsub('%b""', ""):gsub("%f[ ] %d+", ""):sub(1, 100)
  if kind and not seen[kind] then
    seen[kind] = support.write(findings .. "/" .. files.digest(kind):sub(1, 8), file)
    io.stderr:write(("finding in %s: %s\n"):format(seen[kind], problem))
  end
end

-- Closing Lua frees all that it holds, so whatever LeakSanitizer then finds is a leak.
local function finish()
  for _, reader in ipairs(readers) do
    local counts = reader.counts
    print(("%s, %s: %d read, %d refused, %d findings"):format(target, reader.name, counts.read, counts.refused,
      counts.finding))
  end
  os.exit(next(seen) == nil, true)
end

local deadline = os.clock() + seconds

local function change(file, seed)
  if os.clock() > deadline then
    finish()
  end
  math.randomseed(seed)
  local reader, input = split(file)
  return reader.name .. "\n" .. (math.random(3) == 1 and libfuzzer.mutate(input) or mutate(input, reader.seeds))
end

libfuzzer.run(test, change, "-max_len=" .. LONGEST_INPUT, "-len_control=0", "-timeout=0", "-detect_leaks=0",
  "-report_slow_units=100000", "-artifact_prefix=" .. findings .. "/", corpus)
