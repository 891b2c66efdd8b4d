local Source = require "meniscus.ontology.source"
local fail = require "meniscus.fail"
local vocabulary = require "meniscus.ontology.owl.vocabulary"

---The form in which all syntaxes of OWL meet: that of the functional syntax, as lists, with "Object" and "Data" taken
---off the heads. `{ "SubClassOf", crack, { "SomeValuesFrom", has_shape, zigzag } }` is an axiom. A name is its IRI, a
---cardinality a number, and a literal `{ "Literal", text, language, datatype }`.
---@alias mn.Axiom any[]

---What an ontology and its imports state, filed by subject.
---@class mn.Axioms
---@field classes table<string, boolean> every IRI that stands where a class may
---@field declared table<string, table<string, boolean>> by sort, such as "Datatype"
---@field above table<string, any[]> the expressions that a class falls under
---@field facts table<string, mn.Axiom[]> annotations and assertions
---@field imports string[] not yet followed
---@field ontologies table<string, boolean> the IRIs of the documents that were read
---@field passed table<string, integer>
---@field document string the name of the one being read
local Axioms = {}
Axioms.__index = Axioms

---@return mn.Axioms
function Axioms.new()
  local declared = { Datatype = {}, AnnotationProperty = {} }
  local self = { classes = {}, declared = declared, above = {}, facts = {}, imports = {}, ontologies = {}, passed = {} }
  return setmetatable(self, Axioms)
end

---A table from a head in the functional syntax to the head in an axiom.
Axioms.HEADS = setmetatable({}, {
  __index = function(heads, head)
    heads[head] = head:match("^Object(%u.*)") or head:match("^Data(%u.*)") or head
    return heads[head]
  end,
})

---Counts something that the model has no place for.
---@param what string
function Axioms:pass_over(what)
  self.passed[what] = (self.passed[what] or 0) + 1
end

-- The first and last places at which each head takes classes, and the least length that it needs.
local ANY = math.maxinteger
local SHAPES = {
  SubClassOf = { 2, 3, 3 },
  EquivalentClasses = { 2, ANY, 2 },
  DisjointClasses = { 2, ANY, 2 },
  DisjointUnion = { 2, ANY, 3 },
  ClassAssertion = { 2, 2, 2 },
  HasKey = { 2, 2, 2 },
  PropertyDomain = { 3, 3, 3 },
  PropertyRange = { 3, 3, 3 },
  IntersectionOf = { 2, ANY, 1 },
  UnionOf = { 2, ANY, 1 },
  ComplementOf = { 2, 2, 2 },
  SomeValuesFrom = { 3, 3, 3 },
  AllValuesFrom = { 3, 3, 3 },
  MinCardinality = { 4, 4, 3 },
  MaxCardinality = { 4, 4, 3 },
  ExactCardinality = { 4, 4, 3 },
  HasValue = { 1, 0, 3 },
  AnnotationAssertion = { 1, 0, 4 },
  PropertyAssertion = { 1, 0, 4 },
  Declaration = { 1, 0, 2 },
}

---Notes the classes that an axiom uses, and checks its shape, so that nothing later has to.
local function survey(self, form, depth)
  local shape = SHAPES[form[1]]
  if depth > Source.MOST_NESTING then
    fail("%s: an expression is nested more than %d deep", self.document, Source.MOST_NESTING)
  elseif not shape then
    return
  elseif #form < shape[3] then
    fail("%s: %s lacks an argument", self.document, form[1])
  end
  for place = shape[1], math.min(shape[2], #form) do
    local part = form[place]
    if type(part) == "string" then
      self.classes[part] = true
    elseif type(part) == "table" then
      survey(self, part, depth + 1)
    else
      fail("%s: %s has %s in place of a class", self.document, form[1], part)
    end
  end
end

local function file_under(lists, subject, item)
  local list = lists[subject]
  if list then
    list[#list + 1] = item
  else
    lists[subject] = { item }
  end
end

local function is_union(expression)
  return type(expression) == "table" and expression[1] == "UnionOf"
end

---Files that one expression falls under another. Returns whether any of that is of use.
local function subsume(self, below, above)
  if type(below) == "string" then
    file_under(self.above, below, above)
    return true
  end
  local used = false
  if is_union(below) then
    for place = 2, #below do
      used = subsume(self, below[place], above) or used
    end
  end
  return used
end

local HANDLERS = {}

function HANDLERS.SubClassOf(self, axiom)
  if not subsume(self, axiom[2], axiom[3]) then
    self:pass_over("SubClassOf of an unnamed class")
  end
end

local function is_union_of_names(expression)
  for place = 2, is_union(expression) and #expression or 0 do
    if type(expression[place]) ~= "string" then
      return false
    end
  end
  return is_union(expression)
end

-- Each is filed under each other.
local MOST_EQUIVALENTS = 100

function HANDLERS.EquivalentClasses(self, axiom)
  if #axiom - 1 > MOST_EQUIVALENTS then
    fail("%s: EquivalentClasses has %d members; the most is %d", self.document, #axiom - 1, MOST_EQUIVALENTS)
  end
  local used = false
  for first = 2, #axiom do
    for second = 2, #axiom do
      -- That a class is one of its own subclasses says nothing about it.
      if first ~= second and not is_union_of_names(axiom[second]) then
        used = subsume(self, axiom[first], axiom[second]) or used
      end
    end
  end
  if not used then
    self:pass_over("EquivalentClasses of unnamed classes")
  end
end

function HANDLERS.DisjointUnion(self, axiom)
  subsume(self, table.move(axiom, 3, #axiom, 2, { "UnionOf" }), axiom[2])
end

function HANDLERS.Declaration(self, axiom)
  local entity = type(axiom[2]) == "table" and axiom[2] or {}
  local set = entity[1] == "Class" and self.classes or self.declared[entity[1]]
  if set and type(entity[2]) == "string" then
    set[entity[2]] = true
  end
end

function HANDLERS.AnnotationAssertion(self, axiom)
  if type(axiom[2]) == "string" and type(axiom[3]) == "string" then
    file_under(self.facts, axiom[3], axiom)
  else
    self:pass_over(axiom[1])
  end
end
HANDLERS.PropertyAssertion = HANDLERS.AnnotationAssertion

function HANDLERS.Import(self, axiom)
  self.imports[#self.imports + 1] = tostring(axiom[2])
end

function HANDLERS.Ontology(self, axiom)
  for place = 2, #axiom do
    self.ontologies[axiom[place]] = true
  end
end

---@param axiom mn.Axiom
function Axioms:add(axiom)
  survey(self, axiom, 0)
  local handler = HANDLERS[axiom[1]]
  if handler then
    handler(self, axiom)
  else
    self:pass_over(axiom[1])
  end
end

---Whether an IRI names a class of the ontology's own.
---@param iri any
---@return boolean
function Axioms:is_class(iri)
  return self.classes[iri] and not self.declared.Datatype[iri] and not vocabulary.is_reserved(iri) or false
end

return Axioms
