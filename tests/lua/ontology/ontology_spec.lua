local json = require "meniscus.host.json"
local mn = require "meniscus"
local support = require "support"

local parse, refuses = mn.ontology.parse, support.refuses

local DEFECTS = [[
# A comment, with a comma
cause: blamed on

crack
  description: a split in the surface
  shape: zigzag or straight, long  # both
  aspect ratio: 12.5
  blamed on: heat
  tiny crack
    aspect ratio: 40
    surface: skin
  wide crack
    open: yes
pore
  shape: round
  caused by: gas
skin
  colour: red
]]

local function names(list)
  local result = {}
  for index, entry in ipairs(list) do
    result[index] = entry.name
  end
  return result
end

describe("an ontology", function()
  local ontology
  before_each(function()
    ontology = parse(DEFECTS)
  end)

  it("has a hierarchy, whose leaves leave out the vocabulary", function()
    assert.same({ "crack", "tiny crack", "wide crack", "pore", "skin" }, ontology:classes())
    assert.same({ "tiny crack", "wide crack", "pore" }, ontology:leaves())
    assert.same({ "tiny crack", "wide crack" }, ontology:leaves { under = "crack" })
    assert.same({ "crack", "pore", "skin" }, ontology:roots())
    assert.same({ "crack" }, ontology:parents("Tiny_Crack"))
    assert.equal("tiny crack", ontology:find("TinyCrack"))
    refuses('no class "pores" (did you mean "pore"?)', ontology.parents, ontology, "pores")
  end)

  it("keeps a defect that causes another among the leaves, and obeys recognise", function()
    assert.same({ "crack", "pore" }, parse "crack\n caused by: pore, gas\npore\n shape: round\ngas":leaves())
    assert.same({ "a" }, parse "a\n recognise: yes\n b\n  recognise: no":leaves())
  end)

  it("inherits attributes, and takes the nearest number", function()
    local attributes = ontology:attributes("tiny crack")
    assert.same({ "aspect ratio", "surface: skin", "shape: straight or zigzag", "shape: long", "blamed on: heat" },
      names(attributes))
    assert.equal(40, attributes[1].value)
    assert.same({ "straight", "zigzag" }, attributes[3].alternatives)
    assert.equal("crack", attributes[3].from)
    assert.same({ "blamed on: heat" }, names(ontology:attributes("tiny crack", { relations = "cause" })))
    refuses('no relation "shap"', ontology.attributes, ontology, "pore", { relations = "shap" })
  end)

  it("walks on through values that are classes, but not in circles", function()
    assert.same({ "aspect ratio", "surface: skin / colour: red", "shape: straight", "shape: zigzag", "shape: long" },
      names(ontology:branches("tiny crack", { relations = "morphology" })))
    assert.same({ "near: b / near: a" }, names(parse "a\n near: b\nb\n near: a":branches("a", { depth = 8 })))
    refuses("depth must be from 1 to 8", ontology.branches, ontology, "pore", { depth = 9 })
  end)

  it("decodes to sentences, by a function that can be replaced", function()
    assert.same({ "Pore has round shape.", "Pore is caused by gas." }, ontology:sentences("pore"))
    assert.equal("Crack: a split in the surface.", ontology:sentences("crack")[1])
    assert.same({ "Pore has skin surface, which has red colour." },
      ontology:sentences("pore", { branches = { ontology:branches("tiny crack")[2] } }))
    assert.same({ "pore=round", "pore=gas" }, ontology:sentences("pore", {
      decode = function(subject, steps)
        return subject .. "=" .. steps[1].value
      end,
    }))
  end)

  it("gives a matrix in which alternatives share and numbers stay", function()
    local matrix = ontology:matrix { relations = { "shape", "aspect ratio" } }
    assert.same({ "aspect ratio", "shape: straight", "shape: zigzag", "shape: long", "shape: round" },
      matrix.attributes)
    assert.same({ { 40, 0.5, 0.5, 1, 0 }, { 12.5, 0.5, 0.5, 1, 0 }, { 0, 0, 0, 0, 1 } }, matrix.values:totable())
  end)

  it("is edited apart from its copy", function()
    local copy = ontology:copy():add_parent("crack", "defect"):remove_class("crack")
    copy:remove_attribute("pore", "shape"):add_attribute("pore", "size", { "tiny", "small" }):set_kind("size", "other")
    assert.same({ "defect" }, copy:parents("wide crack"))
    assert.same({ "caused by: gas", "size: small or tiny" }, names(copy:attributes("pore")))
    assert.equal("other", copy:kind("size"))
    assert.same({}, copy:remove_parent("wide crack", "defect"):parents("wide crack"))
    assert.equal(parse(DEFECTS):text(), ontology:text())
    refuses('has no "shape: round" of its own', copy.remove_attribute, copy, "pore", "shape", "round")
    refuses("cannot be inf", copy.add_attribute, copy, "pore", "size", math.huge)
  end)

  it("merges classes of one name", function()
    ontology:merge(parse "PORE\n description: a hole\n shape: round, deep\npit\n is a: pore")
    assert.equal("a hole", ontology:description("pore"))
    assert.same({ "shape: round", "caused by: gas", "shape: deep" }, names(ontology:attributes("pit")))
  end)

  it("gives one leaf for a cycle, and bears a long chain", function()
    local circular = parse "a\n is a: c\nb\n is a: a\nc\n is a: b, top"
    assert.same({ "a" }, circular:leaves())
    assert.same({ "c", "b", "top" }, circular:ancestors("a"))
    local chain = mn.ontology.new()
    for number = 1, 5000 do
      chain:add_class("c" .. number, { parents = { "c" .. number - 1 } })
    end
    assert.same({ "shape: round" }, names(chain:add_attribute("c0", "shape", "round"):attributes("c5000")))
  end)

  it("reads back whatever names it writes", function()
    local odd = mn.ontology.new()
    for _, name in ipairs { 'a, "b": c', "# x", "- y", "1.5", "yes", "p or q", "<é>", "label", "a b.", "parent",
      "a thin line", "x = y", "p - q", "[a, b]" } do
      odd:add_class(name, { description = '"' .. name, parents = { "Ontology(" } })
      odd:add_attribute(name, name, name):add_attribute(name, "is a", { name, "z" }):add_attribute(name, "n", 0.1)
    end
    local function contents(subject)
      local by_name = {}
      for _, class in ipairs(mn.ontology.overview(subject).details) do
        by_name[class.name] = class
        table.sort(class.attributes, function(a, b)
          return a.name < b.name
        end)
      end
      return by_name
    end
    for _, original in ipairs { odd, ontology, mn.ontology.load("printing") } do
      assert.same(contents(original), contents(parse(original:text())))
      assert.same(contents(original), contents(parse(original:turtle())))
    end
  end)
end)

