-- Input past the limits of docs/limits.md, in a process that may have 1 GB of address space.
local fixtures = require "fixtures"
local mn = require "meniscus"
local support = require "support"
local tiny = require "tiny_model"
local towers = require "tiny_towers"

local file = fixtures.file

local function capped(arguments, ...)
  return support.shell("cd %s && ulimit -v 1048576 && %s " .. arguments, support.folder(), support.program, ...)
end

-- A file that starts so, and takes no room for the rest.
local function sparse(name, start, size)
  local path = file(name, start)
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

-- A TIFF's first page, and then directories with no entries.
local function stack(pages)
  local parts = { "II*\0\8\0\0\0\4\0" }
  for _, tag in ipairs { 256, 257, 273, 279 } do
    parts[#parts + 1] = string.pack("<I2I2I4I4", tag, 4, 1, 1)
  end
  for page = 2, pages do
    parts[#parts + 1] = string.pack("<I4I2", 50 + 6 * page, 0)
  end
  return file("a.tif", table.concat(parts) .. "\0\0\0\0")
end

-- 501,000 frames.
local function video(extension)
  local path = support.folder() .. "/a." .. extension
  support.must("ffmpeg -v error -f lavfi -i color=s=16x16:r=1000 -frames:v 1000 -c:v mpeg4 %s.mp4", path)
  support.must("ffmpeg -v error -stream_loop 500 -i %s.mp4 -c copy %s", path, path)
  return path
end

local function matlab(rows, columns)
  local array = string.pack("<I4I4I4I4 I4I4i4i4 I2I2c4 I4I4", 6, 8, 6, 0, 5, 8, rows, columns, 1, 1, "a", 9, 0)
  return file("a.mat", string.pack("<c124c4I4s4", "MATLAB 5.0 MAT-file", "\0\1IM", 14, array))
end

-- Each case is a limit, the words that name it, a command, and the command's last argument.
local function refuses(cases)
  for _, case in ipairs(cases) do
    it("names the limit on " .. case[1], function()
      local result = capped(case[3], case[4])
      assert.equal(case.status or 1, result.status)
      assert.matches(case[2], (result.err:gsub("/%S+", "")), 1, true)
    end)
  end
end

local function call(limit, words, code, ...)
  return { limit, words, "run %s", file("a.lua", code:format(...)) }
end

describe("under a memory cap, the program", function()
  it("starts no threads for linear algebra, and does a small job", function()
    local threads = file("threads.lua", "io.write(io.open('/proc/self/status'):read('a'))")
    assert.matches("\nThreads:\t1\n", capped("run %s", threads).out)
    local frames, classes = fixtures.frames(6)
    mn.open(frames, { encoder = tiny.write() }):teach(classes)
    assert.equal(support.must("%s predict %s", support.program, frames), capped("predict %s", frames).out)
  end)

  it("counts a class once, however often an ontology declares it", function()
    local path = file("a.omn", "Ontology:\n" .. ("Class: a\n"):rep(150001))
    assert.equal("1\n", capped("run %s %s", file("a.lua", "print(#mn.ontology.load(...):classes())"), path).out)
  end)

  local FRAME = 'mn.image.from_tensor(mn.tensor.zeros(9, 9), "u8")'
  local dots = file("a.pgm", "P5 900 900 255\n" .. (("\0\0\0\255\255\255"):rep(450) .. ("\255"):rep(2700)):rep(150))
  refuses {
    { "pixels", "limit of 268 megapixels", "next %s", sparse("a.pgm", "P5 40000 40000 255\n", "1601M") },
    { "an image's side", "1000000 on a side", "next %s", sparse("a.pgm", "P5 1000001 1 255\n", "1M") },
    { "pages", "limit of 500000 pages", "next %s", stack(500001) },
    { "frames that a header counts", "limit of 500000 frames", "next %s", video "mp4" },
    { "frames that none does", "limit of 500000 frames", "next %s", video "mkv" },
    { "objects", "limit of 20000", "cut %s --out crops --least-area 1", dots:match("^.*/") },
    call("a crop that follows", "limit of 4096 pixels", "mn.view.new():with { follow = { 8, 4097 } }"),
    call("a filter's radius", "1000", FRAME .. ":filter('box', 1001)"),
    call("a median's radius", "15", FRAME .. ":filter('median', 16)"),
  }

  local rows = fixtures.table(1001, 1)
  mn.open(rows):teach { ["1"] = "a", ["2"] = "b" }
  local teach = "teach " .. rows .. " %s"
  refuses {
    { "a table's bytes", "1 GB", "next %s", sparse("a.csv", "x,y\n1,2\n", "1025M") },
    { "a pipe", "256 MB for a pipe", teach .. " </dev/zero", "-" },
    { "the rows above a header", "first 50 rows", teach, file("a.csv", ("note\n"):rep(50) .. "file,label\n1,a\n") },
    { "a table's columns", "20000 columns", "next %s", file("a.csv", ("1,"):rep(20001)) },
    { "a large table's columns", "20000 columns", "next %s", sparse("a.csv", ("1,"):rep(1000000), "1000M") },
    { "features in a .npy", "20000 features", "next %s", npy("20000, 20001", 4 * 20000 * 20001) },
    { "a feature's size", "beyond 1e+15", "next %s", file("a.csv", "x,y\n1,2\n3,2e15\n") },
    { "classes", "1000", teach, file("a.csv", numbered("#,class #\n", 1001)) },
    { "a class's name", "200", teach, file("a.csv", "1," .. ("a"):rep(201)) },
    { "Label Studio's JSON", "512 MB", teach, sparse("a.json", "[", "513M") },
    { "nesting in JSON", "more than 100 deep", teach, file("a.json", ("["):rep(102) .. ("]"):rep(102)) },
    { "nesting in JSON, past jansson's own", "more than 100 deep", teach, file("a.json", ("["):rep(100000)) },
    { "an audit", "at most 10000", "audit %s -n 10001", rows },
    { "shards", "up to 10000", "predict %s --shard 1/10001", rows, status = 2 },
  }

  local check = "ontology check %s"
  for syntax, form in pairs {
    ["the notation"] = { "", "c#\n" },
    ["CSV"] = { "class,size\n", "c#,1\n" },
    ["Turtle"] = { "@prefix : <urn:d> .\n", ":c# rdf:type owl:Class ;\n" },
    ["RDF/XML"] = { '<rdf:RDF xmlns="urn:d">\n', '  <owl:Class rdf:about="c#"/>\n' },
    ["OWL/XML"] = { "<Ontology>\n", '  <Class IRI="c#"/>\n' },
    ["functional syntax"] = { "Ontology(\n", "Declaration(Class(<c#>))\n" },
    ["Manchester syntax"] = { "Ontology:\n", "Class: c#\n" },
  } do
    local path = file("a.owl", form[1] .. numbered(form[2], 150001))
    refuses { { "classes in " .. syntax, "limit of 150000", check, path } }
  end
  local nested = "Ontology(SubClassOf(<a> " .. ("ObjectComplementOf("):rep(100000)
  local entities = ('<!DOCTYPE r [<!ENTITY a "%s">]><Ontology>%s'):format(("x"):rep(10000), ("&a;"):rep(10000))
  local tangle = numbered("c#\n  r: c1, c2, c3, c4, c5, c6, c7, c8, c9, c10, c11, c12\n", 12)
  refuses {
    call("classes that are added", "150000", 'local o = mn.ontology.new().graph for i = 1, 150001 do %s end',
      'o:add_class(o:term("c" .. i, "c"))'),
    { "an ontology's bytes", "256 MB", check, sparse("a.owl", "Ontology(", "257M") },
    { "nesting in OWL", "32", check, file("a.ofn", nested) },
    { "nesting in XML", "256 deep", check, file("a.owx", "<Ontology>" .. ("<a>"):rep(100000)) },
    { "equivalents", "most is 100", check, file("a.ofn", "Ontology(EquivalentClasses(" .. ("<a>"):rep(101) .. "))") },
    { "entities", "ten times", check, file("a.owx", entities) },
    call("steps", "1 to 8", 'mn.ontology.parse("a"):branches("a", { depth = 9 })'),
    call("walks", "100000", 'mn.ontology.parse(%q):branches("c1", { depth = 8 })', tangle),
    call("cells", "268435456", "mn.ontology.parse(%q):matrix()", numbered("c#\n  r: v#\n", 16385)),
  }

  local function map(limit, words, count, lines, more)
    local settings = numbered("s#,", count)
    local command = ("map %%s --class y --settings %s %s"):format(settings:sub(1, -2), more or "")
    return { limit, words, command, file("a.csv", settings .. "y\n" .. lines) }
  end
  local slices = "--x s1 --y s2 --slice s3=" .. numbered("#,", 24) .. "25"
  refuses {
    map("a map's rows", "1000000 rows", 1, ("1,a\n"):rep(3000000)),
    map("its settings", "1 to 32 settings", 33, numbered(("#,"):rep(33) .. "a\n", 9)),
    map("a setting's texts", "over 30", 1, numbered("t#,a\n", 31)),
    map("all of its texts", "over 100", 4, numbered("t#,t#,t#,t#,a\nt#,t#,t#,t#,b\n", 30)),
    map("its classes", "over 50", 1, numbered("#,c#\n", 51)),
    map("its panels", "24 panels", 3, numbered("#,1,#,a\n1,#,#,b\n", 25), slices),
  }

  local function encoder(limit, words, folder)
    return call(limit, words, "mn.encoder.open(%q)", folder)
  end
  refuses {
    encoder("layers", "2 to 128", tiny.write { num_hidden_layers = 129 }),
    encoder("a transformer's width", "4096", tiny.write { hidden_size = 4112 }),
    encoder("DINOv2's patches", "7", tiny.write { patch_size = 4 }),
    encoder("SigLIP's images", "1024", towers.siglip { vision_config = { image_size = 2048 } }),
    encoder("ResNet's blocks", "64", towers.resnet { depths = { 65, 1 } }),
    call("a sentence", "100000", 'mn.encoder.text(%q):embed { ("a"):rep(100001) }', towers.bert()),
    { "a model's header", "100 MB", "predict %s x", sparse("a.safetensors", "\0\0\0\8\0\0\0\0{", "129M") },
  }

  local greedy = file("a.lua", "return { sample = 5001, choose = print }")
  local FIT = "mn.mlp.fit(mn.tensor { { 1 }, { 2 } }, { 1, 2 }, { hidden = { %s } })"
  refuses {
    call("axes", "1 to 4 lengths", "mn.tensor.zeros(1, 1, 1, 1, 1)"),
    call("a tensor's elements", "2147483647", "mn.tensor.zeros(1 << 16, 1 << 15)"),
    call("indices", "2147483647", "mn.indices.range(1 << 31)"),
    call("a search's input", "1e18", "mn.graph.nearest(mn.tensor { { 1e18 }, { 1e18 } }, { k = 1 })"),
    call("hidden layers", "8", FIT, ("1,"):rep(9)),
    call("parameters", "268435456", FIT, "1 << 15, 1 << 15"),
    call("nodes", "2048", "mn.graph.pixels(" .. FRAME .. ", { nodes = 2049 })"),
    { "a sample", "5000", "next " .. rows .. " --strategy %s", greedy },
    { "a script", "256 MB", "run %s", sparse("a.lua", "", "257M") },
    call("seen classes", "4096", "local x = mn.random(1):normal(4097, 2) mn.zsl.fit(x, mn.indices.range(4097), x)"),
    call("a MATLAB variable", "2^29", 'require "meniscus.host.matlab".read(%q, "a")', matlab(1 << 15, 1 << 15)),
  }

  local function figure(limit, words, code)
    local many = "local function many(n, item) local list = {} for i = 1, n do list[i] = item end return list end"
    return call(limit, words, "%s mn.plot.%s:save('a.png')", many, code)
  end
  refuses {
    figure("a figure's side", "8000", "lines({ y = { 1, 2 } }, { width = 8001 })"),
    figure("series", "1000", "lines(many(1001, { y = { 1 } }))"),
    figure("images in a sheet", "1000", "sheet(many(1001, " .. FRAME .. "))"),
    figure("classes in a figure", "10000", "scatter { x = { 1 }, y = { 1 }, classes = { 10001 } }"),
    figure("bars", "5000", "bar { y = mn.tensor.zeros(5001) }"),
    figure("bins", "2000", "histogram({ x = { 1, 2 } }, { bins = 2001 })"),
  }
end)
