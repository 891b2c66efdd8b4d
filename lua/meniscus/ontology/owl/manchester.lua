-- OWL's Manchester syntax: frames of sections, each a list of expressions.
local lpeg = require "lpeg"
local tokens_of = require "meniscus.ontology.owl.tokens"
local vocabulary = require "meniscus.ontology.owl.vocabulary"

local C, Cc, Ct, P, R, S, V = lpeg.C, lpeg.Cc, lpeg.Ct, lpeg.P, lpeg.R, lpeg.S, lpeg.V

local XSD = vocabulary.XSD
local FACETS = {
  [">="] = XSD .. "minInclusive",
  [">"] = XSD .. "minExclusive",
  ["<="] = XSD .. "maxInclusive",
  ["<"] = XSD .. "maxExclusive",
}
local RESTRICTIONS = { some = "SomeValuesFrom", only = "AllValuesFrom", value = "HasValue", Self = "HasSelf" }
local CARDINALITIES = { min = "MinCardinality", max = "MaxCardinality", exactly = "ExactCardinality" }

-- The head of the axiom that a section makes of the frame's subject and each item.
local SECTIONS = {
  SubClassOf = "SubClassOf",
  EquivalentTo = "EquivalentClasses",
  DisjointWith = "DisjointClasses",
  Domain = "PropertyDomain",
  Range = "PropertyRange",
  InverseOf = "InverseProperties",
  SameAs = "SameIndividual",
  DifferentFrom = "DifferentIndividuals",
}
local ENTITIES = "Class ObjectProperty DataProperty AnnotationProperty Datatype Individual"
local LISTS = "EquivalentClasses DisjointClasses EquivalentProperties DisjointProperties \z
  SameIndividual DifferentIndividuals"
local OTHER_SECTIONS = "SubClassOf SuperClassOf EquivalentTo DisjointWith DisjointUnionOf Domain Range InverseOf \z
  SameAs DifferentFrom SubPropertyOf SubPropertyChain Characteristics Types"

local function one_of(list)
  local pattern = P(false)
  for word in list:gmatch("%S+") do
    pattern = pattern + P(word) * -R("az", "AZ")
  end
  return pattern
end

local function joined(head)
  return function(first, second, ...)
    return second and { head, first, second, ... } or first
  end
end

local function restrict(first, word, operand, filler)
  if CARDINALITIES[word] then
    return { CARDINALITIES[word], operand, first, filler }
  end
  return word and { RESTRICTIONS[word], first, operand } or first
end

