-- From axioms to the model. Only what is stated is taken: there is no reasoner.
local Ontology = require "meniscus.ontology.ontology"
local names = require "meniscus.ontology.owl.names"
local vocabulary = require "meniscus.ontology.owl.vocabulary"
local words = require "meniscus.ontology.words"

local FACETS = {
  [vocabulary.XSD .. "minInclusive"] = "at least ",
  [vocabulary.XSD .. "minExclusive"] = "over ",
  [vocabulary.XSD .. "maxInclusive"] = "at most ",
  [vocabulary.XSD .. "maxExclusive"] = "under ",
}
local DEPRECATED = vocabulary.OWL .. "deprecated"

---@class mn.Interpreter
---@field axioms mn.Axioms
---@field graph mn.native.Ontology
---@field terms table<string, integer> of the classes, by IRI
---@field words table<string, integer> the terms of all names
---@field labels table<string, string> of other things, by IRI
---@field parents integer[] of the class in hand
---@field found table[] its attributes, each a list of values with `relation`, `amount` and `only`
local Interpreter = {}
Interpreter.__index = Interpreter

function Interpreter:term(name)
  local term = self.words[name] or self.graph:term(words.key(name), name)
  self.words[name] = term
  return term
end

function Interpreter:label(iri)
  local label = self.labels[iri] or select(2, names.of(self.axioms, iri))
  self.labels[iri] = label
  return label
end

local function is_literal(value)
  return type(value) == "table" and value[1] == "Literal"
end

---The term for an individual or a literal.
function Interpreter:value(value)
  local name = is_literal(value) and words.tidy(value[2]) or type(value) == "string" and not value:find("^_:")
    and self:label(value)
  return self.terms[value] or name and name ~= "" and self:term(name) or nil
end

