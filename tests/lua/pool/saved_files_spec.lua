-- Every reader of users' text, on files as people, Windows, spreadsheets, R and NumPy save them.
local fixtures = require "fixtures"
local json = require "meniscus.host.json"
local mn = require "meniscus"
local support = require "support"

local file, refused = fixtures.file, fixtures.refused

local folder = support.folder()
mn.folders.make(folder .. "/day 1")
for seed, name in ipairs { "day 1/café.png", "b.png", "c.png", "c.tif" } do
  support.must("convert -seed %s -size 16x12 plasma: -depth 8 %s", seed, folder .. "/" .. name)
end

local function new_project(options)
  options = options or {}
  options.encoder, options.project = "shape", support.folder()
  return mn.open(folder, options)
end

-- The labels that a table gives, by file, and what was said about it.
local function taught(bytes)
  local project, labels = new_project(), {}
  local said = fixtures.notices(project.teach, project, file("labels.csv", bytes))
  for _, label in ipairs(project:labels()) do
    labels[label.file] = label.label
  end
  return labels, said
end

local function features(bytes)
  local said, pool = fixtures.notices(mn.pool.open, file("features.csv", bytes))
  return pool.table, said
end

local function command(arguments)
  return function(path)
    error(support.shell("%s " .. arguments, support.program, path).err)
  end
end

