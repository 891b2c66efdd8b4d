-- Refuses an ontology with too many classes before it is parsed, from the names that its lines declare.
-- That is over ten times as fast. Classes that are written in another way are counted by the core, as they go in.
local fail = require "meniscus.fail"
local lpeg = require "lpeg"
local native = require "meniscus.native.ontology"
local vocabulary = require "meniscus.ontology.owl.vocabulary"

local C, Cp, P, S = lpeg.C, lpeg.Cp, lpeg.P, lpeg.S

local blank, line_end = S " \t", S "\r\n"
local in_line = (1 - line_end) ^ 0
local name = P "<" ^ -1 * -(P "_:" + "owl:" + "&owl;" + vocabulary.OWL) * C((1 - S ' \t\r\n<>()[",') ^ 1) * P ">" ^ -1

local function either(short, iri)
  return P(short) + ("<" .. iri .. ">")
end

local triple = name * blank ^ 1 * (either("rdfs:subClassOf", vocabulary.RDFS .. "subClassOf")
  + ("a" + either("rdf:type", vocabulary.RDF .. "type")) * blank ^ 1 * either("owl:Class", vocabulary.OWL .. "Class"))

local DECLARATIONS = {
  ["notation"] = -P "#" * C((1 - S ":\r\n") ^ 1) * #(line_end + -1),
  ["Turtle"] = -P "#" * triple,
  ["N-Triples"] = -P "#" * triple,
  ["RDF/XML"] = "<owl:Class rdf:" * (P "about" + "ID") * '="' * name,
  ["OWL/XML"] = (P "<Declaration>" + "<SubClassOf>") ^ -1 * "<Class " * P "abbreviated" ^ -1 * 'IRI="' * name,
  ["functional syntax"] = (P "Declaration(Class(" + "SubClassOf(") * name,
  ["Manchester syntax"] = "Class:" * blank ^ 1 * name,
}

---@param source mn.OntologySource
---@param syntax string
return function(source, syntax)
  if not DECLARATIONS[syntax] or #source.text < 2 * native.MOST_CLASSES then
    return
  end
  local next_name = P { blank ^ 0 * DECLARATIONS[syntax] * in_line * Cp() + in_line * line_end * lpeg.V(1) }
  local seen, count, found, position = {}, 0, next_name:match(source.text)
  while found do
    if not seen[found] then
      seen[found], count = true, count + 1
    end
    if count > native.MOST_CLASSES then
      fail("%s is over the limit of %d classes for an ontology", source.name, native.MOST_CLASSES)
    end
    found, position = next_name:match(source.text, position)
  end
end
