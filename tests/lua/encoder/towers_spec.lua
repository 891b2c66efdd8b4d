-- Tiny models. The expected tokens and features are what transformers gives for the same files.
local checks = require "tests.tower_checks"
local fixtures = require "fixtures"
local mn = require "meniscus"
local picture = require "tests.tiny_model".picture
local support = require "tests.support"
local tiny = require "tests.tiny_towers"

local siglip, bert, resnet = tiny.siglip(), tiny.bert(), tiny.resnet()
local EXACT, SENTENCE = { precision = "float32" }, checks.SENTENCE

-- Runs a script in a new process with a cache of its own, and returns what it prints.
local function run(program, variables, source, ...)
  local script = fixtures.file("s.lua", "local mn = require 'meniscus' " .. source)
  local form = "env MENISCUS_CACHE=%s " .. variables .. " %s run %s" .. (" %s"):rep(select("#", ...))
  return support.must(form, support.folder(), program, script, ...)
end

describe("tokens", function()
  for _, case in ipairs {
    { "Crème BRÛLÉE", "15 21 36 2 31 23 15 20 36 2 30 16 23 1", "2 17 74 61 69 61 16 74 77 68 61 61 3" },
    { "ΣΑΣ. İ", "15 17 2 18 15 27 2 1", "2 1 1 23 3" },
    { "a\u{200B}b\u{AD}c\tthe\u{A0}pore", "3 2 20 2 21 4 8 1", "2 4 58 59 5 9 3" },
    { "dark—round, x-1", "9 2 36 33 39 32 22 15 42 46 1", "2 10 53 11 51 38 52 42 3" },
    { "裂纹a 가 😀", "15 2 19 15 2 15 2 1", "2 55 1 4 56 94 1 3" },
    { ("x"):rep(101), "15 " .. ("42 "):rep(101) .. "1", "2 1 3" },
    { "$5+a", "15 50 19 1", "2 1 46 1 4 3" },
    { "", "1", "2 3" },
  } do
    it("are the reference's for " .. ("%q"):format(case[1]), function()
      assert.equal(case[2], table.concat(mn.encoder.text(siglip):tokens(case[1]), " "))
      assert.equal(case[3], table.concat(mn.encoder.text(bert):tokens(case[1]), " "))
    end)
  end

  it("keep their case if the vocabulary has capitals", function()
    local folder = tiny.bert()
    support.write(folder .. "/vocab.txt", "[UNK]\r\n[CLS]\r\n[SEP]\r\nÉa\r\nA\r\na\r\n")
    assert.same({ 1, 3, 4, 5, 2 }, mn.encoder.text(folder):tokens("Éa A a"))
  end)
end)

describe("in float32", function()
  it("SigLIP gives the reference's embeddings", function()
    local pooled, encoder = checks.pooled(siglip, picture(32), "float32")
    checks.sampled(pooled, { -0.986, 1.523, -1.732, 0.870, 1.666, 0.423, -0.592, -0.256 }, 0.003)
    assert.same({ name = "pooled", width = 32, kind = "embedding" }, encoder:blocks()[1])
    local text = mn.encoder.text(siglip, EXACT)
    checks.sampled(text:embed { SENTENCE }, { 0.090, -1.955, 0.777, -0.653, 0.016, -1.543, 1.220, -0.932 }, 0.003)
    local scale, bias = text:logit()
    assert.near(100, scale, 1e-4)
    assert.equal(-10, bias)
  end)

  it("BERT gives the reference's, for a sentence and for words in it", function()
    local text = mn.encoder.text(bert, EXACT)
    checks.sampled(text:embed { SENTENCE }, { 0.157, -1.338, -0.553, 0.022, 0.638, 0.543, 1.131, 0.639 }, 0.002)
    local vector = text:embed({ SENTENCE }, { words = { "Hairline  crack" } })
    checks.sampled(vector, { -0.115, -1.514, -0.407, 0.033, 0.604, 0.603, 0.878, 0.816 }, 0.002)
  end)

  it("ResNet gives the reference's features", function()
    local pooled = checks.pooled(resnet, picture(224), "float32")
    checks.sampled(pooled, { 8.271, 2.341, 2.989, 2.084, 2.936, 0.097, 0.000, 12.120 }, 0.002)
  end)
end)

describe("the fastest arithmetic", function()
  local SOURCE = [[
    local out, siglip, bert, resnet = ...
    local image, sentences = mn.image.from_tensor(mn.random(1):uniform(20, 20) * 255, "u8"), {}
    for i = 1, 5 do -- more rows than oneDNN takes at a time
      sentences[i] = ("a dark pore "):rep(2 * i)
    end
    local images, texts = { mn.encoder.open(siglip), mn.encoder.open(resnet) }, mn.encoder.text(siglip)
    mn.archive.save(out, {
      siglip = images[1]:encode(image):slice(1, 1, 32),
      resnet = images[2]:encode(image):slice(1, 1, 64),
      siglip_text = texts:embed(sentences),
      bert = mn.encoder.text(bert):embed(sentences),
    })
    io.write(images[2]:recipe():match("%S+$"), " ", texts:precision())
  ]]
  local function results(variables)
    local out = support.folder() .. "/out"
    local names = run(support.build .. "/tests/meniscus_pretending", variables, SOURCE, out, siglip, bert, resnet)
    return mn.archive.load(out), names
  end
  local exact = results("MENISCUS_PRECISION=float32")

  for _, case in ipairs {
    { "this processor", "" },
    { "VNNI", 2, "int8+float32 float32" },
    { "bfloat16", 3, "int8+bfloat16 bfloat16" },
  } do
    it("is near float32 with " .. case[1], function()
      local fast, names = results("MENISCUS_PRECISION= " .. (case[3] and "PRETENDED_PROCESSOR=" .. case[2] or ""))
      assert.equal(case[3] or names, names)
      for name, most in pairs { siglip = 0.03, resnet = 0.02, siglip_text = 0.01, bert = 0.01 } do
        local difference = fast[name] - exact[name]
        local share = math.sqrt((difference * difference):sum() / (exact[name] * exact[name]):sum())
        assert(share < most, ("%s is off by %g"):format(name, share))
      end
    end)
  end
end)

