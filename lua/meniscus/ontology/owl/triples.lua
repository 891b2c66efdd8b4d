-- RDF/XML, Turtle and N-Triples: puts the triples back together as axioms.
local Source = require "meniscus.ontology.source"
local fail = require "meniscus.fail"
local rdf = require "meniscus.host.rdf"
local vocabulary = require "meniscus.ontology.owl.vocabulary"
local xml = require "meniscus.host.xml"

local OWL, RDF, RDFS = vocabulary.OWL, vocabulary.RDF, vocabulary.RDFS

-- The predicates that build expressions, with the head that each gives.
local FILLED =
  { { "someValuesFrom", "SomeValuesFrom" }, { "allValuesFrom", "AllValuesFrom" }, { "hasValue", "HasValue" } }
local LISTED = { { "intersectionOf", "IntersectionOf" }, { "unionOf", "UnionOf" }, { "oneOf", "OneOf" } }
local COUNTED = {
  { "minCardinality", "MinCardinality" },
  { "minQualifiedCardinality", "MinCardinality" },
  { "maxCardinality", "MaxCardinality" },
  { "maxQualifiedCardinality", "MaxCardinality" },
  { "cardinality", "ExactCardinality" },
  { "qualifiedCardinality", "ExactCardinality" },
}
local PARTS = { [RDF .. "first"] = "first", [RDF .. "rest"] = "rest" }
for part in ("onProperty onClass onDataRange onDatatype withRestrictions complementOf datatypeComplementOf hasSelf \z
  members distinctMembers annotatedSource annotatedProperty annotatedTarget"):gmatch("%S+") do
  PARTS[OWL .. part] = part
end
for _, group in ipairs { FILLED, LISTED, COUNTED } do
  for _, entry in ipairs(group) do
    PARTS[OWL .. entry[1]] = entry[1]
  end
end
for _, facet in ipairs { "minInclusive", "minExclusive", "maxInclusive", "maxExclusive" } do
  PARTS[vocabulary.XSD .. facet] = "facet"
end

-- The predicates and types that are axioms.
local PAIRS = {
  [RDFS .. "subClassOf"] = "SubClassOf",
  [OWL .. "equivalentClass"] = "EquivalentClasses",
  [OWL .. "disjointWith"] = "DisjointClasses",
  [RDFS .. "domain"] = "PropertyDomain",
  [RDFS .. "range"] = "PropertyRange",
  [RDFS .. "subPropertyOf"] = "SubPropertyOf",
  [OWL .. "inverseOf"] = "InverseProperties",
  [OWL .. "equivalentProperty"] = "EquivalentProperties",
}
local SORTS = {
  [OWL .. "Class"] = "Class",
  [RDFS .. "Class"] = "Class",
  [OWL .. "DeprecatedClass"] = "Class",
  [RDFS .. "Datatype"] = "Datatype",
  [OWL .. "AnnotationProperty"] = "AnnotationProperty",
}
local SILENT = { [RDF .. "List"] = true, [RDF .. "Property"] = true }
for sort in ("Restriction ObjectProperty DatatypeProperty NamedIndividual DataRange Axiom"):gmatch("%S+") do
  SILENT[OWL .. sort] = true
end

---@class mn.TripleReader
---@field parts table<string, table<any, any>> the object, by predicate and subject
---@field steps integer left; nodes that are shared or go in circles could otherwise take for ever
---@field name string
local Reader = {}
Reader.__index = Reader

function Reader:step(depth)
  self.steps = self.steps - 1
  if self.steps < 0 or depth > Source.MOST_NESTING then
    fail("%s: an expression holds itself, or is nested more than %d deep", self.name, Source.MOST_NESTING)
  end
end

---Appends a list's members to a form.
function Reader:list(form, node, depth)
  while self.parts.first[node] do
    self:step(depth)
    form[#form + 1] = self:expression(self.parts.first[node], depth + 1)
    node = self.parts.rest[node]
  end
  return form
end

function Reader:restriction(node, property, depth)
  local parts = self.parts
  for _, entry in ipairs(FILLED) do
    if parts[entry[1]][node] then
      return { entry[2], property, self:expression(parts[entry[1]][node], depth + 1) }
    end
  end
  for _, entry in ipairs(COUNTED) do
    local count, filler = parts[entry[1]][node], parts.onClass[node] or parts.onDataRange[node]
    if type(count) == "table" then
      return { entry[2], tonumber(count[2]) or 0, property, filler and self:expression(filler, depth + 1) }
    end
  end
  return { parts.hasSelf[node] and "HasSelf" or "an incomplete restriction" }
end

function Reader:expression(node, depth)
  if math.type(node) ~= "integer" then
    return node
  end
  self:step(depth)
  local parts = self.parts
  if parts.onProperty[node] then
    return self:restriction(node, self:expression(parts.onProperty[node], depth + 1), depth)
  end
  for _, entry in ipairs(LISTED) do
    if parts[entry[1]][node] then
      return self:list({ entry[2] }, parts[entry[1]][node], depth)
    end
  end
  local negated = parts.complementOf[node] or parts.datatypeComplementOf[node]
  if negated then
    return { "ComplementOf", self:expression(negated, depth + 1) }
  elseif parts.onDatatype[node] then
    local range = { "DatatypeRestriction", parts.onDatatype[node] }
    for _, facet in ipairs(self:list({}, parts.withRestrictions[node], depth)) do
      table.move(facet, 2, type(facet) == "table" and 3 or 0, #range + 1, range)
    end
    return range
  end
  return parts.facet[node] or { "an unnamed thing" }
end

function Reader:take_type(axioms, subject, sort)
  if SORTS[sort] then
    axioms:add { "Declaration", { SORTS[sort], subject } }
  elseif sort == OWL .. "Ontology" then
    axioms:add { "Ontology", subject }
  elseif sort == OWL .. "AllDisjointClasses" then
    axioms:add(self:list({ "DisjointClasses", OWL .. "Nothing" }, self.parts.members[subject], 0))
  elseif type(sort) == "string" and vocabulary.is_reserved(sort) and sort ~= OWL .. "Thing" then
    axioms:pass_over((vocabulary.last_part(sort):gsub("AllDifferent", "DifferentIndividuals")))
  else
    axioms:add { "ClassAssertion", self:expression(sort, 1) }
  end
end

local PARSERS = { ["RDF/XML"] = "rdfxml", Turtle = "turtle", ["N-Triples"] = "ntriples" }
local TYPE, IMPORTS, DISJOINT_UNION = RDF .. "type", OWL .. "imports", OWL .. "disjointUnionOf"

---@param source mn.OntologySource
---@param axioms mn.Axioms
---@param syntax string
return function(source, axioms, syntax)
  if syntax == "RDF/XML" then
    source:parsed(xml.elements(source.text)) -- raptor sets no limits on nesting or on entities
  end
  local terms, problem, line, column = rdf.parse(source.text, PARSERS[syntax])
  if problem == "memory exhausted" then -- the Turtle parser's stack is full
    problem = ("an expression is nested more than %d deep"):format(Source.MOST_NESTING)
  end
  terms = source:parsed(terms, problem, line, column)
  local parts, defined = {}, {}
  for _, part in pairs(PARTS) do
    parts[part] = {}
  end
  for index = 1, #terms, 3 do
    local subject, part = terms[index], PARTS[terms[index + 1]]
    if part then
      -- OWL 1 lets a named class stand in for its own definition. It gets a blank node, numbered below the parser's.
      if type(subject) == "string" and part ~= "first" and part ~= "rest" then
        if not defined[subject] then
          defined[subject] = -index
          table.move({ subject, OWL .. "equivalentClass", -index }, 1, 3, #terms + 1, terms)
        end
        subject = defined[subject]
      end
      parts[part][subject] = part == "facet" and { "a facet", terms[index + 1], terms[index + 2] } or terms[index + 2]
    end
  end

  local self = setmetatable({ parts = parts, steps = 4 * #terms + 10000, name = source.name }, Reader)
  for index = 1, #terms, 3 do
    local subject, predicate, object = terms[index], terms[index + 1], terms[index + 2]
    if PARTS[predicate] then
      goto next
    elseif PAIRS[predicate] then
      axioms:add { PAIRS[predicate], self:expression(subject, 1), self:expression(object, 1) }
    elseif predicate == IMPORTS then
      axioms:add { "Import", type(object) == "table" and object[2] or object }
    elseif predicate == DISJOINT_UNION then
      axioms:add(self:list({ "DisjointUnion", self:expression(subject, 1) }, object, 0))
    elseif predicate ~= TYPE then
      axioms:add { "AnnotationAssertion", predicate, subject, object }
    elseif not SILENT[object] then
      self:take_type(axioms, subject, object)
    end
    ::next::
  end
end
