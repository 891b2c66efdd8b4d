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
  elseif label and (name:find("^%a*[_:-]?%d%d%d+$") or name:find("%x%x%x%x[_-]%x%x%x%x[_-]%x%x%x%x")
      or name:find("^R%w*%d%w*$") and #name > 20) then
    return label, label
  elseif not label or foreign then
    return name, words.split(name)
  end
  return name, label:find("^[%w_]+$") and words.split(label) or label
end

return names
