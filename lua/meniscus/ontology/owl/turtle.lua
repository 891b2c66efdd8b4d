-- Writes an ontology as OWL 2 in Turtle. A value that is no class becomes an individual, and a number a data value.
local vocabulary = require "meniscus.ontology.owl.vocabulary"
local words = require "meniscus.ontology.words"

local HEADER = ([[
@prefix owl: <%s> .
@prefix rdfs: <%s> .
@prefix xsd: <%s> .

<%sontology> a owl:Ontology .
]]):format(vocabulary.OWL, vocabulary.RDFS, vocabulary.XSD, vocabulary.OWN)

local function quote(text)
  return '"' .. text:gsub('["\\]', "\\%0") .. '"'
end

---@param ontology mn.Ontology
---@return string
return function(ontology)
  local graph, declarations, declared = ontology.graph, { HEADER }, {}

  local function declare(iri, statement)
    declarations[#declarations + 1] = not declared[iri .. statement] and ("<%s> %s ."):format(iri, statement) or nil
    declared[iri .. statement] = true
    return "<" .. iri .. ">"
  end

  local function own(role, sort, name)
    return declare(vocabulary.own_iri(role, name), ("a owl:%s ; rdfs:label %s"):format(sort, quote(name)))
  end

  local function annotation(field, text)
    return declare(vocabulary.OWN .. field, "a owl:AnnotationProperty") .. " " .. quote(text)
  end

  -- OWL knows a class by its IRI, so one that is taken, by another class or by OWL itself, would lose the class.
  local iris, taken = {}, {}
  for _, term in ipairs(graph:classes()) do
    local given = graph:get(term, "iri")
    given = given and vocabulary.escape(given, '[ <>"{}|^`\\]')
    local usable = given and not (taken[given] or vocabulary.is_reserved(given) or vocabulary.own_name(given))
    iris[term] = usable and given or vocabulary.own_iri("class", graph:get(term, "name"))
    taken[iris[term]] = true
  end

  local function class_iri(term)
    return "<" .. iris[term] .. ">"
  end

  local function filler(values)
    local members = {}
    for index, value in ipairs(values) do
      members[index] = graph:is_class(value) and class_iri(value)
        or ("[ a owl:Class ; owl:oneOf ( %s ) ]"):format(own("value", "NamedIndividual", graph:get(value, "name")))
    end
    return members[2] and ("[ a owl:Class ; owl:unionOf ( %s ) ]"):format(table.concat(members, " ")) or members[1]
  end

  local function restriction(statement)
    local relation, values, graded = graph:parts(statement.attribute)
    local name, kind = graph:get(relation, "name"), graph:get(relation, "kind")
    if kind then
      own("relation", "ObjectProperty", name)
      declare(vocabulary.own_iri("relation", name), annotation("kind", kind))
    end
    local all_classes = values[2] ~= nil
    for _, value in ipairs(values) do
      all_classes = all_classes and graph:is_class(value)
    end
    if name == words.IS_A and all_classes then
      return filler(values)
    end
    local links = {}
    for link in (name .. words.CHAIN):gmatch("(.-)" .. words.CHAIN) do
      links[#links + 1] = link
    end
    local body
    if not values[1] then
      body = "owl:hasValue " .. (graded and quote(words.numeral(statement.amount)) .. "^^xsd:double"
        or tostring(statement.amount ~= 0))
    elseif not values[2] and not graph:is_class(values[1]) then
      body = "owl:hasValue " .. own("value", "NamedIndividual", graph:get(values[1], "name"))
    else
      body = "owl:someValuesFrom " .. filler(values)
    end
    local text
    for place = #links, 1, -1 do
      local property = not text and not values[1] and own("number", "DatatypeProperty", links[place])
        or own("relation", "ObjectProperty", links[place])
      text = ("[ a owl:Restriction ; owl:onProperty %s ; %s ]"):format(property, body)
      body = "owl:someValuesFrom " .. text
    end
    return text
  end

  local classes = {}
  for index, term in ipairs(graph:classes()) do
    local description, recognise = graph:get(term, "description"), graph:get(term, "recognise")
    local lines = { class_iri(term) .. " a owl:Class" }
    lines[2] = "rdfs:label " .. quote(graph:get(term, "label") or graph:get(term, "name"))
    lines[#lines + 1] = description and "rdfs:comment " .. quote(description)
    lines[#lines + 1] = recognise and annotation("recognise", recognise)
    for _, parent in ipairs(graph:relatives(term, "parents")) do
      lines[#lines + 1] = "rdfs:subClassOf " .. class_iri(parent)
    end
    for _, statement in ipairs(graph:attributes(term, false)) do
      lines[#lines + 1] = "rdfs:subClassOf " .. restriction(statement)
    end
    classes[index] = "\n" .. table.concat(lines, " ;\n  ") .. " .\n"
  end
  return table.concat(declarations, "\n") .. "\n" .. table.concat(classes)
end