describe("a file that is not UTF-8 text", function()
  local TABLES = {
    labels = function(path)
      new_project():teach(path)
    end,
    features = mn.open,
    attributes = mn.ontology.load,
    settings = command "map %s --class label --settings x",
    groups = function(path)
      new_project { group = path }
    end,
  }
  -- The first bytes of what LibreOffice Calc 7.4 saves, and its CSV when no character set is chosen.
  local WORKBOOKS = {
    xlsx = "PK\3\4\x14\0\8\8\8\0",
    ods = "PK\3\4\x14\0\0\8\0\0",
    xls = "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1\0\0",
  }
  local WESTERN = "file,label\nb.png,pore\nc.png,D\xE9faut\n"

  for what, read in pairs(TABLES) do
    it("is told how to become a table of " .. what, function()
      for extension, bytes in pairs(WORKBOOKS) do
        refused('Open it, and save it (or its sheet) as "CSV UTF-8"', read, file("t." .. extension, bytes))
      end
      for _, bytes in ipairs { WESTERN, (WESTERN:gsub("\n", "\r")) } do
        refused('line 3 is not UTF-8 text; save the file as "CSV UTF-8"', read, file("t.csv", bytes))
      end
    end)
  end

  it("is refused as a script, which may have a byte order mark and CRLF", function()
    local notepad = file("s.lua", "\xFF\xFE" .. ("return 1"):gsub(".", "%0\0"))
    refused("s.lua line 1 is not UTF-8", command "run %s", notepad)
    refused("s.lua line 1 is not UTF-8", new_project().next, new_project(), 1, notepad)
    local script = file("s.lua", "\u{FEFF}#!/usr/bin/meniscus run\r\nprint('é')\r\nerror('here')\r\n")
    local result = support.shell("%s run %s", support.program, script)
    assert.equal("é\n", result.out)
    assert.matches("s.lua:3: here", result.err)
    local strategy = file("s.lua", "\u{FEFF}return function(round, n)\r\nreturn round:best(round.density, n)\r\nend")
    assert.equal(2, #new_project():next(2, strategy))
  end)
end)

describe("labels as people save them", function()
  local expected = { ["day 1/café.png"] = "crack", ["b.png"] = "crack" }
  for name, bytes in pairs {
    ["from LibreOffice, with all text quoted"] = '"file";"label"\n"day 1/café.png";"crack"\n"b.png";"crack"\n',
    ["with Excel's line for the separator"] = "sep=;\r\nfile;label\r\ncafé.png;crack\r\nb.png;crack\r\n",
    ["joined end to end"] = "\u{FEFF}file,label\ncafé.png,crack\n\u{FEFF}file,label\nb.png,crack\n",
    ["with a path that Windows copied"] = 'file,label\n"""D:\\old\\day 1\\café.png""",crack\n\u{202A}b.png,crack\n',
    ["with a Mac's accents, and no extension"] = "file,label\ncafe\u{301}.png,crack\nb,crack\n",
    ["with wide and invisible letters"] = "file,label\ncafé.png,crack\nb.png,ｃｒａｃｋ\u{200B}\n",
  } do
    it("are the same " .. name, function()
      assert.same(expected, (taught(bytes)))
    end)
  end

  it("make no class of a missing value, and guess no extension", function()
    local labels, said = taught("file,label\ncafé.png,#N/A\nb.png,nan\nc.png,Na\nc.tif,cant tell\n")
    assert.same({ ["c.png"] = "Na", ["c.tif"] = "can't tell" }, labels)
    assert.matches('line 2: "#N/A" stands for a missing value.*line 3: "nan"', said)
    refused('more than one image in ' .. folder .. ' goes by "c"', taught, "file,label\nc,crack\n")
  end)

  it("are told of a new class that only punctuation sets apart, and of a control character", function()
    local _, said = taught("file,label\ncafé.png,crack\nb.png,Crack.\nc.png,bad_image\nc.tif,cracks\n")
    assert.equal('meniscus: "Crack." is a new class (did you mean "crack"?)\n'
      .. 'meniscus: "bad_image" is a new class (did you mean "bad image"?)\n', said)
    refused("holds a control character", taught, "file,label\nb.png,\27[32mcrack\n")
  end)

  it("answer an audit under respelt names", function()
    local project = new_project()
    project:teach { ["b.png"] = "crack", ["c.png"] = "pore" }
    local _, audit = fixtures.notices(project.audit, project)
    local answers = file("answers.csv", "File;Label\r\nDay 1\\cafe\u{301}.png;pore\r\nc.tif;#N/A\r\n")
    fixtures.notices(audit.answer, audit, answers)
    assert.same({ 1, "c.tif" }, { #audit:pending(), audit:pending()[1].file })
  end)

  it("may be 50,000", function()
    local path, lines = file("rows.npy", ""), { "file,label" }
    for row = 1, 50000 do
      lines[row + 1] = row .. (row % 100 == 0 and ",flaw" or ",sound")
    end
    mn.random(1):normal(50000, 2):save(path)
    local project = mn.open(path)
    assert.equal(50000, project:teach(file("labels.csv", table.concat(lines, "\n"))).new)
    local classes = project:status { counts_only = true }.classes
    assert.same({ { name = "sound", labels = 49500 }, { name = "flaw", labels = 500 } }, classes)
  end)
end)

describe("NA in a table", function()
  local DOUBT = "line 2, column 2: NA may be a name or a missing value"

  it("is a class in quotes, and missing where R leaves it bare", function()
    local labels, said = taught('"","file","label"\n"1","b.png","NA"\n"2","c.png",NA\n"3","c.tif", "NaN"\n')
    assert.same({ ["b.png"] = "NA", ["c.tif"] = "NaN" }, labels)
    assert.matches('line 3: "NA" stands for a missing value', said)
  end)

  it("is missing among numbers", function()
    assert.same({ ["c.png"] = "1" }, (taught("file,label\nb.png,NA\nc.png,1\n")))
  end)

  it("is refused where it may be either", function()
    refused(DOUBT, taught, 'file,label\n"b.png",NA\nc.png,pore\n')
    refused(DOUBT, taught, "file,label\nb.png,NA\n")
    refused(DOUBT, features, "x,label\n1,NA\n2,pore\n")
    refused(DOUBT, mn.ontology.parse, "class,parent\nflaw,NA\npore,flaw\n")
    refused(DOUBT, mn.map.read, file("t.csv", "x,y\n1,NA\n2,b\n"), { class = "y", settings = { "x" } })
  end)

  it("reads back as the class that was exported", function()
    local project, path = new_project(), support.folder() .. "/labels.csv"
    local labels = { ["b.png"] = "NA", ["c.png"] = "nan" }
    project:teach(labels)
    project:export_labels(path)
    assert.same(labels, (taught(support.read(path))))
  end)

  it("makes no parent, description or attribute in an ontology from R", function()
    local _, ontology = fixtures.notices(mn.ontology.parse,
      '"class","parent","description","size","from"\n"flaw",NA,NA,NA,NA\n"pore","flaw","a hole",2,"NA"\n')
    assert.equal("flaw\n\npore\n  is a: flaw\n  description: a hole\n  size: 2\n  from: NA\n", ontology:text())
  end)

  it("loses no row of a map as a quoted class, and nor does sodium as a setting", function()
    local rows = '1,Na,"NA"\n2,K,"NA"\n3,Na,"NA"\n4,K,b\n5,Na,b\n6,K,b\n'
    local path = file("t.csv", "x,ion,y\n" .. rows:rep(3) .. "NA,K,b\n")
    local _, map = fixtures.notices(mn.map.read, path, { class = "y", settings = { "x", "ion" } })
    assert.equal(18, map:summary().rows)
  end)
end)

describe("a class that holds 99%", function()
  it("does not hide the other from the first questions, or from the predictions", function()
    local path, random = file("rows.npy", ""), mn.random(1)
    mn.tensor.concat({ random:normal(5, 4) + 8, random:normal(495, 4) }):save(path)
    local project = mn.open(path)
    for _ = 1, 3 do
      for _, name in ipairs(project:next(5)) do
        project:teach { [name] = tonumber(name) <= 5 and "flaw" or "sound" }
      end
    end
    local predictions = project:predict()
    for row = 1, 500 do
      assert.equal(row <= 5 and "flaw" or "sound", (predictions:of(tostring(row))))
    end
  end)
end)

describe("a table of groups", function()
  local function grouped(bytes)
    local _, project = fixtures.notices(new_project, { group = file("groups.csv", bytes) })
    return select(2, project.pool:groups())
  end

  it("joins no images by a missing value, and refuses what it could misread", function()
    assert.equal(3, grouped('"file","group"\n"café.png",NA\n"b.png",NA\n"c.png","x"\n"c.tif","X"\n'))
    assert.equal(2, grouped('file,group\ncafé.png,"NA"\nb.png,"NA"\nc.png,EU\nc.tif,EU\n'))
    refused("line 2 has more cells", grouped, "file,group\nb.png,1,5\nc.png,1,7\n")
    refused('line 3: b.png is in the group "x" already', grouped, "file,group\nb.png,x\nb.png,y\n")
  end)
end)

describe("numbers as people save them", function()
  it("lose no first row that has a gap, and gain no total", function()
    refused('line 2, column b: "n/a"', features, "a,b\n1,n/a\n4,5\n7,8\n")
    refused('line 2, column b: "NA"', features, "a,b,c,d\n1,NA,NA,NA\n4,5,6,1\n7,8,9,1\n")
    refused("line 2 has 3 cells, and needs a heading for each", features, '"a","b"\n"r1",1,2\n"r2",3,4\n')
    assert.matches("line 1 is taken as headings", select(2, features("1,high\n4,5\n7,8\n")))
    assert.equal(mn.tensor { { 1, 2 }, { 3, 4 } }, features("name,a,b\nx,1,2\ny,3,4\nTotal,4,6\n").rows)
    assert.equal(2, #features("label,a,b\nx,1,2\nmean,3,4\n").rows)
    assert.same({ "", "x" }, features('"","a","label"\n"1",1,NA\n"2",3,"x"\n').labels)
  end)

  it("are told how to leave NumPy", function()
    local spaced = file("rows.txt", "1.0e+00 2.0e+00\n3.0e+00 4.0e+00\n")
    refused("with commas, semicolons or tabs between them", mn.pool.open, spaced)
    refused("numpy.save", mn.pool.open, file("rows.npz", "PK\3\4"))
  end)

  it("are refused as attributes if a mark may set off thousands", function()
    refused('line 2, column size: the mark in "1,250"', mn.ontology.parse, "class\tsize\na\t1,250\nb\t900\n")
    refused("different decimal marks", mn.ontology.parse, "class;size\na;1.250\nb;2,5\n")
    refused("without a thousands separator", mn.ontology.parse, 'class,size\na,"1,200.5"\nb,"3,400.5"\n')
  end)

  it("may have a typeset minus as attributes", function()
    assert.equal(-2.5, mn.ontology.parse("class;size\na;−2,5\nb;−3\n"):attributes("a")[1].value)
  end)

  it("give a map the same settings, whatever the case of texts and the width of brackets", function()
    local function settings(heading, water)
      local rows = ("1,oil,a\n2,%s,a\n3,oil,b\n4,%s,b\n5,oil,b\n"):format(water, water)
      local path = file("t.csv", heading .. ",ink,y\n" .. rows:rep(3))
      return json.encode(mn.map.read(path, { class = "y", settings = { "x", "ink" } }):summary().settings):lower()
    end
    assert.equal(settings("x (mm)", "water"), settings("x（mm）", "Water"))
  end)

  it("are refused as settings if a sign trails, or only some are percentages", function()
    local map = command "map %s --class y --settings x"
    refused('line 3, column x: "2.5-"', map, file("t.csv", "x,y\n1,a\n2.5-,b\n3-,a\n4-,b\n5-,a\n"))
    refused('line 4, column x: "0.07"', map, file("t.csv", "x,y\n5%,a\n6%,b\n0.07,a\n8%,b\n9%,a\n"))
  end)
end)

describe("features that were saved as .npy", function()
  local pool, out = mn.pool.open(folder, { encoder = require "tiny_model".write() }), support.folder()

  it("have the names and blocks that they have as CSV, until the rows change", function()
    pool:save_features(out .. "/f.npy")
    pool:save_features(out .. "/f.csv")
    local matrix, sheet = mn.pool.open(out .. "/f.npy"), mn.pool.open(out .. "/f.csv")
    assert.same({ sheet:blocks(), sheet:names() }, { matrix:blocks(), matrix:names() })
    assert.equal(pool:features { (pool:find("b.png")) }, matrix:features { (matrix:find("b.png")) })

    mn.tensor.load(out .. "/f.npy"):take({ 2, 1, 3, 4 }):save(out .. "/f.npy")
    local said, shuffled = fixtures.notices(mn.pool.open, out .. "/f.npy")
    assert.matches("f.json does not describe the rows", said)
    assert.is_nil(shuffled:find("b.png"))
  end)

  it("leave another kind of JSON alone", function()
    support.write(out .. "/tasks.json", json.encode { { id = 1 } })
    refused("tasks.json is in the way", pool.save_features, pool, out .. "/tasks.npy")
    mn.tensor { { 1 }, { 2 } }:save(out .. "/tasks.npy")
    assert.equal("", (fixtures.notices(mn.pool.open, out .. "/tasks.npy")))
  end)
end)
