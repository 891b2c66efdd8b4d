-- Ontologies in every syntax. What was read must also be written, in forms that read back.
local mn = require "meniscus"

local NAMESPACES = {
  OWL = "http://www.w3.org/2002/07/owl#",
  RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
  RDFS = "http://www.w3.org/2000/01/rdf-schema#",
  XSD = "http://www.w3.org/2001/XMLSchema#",
}

local FUNCTIONAL = [[
Prefix(:=<urn:d#>) # a comment
Ontology(<urn:d> <urn:d/1> Import(<urn:other>)
Declaration(Class(:HotTear)) Declaration(Datatype(:Size)) Declaration(AnnotationProperty(:note))
AnnotationAssertion(Annotation(:note "why") rdfs:label :D_01 "Heiß \"riss\""@de)
AnnotationAssertion(rdfs:comment :Pore "a hole") AnnotationAssertion(owl:deprecated :Arc "true"^^xsd:boolean)
EquivalentClasses(:HotTear ObjectIntersectionOf(:D_01 ObjectSomeValuesFrom(:hasShape ObjectUnionOf(:Zigzag :Arc))))
SubClassOf(:Pore DataHasValue(:width "2.5"^^xsd:decimal))
SubClassOf(:Pore ObjectMinCardinality(2 ObjectInverseOf(:causedBy) ObjectOneOf(:gas :heat)))
SubClassOf(:Arc DataSomeValuesFrom(:depth DatatypeRestriction(xsd:float xsd:minInclusive "1" xsd:maxExclusive "5")))
SubClassOf(:Zigzag ObjectAllValuesFrom(:affects ObjectComplementOf(ObjectHasValue(:colour :red))))
DisjointUnion(:Pore :Open :Shut) ClassAssertion(:Pore :p1) ObjectPropertyAssertion(:near :Pore :Arc)
ObjectPropertyRange(:hasShape :Shape) HasKey(:Pore (:width) ()))
]]

local MANCHESTER = [[
Prefix: : <urn:d#>
Ontology: <urn:d> <urn:d/1>
Import: <urn:other>
Annotations: rdfs:comment "all"
ObjectProperty: hasShape Domain: Flaw Range: Shape Characteristics: Functional SubPropertyChain: near o near
Class: HotTear
  Annotations: rdfs:label "Heißriss"@de, Annotations: rdfs:comment "why" rdfs:comment "a \"split\""^^xsd:string
  EquivalentTo: Flaw and affects some (hasShape some (Zigzag or Arc))
  SubClassOf: width value 2.5f, inverse (causedBy) min 2 {gas, heat}, depth some float[>= 1, < 5], near only not Arc
Class: Pore DisjointUnionOf: Open, Shut HasKey: width SuperClassOf: Pit that near Self
Individual: Pit Types: Pore Facts: colour red, not round true
DisjointClasses: Pore, HotTear
Rule: Pore(?x) -> Flaw(?x)
]]

local TURTLE = [[
@prefix : <urn:d#> . @prefix owl: <$OWL> . @prefix rdfs: <$RDFS> . @prefix xsd: <$XSD> .
<urn:d> a owl:Ontology ; owl:imports <urn:other> .
:HotTear a owl:Class ; rdfs:label "Heißriss"@de ; rdfs:comment """a split""" ; :colour "red" ; rdfs:subClassOf _:b .
:HotTear owl:equivalentClass [ owl:intersectionOf ( :Flaw [ owl:onProperty :hasShape ; owl:someValuesFrom :Arc ] ) ] .
_:b owl:onProperty :width ; owl:hasValue 2.5 .
:Pore rdfs:subClassOf [ owl:onProperty :near ; owl:minQualifiedCardinality 2 ; owl:onClass [ owl:oneOf ( :a :b ) ] ] .
:Pore rdfs:subClassOf [ owl:onProperty :depth ; owl:allValuesFrom
  [ owl:onDatatype xsd:float ; owl:withRestrictions ( [ xsd:minInclusive 1 ] [ xsd:maxExclusive "5"^^xsd:int ] ) ] ] .
:Pore owl:disjointUnionOf ( :Open :Shut ) ; owl:deprecated true .
:Arc owl:unionOf ( :Bow [ owl:complementOf :Pore ] ) .
[ a owl:AllDisjointClasses ; owl:members ( :Pore :Arc ) ] .
]]

local TRIPLES = '<urn:d#A> <$RDFSsubClassOf> <urn:d#B> .\n<urn:d#B> <urn:d#colour> "r\\u00E9d"@en .\n'

local RDF_XML = [[
<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE rdf:RDF [<!ENTITY d "urn:d#">]>
<rdf:RDF xmlns:rdf="$RDF" xmlns:rdfs="$RDFS" xmlns="$OWL" xml:base="urn:d">
<Class rdf:about="&d;HotTear"><rdfs:label xml:lang="de">Heißriss</rdfs:label><rdfs:subClassOf rdf:nodeID="b"/>
<rdfs:comment rdf:parseType="Literal">a <b>split</b></rdfs:comment>
<equivalentClass><Class><intersectionOf rdf:parseType="Collection"><Class rdf:ID="Flaw"/>
<Restriction><onProperty rdf:resource="#hasShape"/><someValuesFrom rdf:resource="#Arc"/></Restriction>
</intersectionOf></Class></equivalentClass></Class>
<Restriction rdf:nodeID="b"><onProperty rdf:resource="#width"/><hasValue rdf:datatype="$XSDdecimal">2.5</hasValue>
</Restriction></rdf:RDF>
]]

local OWL_XML = [[
<!DOCTYPE Ontology [<!ENTITY d "urn:d#">]><Ontology xmlns="$OWL" xml:base="urn:d" ontologyIRI="urn:d">
<Prefix name="" IRI="&d;"/><Import>urn:other</Import><Declaration><Class IRI="#HotTear"/></Declaration>
<AnnotationAssertion><Annotation/><AnnotationProperty abbreviatedIRI="rdfs:label"/><IRI>&d;HotTear</IRI>
<Literal xml:lang="en">a &quot;split&#34;</Literal></AnnotationAssertion>
<EquivalentClasses><Class abbreviatedIRI=":HotTear"/><ObjectIntersectionOf><Class IRI="&d;Flaw"/>
<ObjectMinCardinality cardinality="2"><ObjectProperty IRI="#hasShape"/><Class IRI="#Arc"/></ObjectMinCardinality>
</ObjectIntersectionOf></EquivalentClasses>
<SubClassOf><AbbreviatedIRI>:Arc</AbbreviatedIRI><DataSomeValuesFrom><DataProperty IRI="#width"/><DatatypeRestriction>
<Datatype abbreviatedIRI="xsd:float"/><FacetRestriction facet="$XSDminInclusive">
<Literal datatypeIRI="$XSDint">2</Literal></FacetRestriction></DatatypeRestriction></DataSomeValuesFrom></SubClassOf>
</Ontology>
]]

local NOTATION = [[
cause: follows # a comment
flaw
  recognise: no
  crack
    label: "hot ""tear"""
    description: a split, along the track
    shape: zigzag or branching, long
    follows: pore
  - pore
    iri: urn:d#Pore
    width: 2.5
    surface > colour: red
    round: yes
pit
  is a: pore, crack or flaw
]]

local TABLES = {
  "Defects\n\nclass,parent,description,shape,round,width,notes\ncrack,flaw,a split,zigzag or arc,no,2.5,x\n"
    .. 'pore,flaw,"a hole, small","round, oval",yes,1,\ntotal,,,,,3.5,\n',
  "id;name;shape: round;width\r\n1;crack;0;2,5\r\n2;'=pore;x;n/a\r\n",
  "crack\ta split\npore\ta hole\n",
}

local function read(text, name)
  local ontology = mn.ontology.parse(text, name)
  local _, classes = tostring(ontology), #ontology:classes()
  if classes > 0 then
    local _ = tostring(mn.ontology.overview(ontology)) .. tostring(mn.ontology.check(ontology))
    for _, written in ipairs { ontology:text(), ontology:turtle() } do
      local sound, again = pcall(mn.ontology.parse, written)
      assert(sound and #again:classes() == classes, "what was written does not read back: " .. tostring(again))
    end
  end
end

local function reader(...)
  local seeds = { ... }
  for index, seed in ipairs(seeds) do
    seeds[index] = seed:gsub("%$(%u+)", NAMESPACES)
  end
  return { seeds = seeds, read = read }
end

return {
  functional = reader(FUNCTIONAL),
  manchester = reader(MANCHESTER),
  turtle = reader(TURTLE, TRIPLES),
  rdf_xml = reader(RDF_XML),
  owl_xml = reader(OWL_XML),
  notation = reader(NOTATION),
  table = {
    seeds = TABLES,
    read = function(text)
      read(text, "classes.csv")
    end,
  },
}
