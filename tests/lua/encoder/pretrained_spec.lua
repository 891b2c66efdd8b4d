-- The real SigLIP, BERT and ResNet-50, against transformers on the same inputs.
local checks = require "tests.tower_checks"
local mn = require "meniscus"
local picture = require "tests.tiny_model".picture(224)

local AWKWARD, EXACT = "Façade: Трещина, 裂纹 — 3.5µm!", { precision = "float32" }

local function with(name, open, check)
  it(name .. " gives what transformers gives", function()
    local ready, encoder = pcall(open, name, EXACT)
    if not ready and tostring(encoder):find("cannot download") then
      return pending(name .. " is not on this machine, and cannot be downloaded")
    end
    assert(ready, encoder)
    check(encoder)
  end)
end

local function assert_tokens(encoder, expected)
  assert.equal(expected, table.concat(encoder:tokens(AWKWARD), " "))
end

describe("the pretrained", function()
  with("siglip", mn.encoder.text, function(text)
    local start = "262 411 266 198 170 3569 262 10020 15118 212 140 4611 20803 "
    assert_tokens(text, start .. "262 235 166 133 234 189 188 262 492 2825 209 191 317 1")
    checks.sampled(text:embed { checks.SENTENCE }, { -0.688, 0.644, 0.605, 0.582, 0.371, 0.476, 0.254, -0.436 }, 0.01)
    assert.near(117.331, text:logit(), 0.001)
    text:free()
    local exact = checks.pooled("siglip", picture, "float32")
    checks.sampled(exact, { 0.085, -0.416, -0.367, 0.627, 0.151, 0.013, -0.001, 0.109 }, 0.02)
    assert.is_true(checks.cosine(exact, (checks.pooled("siglip", picture, "fastest"))) > 0.998)
  end)

  with("bert", mn.encoder.text, function(text)
    local start = "101 8508 1024 1197 16856 15290 29754 10325 19865 1010 "
    assert_tokens(text, start .. "100 100 1517 1017 1012 1019 29659 2213 999 102")
    local vector = text:embed({ checks.SENTENCE }, { words = { "hairline crack" } })
    checks.sampled(vector, { 0.767, 0.053, 0.055, -0.400, 0.454, -0.041, 0.296, 0.078 }, 0.005)
  end)

  with("resnet-50", mn.encoder.open, function(encoder)
    local exact = encoder:encode(picture):slice(1, 1, 2048)
    local eighths = exact:reshape(8, 256):sum(2) -- since most features are 0
    checks.sampled(eighths, { 6.780, 9.119, 4.835, 9.578, 6.973, 3.674, 9.455, 5.815 }, 0.01)
    assert.is_true(checks.cosine(exact, (checks.pooled("resnet-50", picture, "fastest"))) > 0.98)
  end)
end)
