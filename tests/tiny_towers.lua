-- A SigLIP, a BERT and a ResNet with random weights, in the files that transformers would save. Each function writes
-- one into a new folder, with any settings replaced, and returns the folder.
local json = require "meniscus.host.json"
local mn = require "meniscus"
local support = require "tests.support"

local tiny = {}

local WIDTH, MLP, LAYERS = 32, 48, 2
local WORDS = { "a", "the", "of", "photo", "crack", "pore", "dark", "round", "long", "thin", "steel", "surface" }
local LETTERS = "abcdefghijklmnopqrstuvwxyz0123456789"

local Model = {}
Model.__index = Model

local function new_model()
  return setmetatable({ random = mn.random(1), weights = {} }, Model)
end

function Model:draw(name, mean, deviation, ...)
  self.weights[name] = self.random:normal(...) * deviation + mean
end

function Model:linear(name, outputs, inputs)
  self:draw(name .. ".weight", 0, inputs ^ -0.5, outputs, inputs)
  self:draw(name .. ".bias", 0, 0.2, outputs)
end

function Model:norm(name, width, gain, bias)
  self:draw(name .. (gain or ".weight"), 1, 0.2, width)
  self:draw(name .. (bias or ".bias"), 0, 0.2, width)
end

function Model:mlp(expand, contract)
  self:linear(expand, MLP, WIDTH)
  self:linear(contract, WIDTH, MLP)
end

function Model:save(settings, changes)
  for key, value in pairs(changes or {}) do
    settings[key] = value
  end
  local folder = support.folder()
  support.write(folder .. "/config.json", json.encode(settings))
  mn.archive.save(folder .. "/model.safetensors", self.weights)
  return folder
end

local function sized(settings)
  settings.hidden_size, settings.intermediate_size = WIDTH, MLP
  settings.num_hidden_layers, settings.num_attention_heads = LAYERS, 2
  return settings
end

