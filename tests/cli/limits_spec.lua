-- Input past the limits of docs/limits.md, in a process that may have 1 GB of address space.
local fixtures = require "fixtures"
local mn = require "meniscus"
local support = require "support"

local function capped(arguments, ...)
  return support.shell("cd %s && ulimit -v 1048576 && %s " .. arguments, support.folder(), support.program, ...)
end

-- A file that starts so, and takes no room for the rest.
local function sparse(name, start, size)
  local path = fixtures.file(name, start)
  support.must("truncate -s %s %s", size, path)
  return path
end

local function npy(shape, bytes)
  local header = ("{'descr': '<f4', 'fortran_order': False, 'shape': (%s), }\n"):format(shape)
  return sparse("rows.npy", "\x93NUMPY\1\0" .. string.pack("<s2", header), 10 + #header + bytes)
end

local function numbered(format, count)
  local lines = {}
  for index = 1, count do
    lines[index] = format:gsub("#", index)
  end
  return table.concat(lines)
end

describe("under a memory cap, the program", function()
  it("starts no threads for linear algebra, and does a small job", function()
    local threads = fixtures.file("threads.lua", "io.write(io.open('/proc/self/status'):read('a'))")
    assert.matches("\nThreads:\t1\n", capped("run %s", threads).out)
    local frames, classes = fixtures.frames(6)
    mn.open(frames, { encoder = require "tiny_model".write() }):teach(classes)
    assert.equal(support.must("%s predict %s", support.program, frames), capped("predict %s", frames).out)
  end)

  local rows = fixtures.table(1001, 1)
  local nested = "Ontology(SubClassOf(<a> " .. ("ObjectComplementOf("):rep(100000)
  local elements = "<Ontology>" .. ("<a>"):rep(100000)
  local settings = numbered("s#,", 33) .. "label\n" .. numbered(("#.5,"):rep(33) .. "class #\n", 9)
  for _, case in ipairs {
    { "pixels", "limit of 268 megapixels", "next %s", sparse("a.pgm", "P5 40000 40000 255\n", "1601M") },
    { "an image's side", "1000000 on a side", "next %s", sparse("a.pgm", "P5 1000001 1 255\n", "1M") },
    { "a table's bytes", "1 GB", "next %s", sparse("a.csv", "x,y\n1,2\n", "1025M") },
    { "a table's columns", "20000", "next %s", fixtures.file("a.csv", ("1,"):rep(100000)) },
    { "features in a CSV", "16384", "next %s", fixtures.file("a.csv", (("1,"):rep(16384) .. "1\n"):rep(3)) },
    { "features in a .npy", "16384", "next %s", npy("20000, 16385", 4 * 20000 * 16385) },
    { "a tensor's elements", "2147483647", "run %s", fixtures.file("a.lua", "mn.tensor.zeros(1 << 16, 1 << 15)") },
    { "classes", "1000", "teach " .. rows .. " %s", fixtures.file("a.csv", numbered("#,class #\n", 1001)) },
    { "a class's name", "200", "teach " .. rows .. " %s", fixtures.file("a.csv", "1," .. ("a"):rep(201)) },
    { "Label Studio's JSON", "512 MB", "teach " .. rows .. " %s", sparse("a.json", "[", "513M") },
    { "nesting in JSON", "parsing depth", "teach " .. rows .. " %s", fixtures.file("a.json", ("["):rep(100000)) },
    { "an ontology's bytes", "256 MB", "ontology check %s", sparse("a.owl", "Ontology(", "257M") },
    { "nesting in OWL", "32", "ontology check %s", fixtures.file("a.ofn", nested) },
    { "nesting in XML", "nested too deeply", "ontology check %s", fixtures.file("a.owx", elements) },
    { "a model's header", "100 MB", "predict %s x", sparse("a.safetensors", "\0\0\0\8\0\0\0\0{", "129M") },
    { "settings in a map", "32", "map %s", fixtures.file("a.csv", settings) },
  } do
    it("names the limit on " .. case[1], function()
      local result = capped(case[3], case[4])
      assert.equal(1, result.status)
      assert.matches(case[2], (result.err:gsub("/%S+", "")), 1, true)
    end)
  end
end)
