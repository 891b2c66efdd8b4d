-- Fails the first of our allocations in a piece of work, then the second, and so on until it runs clean.
local bindings = require "robustness.bindings"
local fixtures = require "fixtures"
local mn = require "meniscus"
local support = require "support"
local tiny = require "tests.tiny_towers"

local allocator = assert(rawget(_G, "allocator"), "run this with build/tests/meniscus_failing")

local function live()
  collectgarbage()
  collectgarbage()
  return allocator.live()
end

-- Returns the number of allocations that were failed.
local function exhaust(name, work, ...)
  work(...)
  local before = live()
  for allocation = 1, math.huge do
    allocator.fail(allocation)
    local done, problem = pcall(fixtures.notices, work, ...)
    if not allocator.fail(0) then
      assert.equal(before, live(), name .. " leaks")
      return allocation - 1
    end
    assert(done or problem:find("not enough memory"), ("%s, allocation %d: %s"):format(name, allocation, problem))
  end
end

describe("when memory runs out", function()
  setup(bindings.enter_scratch)
  before_each(bindings.values)

  it("the count of live allocations can tell a leak", function()
    local before = live()
    local kept = mn.tensor.zeros(3)
    assert.is_true(live() > before)
    kept:free()
    assert.equal(before, live())
  end)

  it("each binding says so, and leaks nothing", function()
    local random, values, failed = mn.random(3), bindings.values(), 0
    for _, binding in ipairs(bindings.all()) do
      bindings.explore(binding, values, random, bindings.frees(binding) and 0 or 200, function(arguments, done)
        local function call()
          binding.call(table.unpack(arguments, 1, arguments.n))
        end
        if done and pcall(call) then
          failed = failed + exhaust(binding.name, call)
          return true
        end
      end)
    end
    assert.is_true(failed > 300)
  end)

  it("so does reading and using an ontology", function()
    for _, text in ipairs {
      "a\n near: b or c\n b\n  label: bee\n  near: a\n  d",
      "<urn:a> a <http://www.w3.org/2002/07/owl#Class> ; <urn:size> 2 .",
      '<Ontology><SubClassOf><Class IRI="a"/><Class IRI="b"/></SubClassOf><Literal>c</Literal></Ontology>',
    } do
      assert.is_true(exhaust(text, function()
        local ontology = mn.ontology.parse(text):copy()
        ontology:branches("a")
        ontology:matrix()
        ontology:remove_class(ontology:find("b") or "a")
      end) > 20)
    end
  end)

  it("so does reading each image format", function()
    for _, options in ipairs {
      "a.jpg",
      "-colorspace CMYK b.jpg",
      "-depth 16 -orient RightTop -define tiff:tile-geometry=16x16 a.tif",
      "-type Palette a.bmp",
      "a.pgm",
      "-alpha on -interlace PNG a.png",
    } do
      support.must("convert image.png " .. options)
      assert.is_true(exhaust(options, mn.image.read, options:match("%S+$")) > 0)
    end
  end)

  it("so does encoding a pool, with a damaged image in it", function()
    support.must("mkdir more && convert image.png '(' image.png -flip ')' more/stack.tif")
    support.must("head -c 200 image.png >more/half.png")
    local seed = 0
    assert.is_true(exhaust("a pool", fixtures.notices, function()
      seed = seed + 1
      support.write("more/new.pgm", "P2 2 2 255 0 255 0 " .. seed % 255 .. " " .. ("\n"):rep(seed // 255))
      mn.pool.open("more", { encoder = "shape" }):features()
    end) > 20)
  end)

  it("so do the networks", function()
    local image = mn.image.from_tensor(mn.tensor.identity(4) * 255, "u8")
    assert.is_true(exhaust("networks", function()
      local graph = mn.graph.pixels(image, { silhouette = true })
      local graphs = { graph, graph, graph, graph }
      local network = mn.gcn.new { channels = 2 }:tune(graphs, { 1, 2, 1, 2 }, { iterations = 2 })
      network:backward(graphs, network:embed { graph }:take { 1, 1, 1, 1 })
    end) > 50)
  end)

  it("so do the pretrained towers", function()
    local image = mn.image.read("image.png")
    local siglip, bert, resnet = tiny.siglip(), tiny.bert(), tiny.resnet { depths = { 1 } }
    local sentences = 0
    local function embed(folder)
      sentences = sentences + 1 -- one that the cache lacks
      mn.encoder.text(folder):embed { "crack " .. sentences }
    end
    local function encode(folder)
      mn.encoder.open(folder):encode(image)
    end
    assert.is_true(exhaust("SigLIP's text", embed, siglip) > 50 and exhaust("BERT", embed, bert) > 50)
    assert.is_true(exhaust("SigLIP", encode, siglip) > 50 and exhaust("ResNet", encode, resnet) > 50)
  end)

  it("so does a whole job", function()
    local project = mn.open("table.csv")
    assert.is_true(exhaust("export", function()
      project:export("exported")
      mn.model.load("exported"):predict("table.csv"):save("predictions.csv")
    end) > 100)
  end)
end)
