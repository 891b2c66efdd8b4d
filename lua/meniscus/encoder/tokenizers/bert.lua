-- BERT's tokens: words and punctuation marks, each cut into the longest pieces of a vocabulary (WordPiece).
local fail = require "meniscus.fail"
local unicode = require "meniscus.host.unicode"

local LONGEST_WORD = 100 -- in characters; a longer one is unknown
local DROPPED = { Cc = true, Cf = true, Co = true }
local IDEOGRAPHS = {
  { 0x3400, 0x4DBF },
  { 0x4E00, 0x9FFF },
  { 0xF900, 0xFAFF },
  { 0x20000, 0x2A6DF },
  { 0x2A700, 0x2B81F },
  { 0x2B920, 0x2CEAF },
  { 0x2F800, 0x2FA1F },
}

local function stands_alone(code, category)
  if code < 128 then
    return string.char(code):find("%p")
  end
  for _, range in ipairs(IDEOGRAPHS) do
    if code >= range[1] and code <= range[2] then
      return true
    end
  end
  return category:find("^P")
end

local function respelt(code, uncased)
  local category = unicode.category(code)
  if code == 9 or code == 10 or code == 13 or category:find("^Z") then
    return " "
  elseif DROPPED[category] or code == 0xFFFD or uncased and category == "Mn" then
    return ""
  end
  local character = utf8.char(uncased and unicode.lower(code) or code)
  return stands_alone(code, category) and " " .. character .. " " or character
end

local function words_of(text, uncased)
  local spelt, words = {}, {}
  for _, code in utf8.codes(text) do
    for _, part in ipairs(uncased and unicode.decompose(code) or { code }) do
      spelt[#spelt + 1] = respelt(part, uncased)
    end
  end
  for word in table.concat(spelt):gmatch("[^ ]+") do
    words[#words + 1] = word
  end
  return words
end

local function pieces_of(word, vocabulary)
  local pieces, first = {}, 1
  while first <= #word and utf8.len(word) <= LONGEST_WORD do
    local mark, last = first > 1 and "##" or "", #word
    while last >= first and not vocabulary[mark .. word:sub(first, last)] do
      last = utf8.offset(word, 0, last) - 1
    end
    if last < first then
      break
    end
    pieces[#pieces + 1], first = vocabulary[mark .. word:sub(first, last)], last + 1
  end
  return first > #word and pieces or { vocabulary["[UNK]"] }
end

-- A model is uncased if only its special tokens have capitals.
local function read_vocabulary(path)
  local vocabulary, count, uncased = {}, 0, true
  for line in io.lines(path) do
    vocabulary[line:match("[^\r]*")], count = count, count + 1
    uncased = uncased and not (line:find("%u") and not line:find("^%["))
  end
  for _, special in ipairs { "[CLS]", "[SEP]", "[UNK]" } do
    if not vocabulary[special] then
      fail("%s is not a BERT vocabulary: it lacks %s", path, special)
    end
  end
  return vocabulary, uncased
end

-- Where a run of words first occurs among others.
local function find_run(words, run)
  for first = 1, #run > 0 and #words - #run + 1 or 0 do
    if words[first] == run[1] and table.concat(words, " ", first, first + #run - 1) == table.concat(run, " ") then
      return first
    end
  end
end

---@param path string of vocab.txt
---@return mn.Tokenizer
return function(path)
  local vocabulary, uncased = read_vocabulary(path)
  return function(sentence, phrase)
    local words, tokens, starts = words_of(sentence, uncased), { vocabulary["[CLS]"] }, {}
    for i, word in ipairs(words) do
      local pieces = pieces_of(word, vocabulary)
      starts[i] = #tokens + 1
      table.move(pieces, 1, #pieces, starts[i], tokens)
    end
    starts[#words + 1], tokens[#tokens + 1] = #tokens + 1, vocabulary["[SEP]"]
    if not phrase then
      return tokens
    end
    local run = words_of(phrase, uncased)
    local first = find_run(words, run) or fail('the sentence "%s" does not have the words "%s"', sentence, phrase)
    return tokens, starts[first], starts[first + #run] - 1
  end
end
