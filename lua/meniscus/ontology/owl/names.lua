local lpeg = require "lpeg"
local vocabulary = require "meniscus.ontology.owl.vocabulary"
local words = require "meniscus.ontology.words"

---Names, labels and descriptions for IRIs. No choice here depends on the order of the axioms.
local names = {}

local RDFS, SKOS, OBO = vocabulary.RDFS, vocabulary.SKOS, vocabulary.OBO

---The annotations that hold text: what for, and how much each is preferred.
names.TEXTS = {
  [SKOS .. "prefLabel"] = { "label", 2 },
  [RDFS .. "label"] = { "label", 1 },
  [SKOS .. "definition"] = { "description", 4 },
  [OBO .. "IAO_0000115"] = { "description", 4 },
  ["http://purl.org/dc/terms/description"] = { "description", 3 },
  ["http://purl.org/dc/elements/1.1/description"] = { "description", 2 },
  [RDFS .. "comment"] = { "description", 1 },
  [vocabulary.OWN .. "kind"] = { "kind", 1 },
  [vocabulary.OWN .. "recognise"] = { "recognise", 1 },
}

local NO_FACTS = {}

-- Such as GO_0005575, a UUID, or what WebProtégé makes up.
local letter, digit = lpeg.R("az", "AZ"), lpeg.R "09"
local hexadecimal = lpeg.R("09", "af", "AF")
local CODE = letter ^ 0 * lpeg.S "_:-" ^ -1 * digit ^ 3 * -1
  + (letter ^ 1 * "_") ^ -1 * hexadecimal ^ 8 * (lpeg.S "_-" * hexadecimal ^ 4) ^ 4
  + "R" * #lpeg.P(20) * letter ^ 0 * digit * (letter + digit) ^ 0 * -1

---The best text for a purpose: in English, or else in no language, or else in any.
---@param axioms mn.Axioms
---@param iri string
---@param purpose string
---@return string? text
---@return boolean foreign
function names.text(axioms, iri, purpose)
  local best, most = nil, 0
  for _, fact in ipairs(axioms.facts[iri] or NO_FACTS) do
    local use, literal = names.TEXTS[fact[2]], fact[4]
    if use and use[1] == purpose and type(literal) == "table" and literal[1] == "Literal" then
      local text, language = words.tidy(literal[2]), literal[3]
      local rank = use[2] + (language == "" and 10 or language:find("^[eE][nN]%f[%A]") and 20 or 0)
      if text ~= "" and (rank > most or rank == most and text < best) then
        best, most = text, rank
      end
    end
  end
  return best, most < 10
end

---An IRI's name, which is its last part unless that is just a code, and its label in plain words.
---@param axioms mn.Axioms
---@param iri string
---@return string name
---@return string label
function names.of(axioms, iri)
  local own, label, foreign = vocabulary.own_name(iri), names.text(axioms, iri, "label")
  local name = words.tidy(own or vocabulary.last_part(iri))
  name = name ~= "" and name or "unnamed"
  if own then
    return name, label or name
  elseif label and CODE:match(name) then
    return label, label
  elseif not label or foreign then
    return name, words.split(name)
  end
  return name, label:find("^[%w_]+$") and words.split(label) or label
end

return names