describe("the notation", function()
  for text, message in pairs {
    ["crack\nshape: round"] = 'line 2, column 1: "shape:" is under no class',
    ['crack\r\n  é: "round'] = "line 2, column 6: expected a value",
    ["crack\n  size: 1,5"] = "line 2, column 9: a number must stand alone",
    ["crack\n  A thin line."] = "line 2, column 3: this reads as a sentence",
    ["crack\n  shape:\n    round"] = "line 2, column 9: expected a value on this line",
    ["crack\n  shape: caf\xE9"] = "line 2 is not UTF-8",
    ["crack\n  a thin dark line"] = "line 2, column 3: this reads as a sentence",
    ["crack\n  description: thin\n    and dark"] = "line 3, column 5: a value cannot run on",
    ["crack\n  shape = round"] = "line 2, column 3: put a class alone on a line",
    ["crack - thin line"] = "line 1, column 1: put a class alone on a line",
    ["crack\n  shape: [thin, long]"] = "without brackets",
    ["crack\n  size: 1\n  size: 2"] = 'line 3, column 9: "crack" has another value for "size"',
    ["crack\n  size: 1e999"] = "line 2, column 9: an attribute's number cannot be inf",
    ["| class |\n|---|\n| crack |"] = "Markdown table",
    ['{"@context": {}}'] = "does not read this syntax",
  } do
    it("says " .. message, function()
      refuses(message, parse, text)
    end)
  end

  it("passes over long runs of blanks, and the byte order mark of a second file", function()
    local gap = (" "):rep(200000)
    local ontology = mn.ontology.parse(("hot%stear\n  shape: long%sarc\n\u{FEFF}pore"):format(gap, gap))
    assert.same({ "hot tear", "pore" }, ontology:classes())
    assert.equal("long arc", ontology:attributes("hot tear")[1].value)
  end)

  it("keeps both of two descriptions", function()
    assert.equal("Thin. Dark.", parse("crack\n  description: Thin.\n  description: Dark."):description("crack"))
  end)
end)

