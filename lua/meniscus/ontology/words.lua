local lpeg = require "lpeg"
local unicode = require "meniscus.host.unicode"

---What the names in an ontology mean: which are the same, how they read, and what a relation is about.
local words = {}

local C, Cs, P, R, S = lpeg.C, lpeg.Cs, lpeg.P, lpeg.R, lpeg.S

---The relation to a class's parent, and so to alternative parents.
words.IS_A = "is a"

---The relation under which a description is decoded.
words.DESCRIPTION = "description"

---Between the relations of a restriction inside another, as in "affects > has feature".
words.CHAIN = " > "

---A list, and a set.
words.KINDS = { "morphology", "cause", "material", "other" }
for _, kind in ipairs { table.unpack(words.KINDS) } do
  words.KINDS[kind] = true
end

local lower, upper, digit = R "az", R "AZ", R "09"
local ascii = R "\0\127" ^ 0 * -1

-- Runs of plain bytes match fastest, so the first bytes of a no-break space and a byte order mark are set apart.
local blank = R "\0 " + "\127" + "\u{A0}" + "\u{FEFF}"
local visible = (R("!~", "\128\193", "\195\238", "\240\255") ^ 1 + (S "\194\239" - blank)) ^ 1
local tidy_already = visible * (" " * visible) ^ 0 * -1
local tidied = blank ^ 0 * Cs(visible ^ -1 * (" " * visible + blank ^ 1 / " " * visible) ^ 0)

---With one space for each run of spaces and control characters, and none at the ends.
---@param name string
---@return string
function words.tidy(name)
  return tidy_already:match(name) and name or tidied:match(name) --[[@as string]]
end

-- A separator counts only at an end, as in "-1", or between digits, as in "1-2".
local separators = S " _-" ^ 1
local joined = Cs(separators ^ -1 * (digit * separators * #digit + separators * #P(1) / "" + separators + 1) ^ 0)

---The form in which two spellings of a tidy name are equal.
---@param name string
---@return string
function words.key(name)
  if not name:find("[^A-Za-z0-9]") then
    return name:lower()
  end
  return joined:match(ascii:match(name) and name:lower() or unicode.fold(name)) --[[@as string]]
end

local tail = (lower + R "\128\255") ^ 1
local word = upper * tail / string.lower + C((upper * -lower) ^ 1) + C(tail) + C((digit + ".") ^ 1)
local pieces = lpeg.Ct((word + 1) ^ 0)

---An identifier as words: "hasAMLayer_2" is "has AM layer 2".
---@param identifier string
---@return string
function words.split(identifier)
  local split = table.concat(pieces:match(identifier), " ")
  return split ~= "" and split or identifier
end

local signed = S "+-" ^ -1
local numeral = signed * (digit ^ 1 * ("." * digit ^ 0) ^ -1 + "." * digit ^ 1) * (S "eE" * signed * digit ^ 1) ^ -1
local decimal = numeral * -1
local TRUTHS = { yes = true, ["true"] = true, no = false, ["false"] = false }

---The number, or the yes or no, that a word stands for.
---@param spelt string
---@return number|boolean|nil
function words.amount(spelt)
  spelt = spelt:find("^−") and spelt:gsub("−", "-", 1) or spelt
  return decimal:match(spelt) and tonumber(spelt) or TRUTHS[spelt:lower()]
end

---The shortest numeral that reads back as the number.
---@param number number
---@return string
function words.numeral(number)
  local short = ("%.15g"):format(number)
  return tonumber(short) == number and short or ("%.17g"):format(number)
end

-- Beginnings of words, with _ for a space. The first to match wins: the shape of a cause is no part of a defect's look.
local STEMS = {
  { "cause", "caus induc consequen trigger due_ results_from result_of originat influenc reason mechanism aris" },
  { "material", "material made_of made_from alloy composition composed substance feedstock" },
  {
    "morphology",
    "morpholog shape geometr form_ outline contour size length long width wide thick depth diameter area aspect \z
      color colour tone bright dark contrast textur rough smooth surface background pattern look appear visual \z
      visible exhibit resembl edge boundar orient direction locat position arrang distribut count_ round elongat \z
      feature descri",
  },
}

local function guess(relation)
  local spaced = " " .. words.split(relation):lower() .. " "
  for _, stems in ipairs(STEMS) do
    for stem in stems[2]:gmatch("%S+") do
      if spaced:find(" " .. stem:gsub("_", " "), 1, true) then
        return stems[1]
      end
    end
  end
  return "other"
end

local guessed = {}

---What a relation's name suggests that it is about.
---@param relation string
---@return mn.RelationKind
function words.kind(relation)
  guessed[relation] = guessed[relation] or guess(relation)
  return guessed[relation]
end

return words