-- A protocol buffer of pieces, each with its text, score and type. Returns it and their number.
local function sentencepiece_model()
  local pieces = {}
  local function add(text, kind)
    pieces[#pieces + 1] = string.pack("Bs1", 0x0A, string.pack("<Bs1BfBB", 0x0A, text, 0x15, -1, 0x18, kind or 1))
  end
  add("<pad>", 3)
  add("</s>", 3)
  add("<unk>", 2)
  for _, word in ipairs(WORDS) do
    add("▁" .. word)
  end
  for character in ("▁éσς" .. LETTERS):gmatch(utf8.charpattern) do
    add(character)
  end
  return table.concat(pieces), #pieces
end

-- It reads 32 tokens.
function tiny.siglip(changes)
  local model, vocabulary, count = new_model(), sentencepiece_model()
  for _, tower in ipairs { "text_model", "vision_model" } do
    for number = 0, LAYERS - 1 do
      local layer = ("%s.encoder.layers.%d."):format(tower, number)
      for _, name in ipairs { "q", "k", "v", "out" } do
        model:linear(layer .. "self_attn." .. name .. "_proj", WIDTH, WIDTH)
      end
      model:norm(layer .. "layer_norm1", WIDTH)
      model:norm(layer .. "layer_norm2", WIDTH)
      model:mlp(layer .. "mlp.fc1", layer .. "mlp.fc2")
    end
  end
  model:draw("text_model.embeddings.token_embedding.weight", 0, 1, count, WIDTH)
  model:draw("text_model.embeddings.position_embedding.weight", 0, 0.3, 32, WIDTH)
  model:norm("text_model.final_layer_norm", WIDTH)
  model:linear("text_model.head", WIDTH, WIDTH)
  model:draw("vision_model.embeddings.patch_embedding.weight", 0, 0.1, WIDTH, 3, 8, 8)
  model:draw("vision_model.embeddings.patch_embedding.bias", 0, 0.2, WIDTH)
  model:draw("vision_model.embeddings.position_embedding.weight", 0, 0.3, 16, WIDTH)
  model:norm("vision_model.post_layernorm", WIDTH)
  model:draw("vision_model.head.probe", 0, 1, 1, 1, WIDTH)
  model:draw("vision_model.head.attention.in_proj_weight", 0, 0.2, 3 * WIDTH, WIDTH)
  model:draw("vision_model.head.attention.in_proj_bias", 0, 0.2, 3 * WIDTH)
  model:linear("vision_model.head.attention.out_proj", WIDTH, WIDTH)
  model:norm("vision_model.head.layernorm", WIDTH)
  model:mlp("vision_model.head.mlp.fc1", "vision_model.head.mlp.fc2")
  model:draw("logit_scale", math.log(100), 0, 1)
  model:draw("logit_bias", -10, 0, 1)
  local folder = model:save({
    model_type = "siglip",
    text_config = sized { vocab_size = count, max_position_embeddings = 32 },
    vision_config = sized { image_size = 32, patch_size = 8 },
  }, changes)
  support.write(folder .. "/spiece.model", vocabulary)
  return folder
end

-- It reads 300 tokens.
function tiny.bert(changes)
  local model, vocabulary = new_model(), { "[PAD]", "[UNK]", "[CLS]", "[SEP]", table.unpack(WORDS) }
  for character in (LETTERS:sub(2) .. ",-—σ裂ᄀ"):gmatch(utf8.charpattern) do
    vocabulary[#vocabulary + 1] = character
  end
  for character in (LETTERS .. "σᅡ"):gmatch(utf8.charpattern) do
    vocabulary[#vocabulary + 1] = "##" .. character
  end
  model:draw("bert.embeddings.word_embeddings.weight", 0, 1, #vocabulary, WIDTH)
  model:draw("bert.embeddings.position_embeddings.weight", 0, 0.3, 300, WIDTH)
  model:draw("bert.embeddings.token_type_embeddings.weight", 0, 0.3, 2, WIDTH)
  model:norm("bert.embeddings.LayerNorm", WIDTH, ".gamma", ".beta")
  for number = 0, LAYERS - 1 do
    local layer = ("bert.encoder.layer.%d."):format(number)
    for _, name in ipairs { "self.query", "self.key", "self.value", "output.dense" } do
      model:linear(layer .. "attention." .. name, WIDTH, WIDTH)
    end
    model:norm(layer .. "attention.output.LayerNorm", WIDTH)
    model:norm(layer .. "output.LayerNorm", WIDTH)
    model:mlp(layer .. "intermediate.dense", layer .. "output.dense")
  end
  local settings = sized { model_type = "bert", vocab_size = #vocabulary, max_position_embeddings = 300 }
  local folder = model:save(settings, changes)
  support.write(folder .. "/vocab.txt", table.concat(vocabulary, "\n") .. "\n")
  return folder
end

function tiny.resnet(changes)
  local model, depths, inputs = new_model(), { 1, 2 }, 16
  local function convolution(name, outputs, channels, side)
    model:draw(name .. ".convolution.weight", 0, (channels / 2) ^ -0.5 / side, outputs, channels, side, side)
    model:norm(name .. ".normalization", outputs)
    model:norm(name .. ".normalization", outputs, ".running_var", ".running_mean")
  end
  convolution("resnet.embedder.embedder", inputs, 3, 7)
  for stage, depth in ipairs(depths) do
    for number = 0, depth - 1 do
      local block = ("resnet.encoder.stages.%d.layers.%d."):format(stage - 1, number)
      if number == 0 then
        convolution(block .. "shortcut", 64, inputs, 1)
      end
      convolution(block .. "layer.0", 16, inputs, 1)
      convolution(block .. "layer.1", 16, 16, 3)
      convolution(block .. "layer.2", 64, 16, 1)
      inputs = 64
    end
  end
  return model:save({ model_type = "resnet", embedding_size = 16, depths = depths, hidden_sizes = { 64, 64 } }, changes)
end

return tiny