describe("an ontology in CSV", function()
  it("joins the descriptions of a class, however it is spelt", function()
    local ontology = parse '\u{FEFF}Class,Description\r\nCrack,"Thin, dark."\r\ncrack ,Long.\r\n'
    assert.same({ "Crack" }, ontology:classes())
    assert.equal("Thin, dark. Long.", ontology:description("crack"))
  end)

  it("takes words, numbers and ticks, below a title", function()
    local path = support.folder() .. "/defects.csv"
    support.write(path, "Defects\nsize;class;shape;dark\n1,5;a;round or flat;x\n2;b;flat;")
    local matrix = mn.ontology.load(path):matrix()
    assert.same({ "size", "shape: flat", "shape: round", "dark" }, matrix.attributes)
    assert.same({ { 1.5, 0.5, 0.5, 1 }, { 2, 1, 0, 0 } }, matrix.values:totable())
  end)

  it("refuses what it could misread", function()
    refuses('line 4, column 2: "3mm" is not a number', parse, "class,size\na,1\nb,2\nc,3mm")
    refuses("line 2, column 3: this cell has no heading", parse, "class,description\na,thin, dark")
    refuses("must name the columns", parse, "crack,a thin dark line\npore,a small round hole")
    refuses('line 3, column 2: "A" has another value for "size"', parse, "class,size\na,1\nA,2")
    refuses('line 2, column 2: write "1,5" with a point', parse, 'class,size\na,"1,5"')
  end)

  it("knows Y and N from axes, and a misspelt description from an attribute", function()
    local ontology = parse 'class,dark,axis,Descripton\na,Y,Y,"thin, long"\nb,N,Z,'
    assert.same({ "dark", "axis: Y", "axis: Z" }, ontology:matrix().attributes)
    assert.equal("thin, long", ontology:description("a"))
  end)
end)

describe("meniscus ontology", function()
  local function run(words, text)
    local folder = support.folder()
    support.write(folder .. "/defects", text or DEFECTS)
    return support.shell("cd %s && %s ontology " .. words, folder, support.program), folder
  end

  it("shows the tree, the sentences and the matrix", function()
    local result, folder = run "show defects --out matrix.png"
    for _, part in ipairs { "crack\n  tiny crack [1]\n", "\n  Pore has round shape.\n", "\n○ ○ ·  shape: zigzag\n" } do
      assert.truthy(result.out:find(part, 1, true), result.out)
    end
    assert.equal("\137PNG", support.read(folder .. "/matrix.png"):sub(1, 4))
    assert.same({ "crack", "tiny crack", "wide crack", "pore", "skin" },
      json.decode(run "show defects --json".out).classes)
  end)

  it("finds the classes that cannot be told apart", function()
    assert.equal(0, run "check printing".status)
    local result = run("check defects --json", "a\n shape: x\nb\n shape: x\nc\n shape: y\nd\n shape: y\n cause: z\ne")
    local alike = json.decode(result.out).alike
    assert.same({ 1, 2, { "a", "b" }, { "c", "d" } }, { result.status, #alike, alike[1].classes, alike[2].classes })
  end)

  it("leaves out a spreadsheet's totals, notes and row numbers, and says so", function()
    local result = run("convert defects", "id,kind,dark,total,notes\n1,a,1,1,ask Bo\nid,kind,dark,total,notes\n"
      .. "2,b,0,0,\n,Total,1,1,\nSource: the lab book")
    assert.equal("a\n  dark: yes\n\nb\n  dark: no\n", result.out)
    for _, part in ipairs { "line 3 ", "line 5 ", "line 6 ", "column 1,", "column 4,", "column 5,", 'under "kind"' } do
      assert.truthy(result.err:find(part, 1, true), result.err)
    end
  end)

  it("warns of a misspelt parent, and of a first row that may be a class", function()
    assert.matches('did you mean "crack"', run("show defects", "crack\nhairline\n  is a: crak").err)
    assert.matches("taken for the headings", run("show defects", "crack,thin line\npore,round hole").err)
  end)

  it("replaces only files that it wrote, and tells before it tunes", function()
    local _, folder = run "convert defects own.txt"
    assert.equal(0, run(("convert printing %s/own.txt"):format(folder)).status)
    for _, command in ipairs { "convert printing defects", "tune printing --data missing --out defects" } do
      local result, scratch = run(command)
      assert.matches("is not an ontology that Meniscus wrote", result.err)
      assert.equal(DEFECTS, support.read(scratch .. "/defects"))
    end
  end)

  it("converts, but not onto its input", function()
    local _, folder = run "convert defects defects.ttl"
    assert.equal("Turtle", mn.ontology.load(folder .. "/defects.ttl").syntax)
    assert.equal(1, run "convert defects ./defects".status)
  end)
end)
