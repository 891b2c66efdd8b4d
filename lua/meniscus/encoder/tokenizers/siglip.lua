-- SigLIP's tokens: SentencePiece, on lower-case text without ASCII punctuation.
local sentencepiece = require "meniscus.host.sentencepiece"
local unicode = require "meniscus.host.unicode"

local SIGMA, FINAL_SIGMA = utf8.codepoint("Σς", 1, -1)
local CASED = { Lu = true, Ll = true, Lt = true }
local CASE_IGNORABLE = { Mn = true, Me = true, Cf = true, Lm = true, Sk = true }

local function is_space(code)
  return code >= 9 and code <= 13 or code >= 28 and code <= 31 or code == 0x85 or unicode.category(code):find("^Z")
end

-- Whether a letter with case comes next in one direction, past any accents and apostrophes.
local function adjoins_letter(codes, position, step)
  for i = position + step, step > 0 and #codes or 1, step do
    local category = unicode.category(codes[i])
    if not (CASE_IGNORABLE[category] or ("'.:·‘’"):find(utf8.char(codes[i]), 1, true)) then
      return CASED[category]
    end
  end
end

-- Lower case is Unicode's in full, where İ keeps its dot and a word ends in ς.
local function plain(sentence)
  local codes, spelt = { utf8.codepoint(sentence:gsub("İ", "i\u{307}"):gsub("▁", " "), 1, -1) }, {}
  for i, code in ipairs(codes) do
    local is_final = code == SIGMA and adjoins_letter(codes, i, -1) and not adjoins_letter(codes, i, 1)
    spelt[i] = is_space(code) and " " or utf8.char(is_final and FINAL_SIGMA or unicode.lower(code))
  end
  return (table.concat(spelt):gsub("[%p\0]", ""))
end

---@param path string of spiece.model
---@return mn.Tokenizer
return function(path)
  local pieces = sentencepiece.open(path)
  return function(sentence)
    local tokens = pieces:encode(plain(sentence))
    tokens[#tokens + 1] = pieces:token("</s>")
    return tokens
  end
end
