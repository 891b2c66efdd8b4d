---The IRIs that OWL reserves, and those under which Meniscus writes its own terms.
local vocabulary = {
  OWL = "http://www.w3.org/2002/07/owl#",
  RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
  RDFS = "http://www.w3.org/2000/01/rdf-schema#",
  XSD = "http://www.w3.org/2001/XMLSchema#",
  SKOS = "http://www.w3.org/2004/02/skos/core#",
  OBO = "http://purl.obolibrary.org/obo/",
  OWN = "urn:meniscus:",
}

---The prefixes that every document may use without declaring them.
---@return table<string, string>
function vocabulary.prefixes()
  return { owl = vocabulary.OWL, rdf = vocabulary.RDF, rdfs = vocabulary.RDFS, xsd = vocabulary.XSD }
end

local RESERVED = { ["http://www.w3.org/2003/11/swrl#"] = true }
for _, namespace in pairs(vocabulary.prefixes()) do
  RESERVED[namespace] = true
end

---Whether an IRI is part of the language, as owl:Thing and xsd:float are.
---@param iri string
---@return boolean
function vocabulary.is_reserved(iri)
  return RESERVED[iri:match("^http://www%.w3%.org/[^#]*#")] or false
end

---With %XX in place of each byte that matches a pattern.
---@param text string
---@param pattern string
---@return string
function vocabulary.escape(text, pattern)
  return (text:gsub(pattern, function(byte)
    return ("%%%02X"):format(byte:byte())
  end))
end

local function byte_of(code)
  return string.char(tonumber(code, 16))
end

---Without its %XX escapes, if that leaves UTF-8.
---@param text string
---@return string
function vocabulary.unescape(text)
  local plain = text:find("%", 1, true) and text:gsub("%%(%x%x)", byte_of)
  return plain and utf8.len(plain) and plain or text
end

---The last part of an IRI, without escapes.
---@param iri string
---@return string
function vocabulary.last_part(iri)
  return vocabulary.unescape(iri:match("^.*[#/]([^#/]+)") or iri:match("^.*:([^:]+)$") or iri)
end

---The IRI for one of Meniscus's own terms. It keeps the exact name.
---@param role string such as "class"
---@param name string
---@return string
function vocabulary.own_iri(role, name)
  return vocabulary.OWN .. role .. "#" .. vocabulary.escape(name, "[^A-Za-z0-9 -]"):gsub(" ", "_")
end

---The name in an IRI that `own_iri` made.
---@param iri string
---@return string?
function vocabulary.own_name(iri)
  return iri:find(vocabulary.OWN, 1, true) == 1 and vocabulary.last_part((iri:gsub("_", " "))) or nil
end

return vocabulary