---The term for a range of numbers, such as "at least 5 and under 9".
function Interpreter:range(restriction)
  local bounds = {}
  for place = 3, #restriction - 1, 2 do
    local facet, bound = FACETS[restriction[place]], restriction[place + 1]
    bounds[#bounds + 1] = facet and is_literal(bound) and facet .. words.tidy(bound[2]) or nil
  end
  table.sort(bounds)
  return bounds[1] and self:term(table.concat(bounds, " and "))
end

---The relation one step on from `path`, if the property has a name.
function Interpreter:extend(path, property)
  if type(property) == "string" then
    return path and path .. words.CHAIN .. self:label(property) or self:label(property)
  end
end

---The property and the filler of a restriction that says that there is such a thing.
local function existential(expression)
  local head = expression[1]
  if head == "SomeValuesFrom" then
    return expression[2], expression[3]
  elseif (head == "MinCardinality" or head == "ExactCardinality") and expression[2] ~= 0 and expression[4] then
    return expression[3], expression[4]
  end
end

local function offer(choice, path, term)
  local relation = path or words.IS_A
  choice.relation, choice[#choice + 1] = choice.relation or relation, term
  return term and choice.relation == relation
end

---Adds an expression's alternatives to a choice. Fails unless all are values of one relation.
function Interpreter:choose(choice, expression, path)
  if type(expression) == "string" then
    return offer(choice, path, self.terms[expression])
  end
  local head, property, filler = expression[1], existential(expression)
  if head == "UnionOf" or head == "OneOf" and path then
    for place = 2, #expression do
      local part = expression[place]
      if not (head == "UnionOf" and self:choose(choice, part, path) or head == "OneOf"
          and offer(choice, path, self:value(part))) then
        return false
      end
    end
    return #expression > 1
  elseif head == "DatatypeRestriction" then
    return path and offer(choice, path, self:range(expression))
  end
  local relation = self:extend(path, head == "HasValue" and expression[2] or property)
  return relation and (filler and self:choose(choice, filler, relation)
    or not filler and offer(choice, relation, self:value(expression[3])))
end

---The number, or the yes or no, in a literal. One that is ill-typed stays a word.
local function amount_in(value)
  if is_literal(value) and value[4] ~= "" and value[4] ~= vocabulary.XSD .. "string" then
    local amount = words.amount(words.tidy(value[2]))
    if type(amount) == "boolean" then
      return amount and 1 or 0
    end
    return amount and math.abs(amount) < 1e38 and amount or nil
  end
end

---Takes what an expression says of the class in hand, or of what lies at the end of `path` from it.
function Interpreter:take(expression, path, only)
  local term = self.terms[expression]
  if type(expression) == "string" and not path then
    self.parents[#self.parents + 1] = term
    return
  elseif term then
    self.found[#self.found + 1] = { term, relation = path, only = only }
    return
  end
  local head = expression[1]
  local property, filler = existential(expression)
  if head == "AllValuesFrom" then
    property, filler, only = expression[2], expression[3], true
  end
  local relation = self:extend(path, head == "HasValue" and expression[2] or property)
  if relation and filler then
    return self:take(filler, relation, only)
  elseif head == "IntersectionOf" then
    for place = 2, #expression do
      self:take(expression[place], path, only)
    end
    return
  end
  local amount = relation and head == "HasValue" and amount_in(expression[3]) or nil
  local choice = { relation = amount and relation, amount = amount, only = only }
  if amount or self:choose(choice, expression, path) then
    self.found[#self.found + 1] = choice
  else
    self.axioms:pass_over(head or "a restriction to a datatype or to owl:Thing")
  end
end

---Takes a plain triple about a class, such as `:Crack :hasShape :Zigzag`, unless it is bookkeeping.
function Interpreter:take_fact(term, fact)
  local property = fact[2]
  if property == DEPRECATED and amount_in(fact[4]) == 1 then
    self.graph:set(term, "recognise", "no")
  elseif self.axioms.declared.AnnotationProperty[property] or property:find("^http://www%.w3%.org/")
    or property:find("^http://purl%.org/dc/") then
    self.axioms:pass_over("annotations other than labels and descriptions")
  else
    self:take({ "HasValue", property, fact[4] })
  end
end

local function by_order(a, b)
  return a.order < b.order
end

---Puts attributes in an order that no syntax can change, and leaves out each "only" that is beside a "some".
---There it just closes the list; alone, it is all that is known.
function Interpreter:arrange(found)
  local stated, kept = {}, {}
  for _, choice in ipairs(found) do
    stated[choice.relation] = stated[choice.relation] or not choice.only
  end
  for _, choice in ipairs(found) do
    local values = {}
    for index, value in ipairs(choice) do
      values[index] = self.graph:get(value, "name")
    end
    table.sort(values)
    choice.order = choice.relation .. "\1" .. table.concat(values, "\1") .. (choice.amount or "")
    if choice.only and stated[choice.relation] then
      self.axioms:pass_over("AllValuesFrom")
    else
      kept[#kept + 1] = choice
    end
  end
  table.sort(kept, by_order)
  return kept
end

local NOTHING = {}

function Interpreter:describe(iri)
  local term = self.terms[iri]
  self.parents, self.found = {}, {}
  for _, expression in ipairs(self.axioms.above[iri] or NOTHING) do
    self:take(expression)
  end
  for _, fact in ipairs(self.axioms.facts[iri] or NOTHING) do
    local use = names.TEXTS[fact[2]]
    local text = use and (use[1] == "description" or use[1] == "recognise") and names.text(self.axioms, iri, use[1])
    if text and (use[1] == "description" or text == "yes" or text == "no") then
      self.graph:set(term, use[1], text)
    elseif not use then
      self:take_fact(term, fact)
    end
  end
  table.sort(self.parents)
  for _, parent in ipairs(self.parents) do
    self.graph:add_parent(term, parent)
  end
  for _, choice in ipairs(self.found[2] and self:arrange(self.found) or self.found) do
    self.graph:add_attribute(term, self.graph:attribute(self:term(choice.relation), choice), choice.amount or 1)
  end
end

---Adds the classes in the order of their names. Where two have one name, the later is known by its namespace too.
---@return string[] iris
function Interpreter:add_classes()
  local graph, order, entries, repeats = self.graph, {}, {}, {}
  for iri in pairs(self.axioms.classes) do
    if self.axioms:is_class(iri) then
      local name, label = names.of(self.axioms, iri)
      local place = name .. (self.axioms.above[iri] and "\1" or "\2") .. iri
      order[#order + 1], entries[place] = place, { iri, name, label }
    end
  end
  table.sort(order)
  for index, place in ipairs(order) do
    local iri, name, label = table.unpack(entries[place])
    local term = graph:term(words.key(name), name)
    if graph:is_class(term) then
      name = ("%s (%s)"):format(name, words.tidy(vocabulary.last_part(iri:match("^(.+)[#/][^#/]") or iri)))
      term = self:term(name)
    end
    while graph:is_class(term) do
      repeats[name] = (repeats[name] or 1) + 1
      term = self:term(name .. " " .. repeats[name])
    end
    graph:add_class(term)
    if label ~= name then
      graph:set(term, "label", label)
    end
    if not vocabulary.own_name(iri) then
      graph:set(term, "iri", words.tidy(iri))
    end
    order[index], self.terms[iri] = iri, term
  end
  return order
end

---Takes the kinds of relations from facts about other things than classes, and counts the rest.
function Interpreter:take_other_facts()
  local kinds = {}
  for iri, facts in pairs(self.axioms.facts) do
    for _, fact in ipairs(self.terms[iri] and NOTHING or facts) do
      local use = names.TEXTS[fact[2]]
      if not use then
        self.axioms:pass_over("facts about individuals, properties or the ontology")
      elseif use[1] == "kind" and words.KINDS[names.text(self.axioms, iri, "kind") or ""] then
        kinds[#kinds + 1] = iri
      end
    end
  end
  table.sort(kinds)
  for _, iri in ipairs(kinds) do
    self.graph:set(self:term(self:label(iri)), "kind", names.text(self.axioms, iri, "kind") --[[@as string]])
  end
end

---@param axioms mn.Axioms
---@return mn.Ontology
return function(axioms)
  local ontology = Ontology.new()
  local self = { axioms = axioms, graph = ontology.graph, terms = {}, words = {}, labels = {} }
  setmetatable(self, Interpreter)
  for _, iri in ipairs(self:add_classes()) do
    self:describe(iri)
  end
  self:take_other_facts()
  for what, count in pairs(axioms.passed) do
    table.insert(ontology.passed_over, { what = what, count = count })
  end
  table.sort(ontology.passed_over, function(a, b)
    return a.count > b.count or a.count == b.count and a.what < b.what
  end)
  return ontology
end
