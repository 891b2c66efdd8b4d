-- The network's arithmetic is checked in tests/native/encoder_test.c.
local mn = require "meniscus"
local support = require "tests.support"
local tiny = require "tests.tiny_model"

local function layout(encoder)
  local words = {}
  for i, block in ipairs(encoder:blocks()) do
    words[i] = ("%s %d %s"):format(block.name, block.width, block.kind)
  end
  return table.concat(words, ", ")
end

-- What a new process prints for an expression, with some variables set.
local function printed(variables, expression)
  local source = ("local mn = require 'meniscus' io.write(%s)"):format(expression)
  local script = support.write(support.folder() .. "/s.lua", source)
  return support.must("env " .. variables .. " %s run %s", support.program, script)
end

describe("the shape encoder", function()
  it("needs no weights, and ends with the image's size", function()
    local encoder = mn.encoder.open("shape")
    assert.is_true(mn.encoder.is_ready("shape"))
    assert.equal("", encoder:weights())
    assert.matches("^shape %d+ measures, size 2 size$", layout(encoder))
    local features = encoder:encode(mn.image.from_tensor(mn.tensor.zeros(50, 20), "u8"), mn.view.new())
    assert.equal(encoder:blocks()[1].width + 2, #features)
    assert.near(math.log(20), features[#features - 1], 1e-6)
    assert.near(math.log(50), features[#features], 1e-6)
  end)
end)

describe("a model in a folder", function()
  it("is known by its path and its weights", function()
    local folder = tiny.write()
    local encoder = mn.encoder.open(folder .. "/.", { precision = "float32" })
    assert.equal(support.must("realpath %s", folder), encoder:name() .. "\n")
    assert.equal(support.must("sha256sum <%s", folder .. "/model.safetensors"):sub(1, 64), encoder:weights())
    assert.equal(
      "cls1 16 embedding, mean1 16 embedding, std1 16 embedding, cls2 16 embedding, max2 16 embedding, "
        .. "marks 128 aspect, rings 15 aspect, shape 36 aspect, size 2 size",
      layout(encoder)
    )
    assert.matches("261 features in float32$", tostring(encoder))
    assert.equal(261, #encoder:encode(tiny.picture(224)))
  end)

  it("has another recipe exactly when its features would differ", function()
    local function recipe(folder, precision)
      return mn.encoder.open(folder, { precision = precision or "float32" }):recipe()
    end
    local usual = recipe(tiny.write())
    assert.equal(usual, recipe(tiny.write()))
    assert.not_equal(usual, recipe(tiny.write(), "int8"))
    assert.not_equal(usual, recipe(tiny.write { num_attention_heads = 4 }))
    assert.not_equal(usual, recipe(tiny.write({}, { ["layernorm.bias"] = mn.tensor.ones(16) })))
  end)

  it("follows MENISCUS_PRECISION and DNNL_MAX_CPU_ISA", function()
    local open = ("mn.encoder.open(%q)"):format(tiny.write())
    assert.equal("float32", printed("MENISCUS_PRECISION=float32", open .. ":precision()"))
    assert.equal("float32", printed("MENISCUS_PRECISION= DNNL_MAX_CPU_ISA=SSE41", open .. ":precision()"))
    assert.matches("int7", printed("MENISCUS_PRECISION=int8 DNNL_MAX_CPU_ISA=SSE41", open .. ":recipe()"))
  end)

  it("reads grey that is stored as RGB as grey, but not if the last pixel has colour", function()
    local encoder, grey, colours = mn.encoder.open(tiny.write()), {}, {}
    for y = 1, 70 do
      grey[y], colours[y] = {}, {}
      for x = 1, 70 do
        grey[y][x] = x * y * 7 % 200
        colours[y][x] = { grey[y][x], grey[y][x], grey[y][x] }
      end
    end
    local function features(samples)
      return encoder:encode(mn.image.from_tensor(mn.tensor(samples), "u8"))
    end
    assert.equal(features(grey), features(colours))
    for channel = 2, 3 do
      colours[70][70] = { grey[70][70], grey[70][70], grey[70][70] }
      colours[70][70][channel] = 255
      assert.are_not.equal(features(grey), features(colours))
    end
  end)

  it("has its hash remembered until the file changes", function()
    local folder, cache = tiny.write(), support.folder()
    local function weights()
      return printed("MENISCUS_CACHE=" .. cache, ("mn.encoder.open(%q):weights()"):format(folder))
    end
    support.settle()
    local real, notes = weights(), support.must("ls -i %s/hashes", cache)
    assert.equal(real, weights())
    assert.equal(notes, support.must("ls -i %s/hashes", cache)) -- a note that is written again is another file
    support.must("printf %%064d 0 | dd conv=notrunc of=$(echo %s/hashes/*)", cache)
    assert.equal(real, weights())
    support.must("printf x | dd conv=notrunc bs=1 seek=9000 of=%s/model.safetensors", folder)
    assert.not_equal(real, weights())
  end)

  it("is refused by name if it is of another kind or an unusable size", function()
    for _, case in ipairs {
      { 'type "bert"', { model_type = '"bert"' } },
      { "SwiGLU", { use_swiglu_ffn = "true" } },
      { "with relu", { hidden_act = '"relu"' } },
      { "patch_size 15", { patch_size = 15 } },
      { "of width 0", { hidden_size = "1e30" } },
      { "of width 24", { hidden_size = 24 } },
      { "between 3 heads", { num_attention_heads = 3 } },
      { "layer_norm_eps", { layer_norm_eps = "null" } },
      { "cannot read", { patch_size = "" } },
    } do
      support.refuses(case[1], mn.encoder.open, tiny.write(case[2]))
    end
    support.refuses("config.json", mn.encoder.open, support.folder())
  end)

  it("names the weights that are missing, of the wrong size or not numbers", function()
    for words, folder in pairs {
      ['no tensor "encoder.layer.2.'] = tiny.write { num_hidden_layers = 3 },
      ['"layernorm.bias" are 5 numbers'] = tiny.write({}, { ["layernorm.bias"] = mn.tensor.ones(5) }),
      ['"layernorm.bias" hold NaN'] = tiny.write({}, { ["layernorm.bias"] = mn.tensor.zeros(16) / 0 }),
    } do
      local encoder, image = mn.encoder.open(folder), mn.image.from_tensor(mn.tensor.zeros(2, 1))
      support.refuses(words, encoder.encode, encoder, image)
      support.refuses(words, encoder.encode, encoder, image)
    end
  end)
end)

describe("mn.encoder.open", function()
  it("refuses what is neither a folder nor a hub's name", function()
    for _, name in ipairs { "", "vgg", "a/b/c", "../b", "a/..", "/no/such", "a b/c" } do
      support.refuses("unknown encoder", mn.encoder.open, name)
    end
    support.refuses("choose fastest, float32 or int8", mn.encoder.open, "shape", { precision = "half" })
  end)
end)

describe("DINOv2-small", function()
  it("gives the features that transformers gives", function()
    local ready, exact = pcall(mn.encoder.open, "dinov2-small", { precision = "float32" })
    if not ready and tostring(exact):find("cannot download") then
      return pending("the model is not on this machine, and cannot be downloaded")
    end
    -- Every 64th feature of each block, from Dinov2Model's hidden states for the same pixels.
    local expected = mn.tensor {
      { -0.261, -1.865, -2.301, 0.284, -0.176, -0.055 },
      { -0.122, 3.217, -0.665, 2.022, 0.862, 4.046 },
      { 1.538, 3.128, 1.011, 1.630, 2.057, 1.252 },
      { -1.723, -0.640, 2.956, 0.816, -0.930, 0.197 },
      { 2.477, 4.724, 2.982, 6.057, 3.012, 3.535 },
    }
    local function blocks(encoder)
      return encoder:encode(tiny.picture(224)):slice(1, 1, 5 * 384):reshape(5, 384)
    end
    local features = blocks(exact)
    assert.near(0, (features:take({ 1, 65, 129, 193, 257, 321 }, 2) - expected):abs():max(), 0.02)
    local cosines = (features:normalise(2) * blocks(mn.encoder.open(nil, { precision = "int8" })):normalise(2)):sum(2)
    assert.is_true(cosines:min() > 0.995)
  end)
end)
