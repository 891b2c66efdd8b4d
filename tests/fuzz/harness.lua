-- A target, in targets/, returns its readers by name. Each has `seeds`, and a function `read` that parses an input and
-- uses what it got. That may refuse the input with a message for the user; any other error is a finding,
-- and so is a failed `assert` in the reader.
local fail = require "meniscus.fail"
local fixtures = require "fixtures"
local support = require "support"

local harness = { TARGETS = { "ontology", "safetensors", "npy", "tokenizers", "page", "readers" } }

-- Lua's own words, which still show after an error has been caught and raised again.
local UNMEANT = { "attempt to ", "bad argument #", "stack overflow", "not enough memory", "no integer representation" }

local STANDARD = { [assert] = true }
for _, library in ipairs { string, table, math, utf8, io } do
  for _, member in pairs(library) do
    STANDARD[member] = true
  end
end

-- A changed model may name any encoder.
rawset(require "meniscus.encoder.hub", "fetch", function(name)
  fail("%s is not on this machine", name)
end)

-- Returns a target's readers in order, and by name too. Each starts with an empty cache, where it may find seeds.
function harness.readers(target)
  require "meniscus.host.process".set_variable("MENISCUS_CACHE", support.folder())
  local readers, names = select(2, fixtures.notices(require, "fuzz.targets." .. target)), {}
  for name in pairs(readers) do
    names[#names + 1] = name
  end
  table.sort(names)
  local listed = {}
  for index, name in ipairs(names) do
    listed[index], listed[name], readers[name].name = readers[name], readers[name], name
  end
  return listed
end

-- Messages for the user come from `error` and from bindings, never from Lua itself or its standard library.
-- One may quote the input, in which libFuzzer learns to put whatever words we look for.
local function judge(problem, raiser, input)
  local meant = type(problem) == "string" and raiser.what == "C" and not STANDARD[raiser.func]
  for _, words in ipairs(UNMEANT) do
    meant = meant and (input:find(words, 1, true) ~= nil or not problem:find(words, 1, true))
  end
  return { meant and "refused" or "finding", tostring(problem) }
end

-- Returns "read", "refused" or "finding", and the message of the last two.
function harness.try(reader, input)
  local _, done, verdict = fixtures.notices(xpcall, reader.read, function(problem)
    return judge(problem, debug.getinfo(2, "Sf"), input)
  end, input)
  if done then
    return "read"
  end
  return verdict[1], verdict[2]
end

return harness