describe("a text encoder", function()
  it("gives a sentence the same vector in any company", function()
    local source = [[
      local text, sentences = mn.encoder.text((...)), {}
      for i = 1, 40 do
        sentences[i] = ("crack "):rep(i == 20 and 290 or i) .. i
      end
      local all = text:embed(sentences)
      for i, sentence in ipairs(sentences) do
        assert((all:slice(1, i, i) - text:embed { sentence }):abs():max() < 1e-5)
      end
      io.write(table.concat(all:shape(), " "), " ", table.concat(text:embed {}:shape(), " "))
    ]]
    assert.equal("40 32 0 32", run(support.program, "MENISCUS_CACHE=/dev/null", source, bert))
  end)

  it("loads no weights for sentences that are cached, and passes over a damaged note", function()
    local source = [[
      local folder = ...
      local first = mn.encoder.text(folder):embed { "a crack", "a pore" }
      local text = mn.encoder.text(folder)
      local weights <close> = io.open(folder .. "/model.safetensors", "r+b")
      weights:seek("end", -1000) -- spoils them under the open encoder
      weights:write(("\xff"):rep(1000)):flush()
      print((text:embed { "A  PORE" } - first:slice(1, 2, 2)):abs():max())
      os.execute('truncate -s 100 "$MENISCUS_CACHE"/sentences/*')
      print(pcall(text.embed, text, { "a pore" }))
    ]]
    assert.matches("^0.0\nfalse.*hold NaN", run(support.program, "", source, tiny.bert()))
  end)

  it("says when it cuts a sentence short", function()
    local text = mn.encoder.text(siglip)
    local notice, vectors = fixtures.notices(text.embed, text, { ("pore "):rep(40), ("pore "):rep(31) })
    assert.matches("^[^\n]*reads only 32 of the 41 tokens[^\n]*\n$", notice)
    assert.near(0, (vectors:slice(1, 1, 1) - vectors:slice(1, 2, 2)):abs():max(), 1e-5)
  end)

  it("names what is wrong with its input", function()
    local text = mn.encoder.text(bert)
    for _, case in ipairs {
      { "must be a list", "a crack" },
      { "sentence 2 must be a string", { "a", 1 } },
      { "sentence 1 is not UTF-8", { "\xff" } },
      { "the most is 100000", { ("a"):rep(100001) } },
      { "each of the 2 sentences", { "a", "a" }, { words = { "a" } } },
      { 'does not have the words "crack"', { "cracks" }, { words = { "crack" } } },
      { 'does not have the words " "', { "a" }, { words = { " " } } },
      { "comes after the 300 tokens", { ("a "):rep(298) .. "pore" }, { words = { "pore" } } },
    } do
      support.refuses(case[1], text.embed, text, case[2], case[3])
    end
    support.refuses("no logit", text.logit, text)
    support.refuses("use BERT", text.embed, mn.encoder.text(siglip), { "a" }, { words = { "a" } })
    local tower = require "meniscus.native.text_encoder".open(bert, "float32")
    support.refuses("token 999 is not among", tower.embed, tower, { { 999 } }, { 1 }, { 1 })
    support.refuses("a span that lies among them", tower.embed, tower, { { 1 } }, { 1 }, { 2 })
    support.refuses("whole numbers", tower.embed, tower, { { "x" } }, { 1 }, { 1 })
  end)
end)

describe("a model that cannot be run", function()
  it("is refused by name", function()
    local open, text = mn.encoder.open, mn.encoder.text
    for _, case in ipairs {
      { 'type "resnet"; for text, Meniscus runs only "siglip", "bert"', text, resnet },
      { 'type "bert"; for images', open, bert },
      { "unknown text encoder", text, "shape" },
      { "relative_key as its position", text, tiny.bert { position_embedding_type = "relative_key" } },
      { "max_position_embeddings 5000", text, tiny.bert { max_position_embeddings = 5000 } },
      { "patch_size 1 and", open, tiny.siglip { vision_config = { patch_size = 1 } } },
      { "with basic", open, tiny.resnet { layer_type = "basic" } },
      { "unlike ResNet-50", open, tiny.resnet { hidden_sizes = { 64 } } },
    } do
      support.refuses(table.unpack(case))
    end
  end)

  it("has its vocabulary named if that is missing or damaged", function()
    for file, folder in pairs { ["spiece.model"] = tiny.siglip(), ["vocab.txt"] = tiny.bert() } do
      support.refuses(support.write(folder .. "/" .. file, "junk"), mn.encoder.text, folder)
      os.remove(folder .. "/" .. file)
      support.refuses("without its vocabulary", mn.encoder.text, folder)
    end
  end)
end)
