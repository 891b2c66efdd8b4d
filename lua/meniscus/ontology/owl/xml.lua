-- OWL/XML, whose elements are the functional syntax's heads.
local Axioms = require "meniscus.ontology.owl.axioms"
local fail = require "meniscus.fail"
local vocabulary = require "meniscus.ontology.owl.vocabulary"
local xml = require "meniscus.host.xml"

local function attribute(wanted, name, value, ...)
  if name == wanted or not name then
    return value
  end
  return attribute(wanted, ...)
end

---@param source mn.OntologySource
---@param axioms mn.Axioms
return function(source, axioms)
  local next_element = source:parsed(xml.elements(source.text))
  local prefixes, base = vocabulary.prefixes(), ""

  local function resolve(iri)
    return iri:find("^%a[%w+.-]*:") and iri or base .. iri
  end

  local function expand(short)
    local prefix, rest = short:match("^([^:]*):(.*)")
    local namespace = prefixes[prefix or ""] or fail('%s: the prefix of "%s" is not declared', source.name, short)
    return namespace .. (rest or short)
  end

  local function read(parent, name, children, text, first, value, ...)
    local iri = first == "IRI" and name ~= "Prefix" and resolve(value) or first == "abbreviatedIRI" and expand(value)
    if iri and children == 0 then
      return parent == "Declaration" and { name, iri } or iri
    elseif name == "Literal" then
      local language = attribute("lang", first, value, ...)
      return { name, text, language or "", attribute("datatypeIRI", first, value, ...) or "" }
    end
    local form = { Axioms.HEADS[name], first and tonumber(attribute("cardinality", first, value, ...) or "") }
    for _ = 1, children do
      local child = read(name, next_element())
      if child[1] == "FacetRestriction" then
        table.move({ child.facet, child[2] }, 1, 2, #form + 1, form)
      elseif child[1] ~= "Annotation" then
        form[#form + 1] = child
      end
    end
    if name == "IRI" or name == "AbbreviatedIRI" then
      return (name == "IRI" and resolve or expand)(text:match("%S+") or "")
    elseif name == "Import" then
      form[2] = text:match("%S+")
    elseif name == "Prefix" then
      prefixes[attribute("name", first, value, ...) or ""] = attribute("IRI", first, value, ...)
    elseif name == "FacetRestriction" then
      form.facet = attribute("facet", first, value, ...) or ""
    end
    return form
  end

  local function read_root(_, children, _, ...)
    local iri = attribute("ontologyIRI", ...)
    base = attribute("base", ...) or iri or ""
    axioms:add { "Ontology", iri }
    for _ = 1, children do
      local axiom = read(nil, next_element())
      if type(axiom) == "table" and axiom[1] ~= "Prefix" then
        axioms:add(axiom)
      end
    end
  end
  read_root(next_element())
end
