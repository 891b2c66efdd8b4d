-- The text encoders' tokenizers, on any sentence and with any vocabulary. Tokens go on into the network.
local mn = require "meniscus"
local scratch = require "meniscus.disk.scratch"
local support = require "support"
local tiny = require "tiny_towers"

-- The first line is a phrase to find.
local SENTENCES = {
  "long crack\nA photo of a LONG crack, on the steel—surface 12.",
  "裂\nΟΔΥΣΣΕΥΣ' Σ. İé e\u{301}\u{200B} 裂가\tﬁ ▁pore </s> [SEP] \u{FFFD}\u{2F800}",
}

local function embed(encoder, sentences, words)
  local _ <close> = scratch(mn.folders.make(mn.folders.cache() .. "/sentences"))
  encoder:embed(sentences, { words = words })
end

local function sentences_for(folder, finds_words)
  local encoder = mn.encoder.text(folder)
  return {
    seeds = SENTENCES,
    read = function(text)
      embed(encoder, { text }, finds_words and { text:match("[^\n]*") })
    end,
  }
end

local function vocabulary_for(folder, name)
  local path = folder .. "/" .. name
  return {
    seeds = { support.read(path) },
    read = function(bytes)
      support.write(path, bytes)
      embed(mn.encoder.text(folder), SENTENCES)
    end,
  }
end

return {
  bert = sentences_for(tiny.bert(), true),
  siglip = sentences_for(tiny.siglip()),
  bert_vocabulary = vocabulary_for(tiny.bert(), "vocab.txt"),
  siglip_vocabulary = vocabulary_for(tiny.siglip(), "spiece.model"),
}