---A pattern for one frame, which captures its keyword, its subject or items, and its sections.
---@param tokens mn.OwlTokens
local function frame_pattern(tokens)
  local gap, expect = tokens.gap, tokens.expect
  local function word(list)
    return C(one_of(list)) * -tokens.letter * gap
  end
  local function keyword(list)
    return C(one_of(list)) * ":" * gap
  end
  local function mark(sign)
    return expect(sign * gap, ('"%s"'):format(sign))
  end
  local function list(item, what)
    item = (keyword "Annotations" * V "annotations" / 0) ^ -1 * expect(item, what)
    return item * ("," * gap * item) ^ 0
  end

  local any_keyword = R "AZ" * R("az", "AZ") ^ 1 * ":" * -tokens.letter
  local name = -any_keyword * -word "and or that o" * (word "integer decimal float string" / (XSD .. "%1") + tokens.iri)
  local numeral = S "+-" ^ -1 * R "09" ^ 1 * ("." * R "09" ^ 1) ^ -1 * (S "eE" * S "+-" ^ -1 * R "09" ^ 1) ^ -1
  local literal = tokens.literal
    + Ct(Cc "Literal" * (C(numeral) * S "fF" ^ -1 + C(P "true" + "false")) * Cc("", XSD .. "decimal"))
      * -tokens.letter * gap
  local value = literal + name
  local facet = (C(S "<>" * P "=" ^ -1) / FACETS * gap + name) * expect(literal, "a number")
  local filler = expect(V "primary", "a class")
  return P {
    "frame",
    frame = keyword(ENTITIES) * expect(V "description", "a name") * V "section" ^ 0
      + keyword(LISTS) * Ct(list(V "description", "a name"))
      + keyword "Rule" * (tokens.literal + tokens.full + -any_keyword * (tokens.letter ^ 1 + 1) * gap) ^ 0 / 1
      + keyword "Import" * expect(name, "an IRI")
      + keyword "Ontology" * name ^ -2
      + keyword "Annotations" * (V "annotations" / 0)
      + keyword "Prefix" * C((tokens.letter - ":") ^ 0) * mark ":" * expect(tokens.full, "an IRI"),
    section = Ct(keyword "Annotations" * V "annotations"
      + keyword "Facts" * list(Ct((word "not") ^ -1 * name * expect(value, "a value")), "a property")
      + keyword "HasKey" * (name * ("," * gap) ^ -1) ^ 0
      + keyword(OTHER_SECTIONS) * list(V "description" * (word "o" * V "primary" / 0) ^ 0, "an expression")),
    annotations = list(Ct(name * expect(value, "a value")), "an annotation"),
    description = V "conjunction" * (word "or" / 0 * expect(V "conjunction", "a class")) ^ 0 / joined "UnionOf",
    conjunction = V "primary" * (word "and that" / 0 * filler) ^ 0 / joined "IntersectionOf",
    primary = Ct(word "not" / "ComplementOf" * filler)
      + "(" * gap * expect(V "description", "a class") * mark ")"
      + Ct("{" * gap * Cc "OneOf" * list(value, "a name or a literal") * mark "}")
      + V "subject" * (word "some only" * filler + word "value" * expect(value, "a value") + word "Self"
        + word "min max exactly" * expect(R "09" ^ 1 / tonumber, "a number") * gap * V "primary" ^ -1) ^ -1 / restrict,
    subject = Ct(word "inverse" / "InverseOf" * ("(" * gap * name * mark ")" + name))
      + name * ("[" * gap * list(facet, "a facet") * mark "]") ^ -1 / joined "DatatypeRestriction",
  }
end

local function take_section(axioms, sort, subject, section)
  local title = section[1]
  if title == "DisjointUnionOf" or title == "HasKey" then
    return axioms:add(table.move(section, 2, #section, 3, { title:gsub("Of$", ""), subject }))
  end
  for place = 2, #section do
    local item = section[place]
    if title == "Annotations" or title == "Facts" and #item == 2 then
      axioms:add { "AnnotationAssertion", item[1], subject, item[2] }
    elseif title == "Types" or title == "SuperClassOf" then
      axioms:add { title == "Types" and "ClassAssertion" or "SubClassOf", item, subject }
    elseif title == "Characteristics" then
      axioms:pass_over(vocabulary.last_part(tostring(item)) .. "Property")
    elseif sort == "AnnotationProperty" or sort ~= "Class" and (title == "EquivalentTo" or title == "DisjointWith") then
      axioms:pass_over(("%s of a %s"):format(title, sort))
    else
      axioms:add { SECTIONS[title] or title, subject, item }
    end
  end
end

---@param source mn.OntologySource
---@param axioms mn.Axioms
return function(source, axioms)
  local tokens = tokens_of(source)
  local position = tokens.each(tokens.gap * frame_pattern(tokens), 1, function(frame)
    local sort, subject = frame[1], frame[2]
    if sort == "Prefix" then
      tokens.prefixes[subject] = frame[3]
    elseif ENTITIES:find(sort, 1, true) then
      axioms:add { "Declaration", { sort, subject } }
      for place = 3, #frame do
        take_section(axioms, sort, subject, frame[place])
      end
    else
      axioms:add(LISTS:find(sort, 1, true) and table.move(subject, 1, #subject, 2, { sort }) or frame)
    end
  end)
  local ending = tokens.gap * tokens.expect(P(-1), 'a keyword such as "Class:" or "SubClassOf:"')
  ending:match(source.text, position)
end
