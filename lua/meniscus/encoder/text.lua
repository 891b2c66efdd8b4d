local fail = require "meniscus.fail"
local hub = require "meniscus.encoder.hub"
local lfs = require "lfs"
local native = require "meniscus.native.text_encoder"
local notify = require "meniscus.notify"
local option = require "meniscus.options"

---Gives a sentence's tokens, and the first and last of those that spell `words`.
---@alias mn.Tokenizer fun(sentence: string, words?: string): integer[], integer?, integer?

---Turns sentences into vectors. `mn.encoder.text` opens one.
---@class mn.TextEncoder
---@field private tower mn.native.TextTower
---@field private facts mn.native.TextFacts
---@field private tokenize mn.Tokenizer
local TextEncoder = { __name = "mn.TextEncoder" }
TextEncoder.__index = TextEncoder

local LONGEST_TEXT = 100000 -- in bytes

local function check_text(text, what)
  if type(text) ~= "string" then
    fail("%s must be a string, not a %s", what, type(text))
  elseif #text > LONGEST_TEXT then
    fail("%s has %d bytes; the most is %d", what, #text, LONGEST_TEXT)
  elseif not utf8.len(text) then
    fail("%s is not UTF-8", what)
  end
  return text
end

---The numbers that the model knows a sentence's tokens by, with its marks for the start and end.
---@param sentence string
---@return integer[]
function TextEncoder:tokens(sentence)
  return (self.tokenize(check_text(sentence, "a sentence")))
end

---The tokens that the network reads, and the span of them that makes the vector.
---@private
---@param sentence string
---@param words? string
---@return integer[] tokens
---@return integer first
---@return integer last
function TextEncoder:prepare(sentence, words)
  local tokens, first, last = self.tokenize(sentence, words)
  local longest, ending = self.facts.longest, tokens[#tokens]
  if #tokens > longest then
    local start = sentence:sub(1, (utf8.offset(sentence, 40) or 0) - 1)
    if last and last >= longest then
      fail('"%s" comes after the %d tokens that %s reads of "%s..."', words, longest, self:name(), start)
    end
    notify('%s reads only %d of the %d tokens of "%s..."', self:name(), longest, #tokens, start)
    tokens = table.move(tokens, 1, longest - 1, 1, { [longest] = ending })
  end
  if self.facts.type == "siglip" then -- it was trained on padded sentences, to answer at the last token
    for i = #tokens + 1, longest do
      tokens[i] = ending
    end
    return tokens, longest, longest
  end
  return tokens, first or 1, last or #tokens
end

---@class mn.EmbedOptions
---@field words? string[] for BERT, a word or phrase of each sentence: the vector is the mean over its word pieces

---A vector for each sentence, from the cache if it is there. SigLIP's are compared, by cosine, with the first block
---of `mn.encoder.open("siglip")`. BERT's are the mean over all tokens, or over those of some words.
---@param sentences string[]
---@param options? mn.EmbedOptions
---@return mn.Tensor vectors a row for each sentence, not scaled to unit length
function TextEncoder:embed(sentences, options)
  local words = option.check(options, { "words" }).words
  if type(sentences) ~= "table" then
    fail("sentences must be a list, not a %s", type(sentences))
  elseif words and self.facts.type ~= "bert" then
    fail("%s has vectors only for whole sentences: use BERT for words", self:name())
  elseif words and (type(words) ~= "table" or #words ~= #sentences) then
    fail("words must be a list with an entry for each of the %d sentences", #sentences)
  end
  local tokens, firsts, lasts = {}, {}, {}
  for i = 1, #sentences do
    local phrase = words and check_text(words[i], "entry " .. i .. " of words")
    tokens[i], firsts[i], lasts[i] = self:prepare(check_text(sentences[i], "sentence " .. i), phrase)
  end
  return self.tower:embed(tokens, firsts, lasts)
end

---SigLIP's scale and bias: scale × cosine + bias is the log odds that a sentence describes an image.
---@return number scale
---@return number bias
function TextEncoder:logit()
  if self.facts.scale == 0 then
    fail("%s was not trained against images, so it has no logit", self:name())
  end
  return self.facts.scale, self.facts.bias
end

---The length of a vector.
---@return integer
function TextEncoder:width()
  return self.facts.width
end

---The name that opens this encoder again. A folder's is its absolute path.
---@return string
function TextEncoder:name()
  return self.facts.name
end

---The SHA-256 of the weights.
---@return string
function TextEncoder:weights()
  return self.facts.weights
end

---The precision that the encoder computes in.
---@return "float32"|"bfloat16"|"int16"
function TextEncoder:precision()
  return self.facts.precision
end

---Frees the network's memory now.
function TextEncoder:free()
  self.tower:free()
end

function TextEncoder:__tostring()
  return ("text encoder %s: %d features in %s"):format(self:name(), self:width(), self:precision())
end

---Opens a text encoder whose files are at hand.
---@param name string
---@param folder string
---@param precision string
---@return mn.TextEncoder
local function open(name, folder, precision)
  local tower = native.open(name, precision)
  local facts = tower:facts()
  local vocabulary = folder .. "/" .. hub.VOCABULARIES[facts.type]
  if lfs.attributes(vocabulary, "mode") ~= "file" then
    fail("%s cannot read text without its vocabulary: copy that to %s", facts.name, vocabulary)
  end
  local tokenize = require("meniscus.encoder.tokenizers." .. facts.type)(vocabulary)
  return setmetatable({ tower = tower, facts = facts, tokenize = tokenize }, TextEncoder)
end

return open
