-- A DINOv2 of two layers with random weights, for specs that need a model but not its answers.
local mn = require "meniscus"
local support = require "tests.support"

local tiny = {}

local WIDTH, PATCH = 16, 56

local SETTINGS = {
  model_type = '"dinov2"',
  hidden_act = '"gelu"',
  use_swiglu_ffn = "false",
  hidden_size = WIDTH,
  mlp_ratio = 1,
  num_attention_heads = 2,
  num_hidden_layers = 2,
  patch_size = PATCH,
  image_size = PATCH,
  layer_norm_eps = 1e-6,
}

local function random_weights()
  local random, weights = mn.random(1), {}
  local function add(name, inputs)
    weights[name .. ".weight"] = random:normal(WIDTH, inputs) / math.sqrt(inputs)
    weights[name .. ".bias"] = random:normal(WIDTH)
  end
  weights["embeddings.cls_token"] = random:normal(WIDTH)
  weights["embeddings.position_embeddings"] = random:normal(2, WIDTH)
  add("embeddings.patch_embeddings.projection", 3 * PATCH * PATCH)
  add("layernorm", 1)
  for _, layer in ipairs { "encoder.layer.0.", "encoder.layer.1." } do
    for _, name in ipairs { "attention.query", "attention.key", "attention.value", "output.dense" } do
      add(layer .. "attention." .. name, WIDTH)
    end
    for i = 1, 2 do
      add(layer .. "norm" .. i, 1)
      add(layer .. "mlp.fc" .. i, WIDTH)
      weights[layer .. "layer_scale" .. i .. ".lambda1"] = random:normal(WIDTH)
    end
  end
  return weights
end

-- Writes it into a new folder, with any settings (as JSON) and tensors replaced. Returns the folder.
function tiny.write(settings, tensors)
  local folder, fields, weights = support.folder(), {}, random_weights()
  for key, value in pairs(SETTINGS) do
    fields[#fields + 1] = ('"%s": %s'):format(key, settings and settings[key] or value)
  end
  table.sort(fields)
  for name, tensor in pairs(tensors or {}) do
    weights[name] = tensor
  end
  support.write(folder .. "/config.json", "{" .. table.concat(fields, ", ") .. "}")
  mn.archive.save(folder .. "/model.safetensors", weights)
  return folder
end

-- Gradients and a disc, at a size that a model need not change.
function tiny.picture(side)
  local rows = {}
  for y = 1, side do
    rows[y] = {}
    for x = 1, side do
      rows[y][x] = { x * y // 64 % 256, 3 * x % 256, (x - 90) ^ 2 + (y - 120) ^ 2 < 2500 and 255 or 0 }
    end
  end
  return mn.image.from_tensor(mn.tensor(rows), "u8")
end

return tiny
