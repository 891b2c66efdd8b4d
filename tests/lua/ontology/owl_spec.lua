local fixtures = require "fixtures"
local json = require "meniscus.host.json"
local mn = require "meniscus"
local support = require "support"

local parse, refuses = mn.ontology.parse, support.refuses

local OWL = "http://www.w3.org/2002/07/owl#"
local RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
local RDFS = "http://www.w3.org/2000/01/rdf-schema#"
local XSD = "http://www.w3.org/2001/XMLSchema#"
local PREFIXES = ("@prefix : <urn:d#> . @prefix owl: <%s> . @prefix rdfs: <%s> .\n"):format(OWL, RDFS)
local RDF_ROOT = ('<rdf:RDF xmlns:rdf="%s" xmlns:rdfs="%s" xmlns="%s" xml:base="urn:d">'):format(RDF, RDFS, OWL)

-- One ontology. In RDF it names nodes "genid1" and so on, as Protégé does, and as raptor would name its own.
local SYNTAXES = {
  ["functional syntax"] = [[
    Prefix(:=<urn:d#>) # a comment
    Ontology(<urn:d>
      Declaration(Class(:HotTear))
      AnnotationAssertion(rdfs:label :HotTear "Heißriss"@de)
      AnnotationAssertion(Annotation(rdfs:comment "why") rdfs:comment :HotTear "a \"split\""@en)
      EquivalentClasses(:HotTear ObjectIntersectionOf(:Flaw
        ObjectSomeValuesFrom(:affects ObjectSomeValuesFrom(:hasShape ObjectUnionOf(:Zigzag :Arc)))))
      SubClassOf(:HotTear DataHasValue(:width "2.5"^^xsd:decimal))
      DisjointClasses(:HotTear :Pore))]],
  ["Manchester syntax"] = [[
    Prefix: : <urn:d#>
    Ontology: <urn:d>
    Class: HotTear
      Annotations: rdfs:label "Heißriss"@de, Annotations: rdfs:comment "why" rdfs:comment "a \"split\""@en
      EquivalentTo: Flaw and affects some (hasShape some (Zigzag or Arc))
      SubClassOf: width value 2.5
      DisjointWith: Pore]],
  Turtle = PREFIXES .. [[
    :HotTear a owl:Class ; rdfs:label "Heißriss"@de ; rdfs:comment 'a "split"'@en ; owl:disjointWith :Pore ;
      owl:equivalentClass [ owl:intersectionOf ( :Flaw [ owl:onProperty :affects ; owl:someValuesFrom
        [ owl:onProperty :hasShape ; owl:someValuesFrom [ owl:unionOf ( :Zigzag :Arc ) ] ] ] ) ] ;
      rdfs:subClassOf _:genid1, _:genid1 .
    _:genid1 owl:onProperty :width ; owl:hasValue 2.5 .
    [ a owl:Axiom ; owl:annotatedSource :HotTear ] .]],
  ["RDF/XML"] = '<!DOCTYPE rdf:RDF [<!ENTITY d "urn:d#">]>' .. RDF_ROOT .. [[
    <Class rdf:about="&d;HotTear"><rdfs:label xml:lang="de">Heißriss</rdfs:label>
      <rdfs:comment xml:lang="en">a "split"</rdfs:comment><disjointWith rdf:resource="&d;Pore"/>
      <equivalentClass><Class><intersectionOf rdf:parseType="Collection"><Class rdf:about="&d;Flaw"/>
        <Restriction><onProperty rdf:resource="&d;affects"/><someValuesFrom>
          <Restriction><onProperty rdf:resource="&d;hasShape"/><someValuesFrom><Class>
            <unionOf rdf:parseType="Collection"><Class rdf:about="&d;Zigzag"/><Class rdf:about="&d;Arc"/></unionOf>
          </Class></someValuesFrom></Restriction>
        </someValuesFrom></Restriction></intersectionOf></Class></equivalentClass>
      <rdfs:subClassOf rdf:nodeID="genid1"/></Class>
    <Restriction rdf:nodeID="genid1"><onProperty rdf:resource="&d;width"/>
      <hasValue rdf:datatype="]] .. XSD .. [[decimal">2.5</hasValue></Restriction></rdf:RDF>]],
  ["OWL/XML"] = '<!DOCTYPE Ontology [<!ENTITY d "urn:d#">]><Ontology xmlns="' .. OWL .. [[" xml:base="urn:d">
    <Prefix name="" IRI="&d;"/><Declaration><Class IRI="#HotTear"/></Declaration>
    <AnnotationAssertion><AnnotationProperty abbreviatedIRI="rdfs:comment"/><IRI>&d;HotTear</IRI>
      <Literal xml:lang="en">a &quot;split"</Literal></AnnotationAssertion>
    <EquivalentClasses><Class abbreviatedIRI=":HotTear"/><ObjectIntersectionOf><Class IRI="&d;Flaw"/>
      <ObjectSomeValuesFrom><ObjectProperty IRI="#affects"/><ObjectSomeValuesFrom><ObjectProperty IRI="#hasShape"/>
        <ObjectUnionOf><Class IRI="#Zigzag"/><Class IRI="#Arc"/></ObjectUnionOf>
      </ObjectSomeValuesFrom></ObjectSomeValuesFrom></ObjectIntersectionOf></EquivalentClasses>
    <SubClassOf><Class IRI="#HotTear"/><DataHasValue><DataProperty IRI="#width"/>
      <Literal datatypeIRI="]] .. XSD .. [[decimal">2.5</Literal></DataHasValue></SubClassOf>
    <DisjointClasses><Class IRI="#HotTear"/><Class IRI="#Pore"/></DisjointClasses></Ontology>]],
}

local function said(ontology, class)
  local lines = {}
  for index, attribute in ipairs(ontology:attributes(class)) do
    lines[index] = ("%s: %s"):format(attribute.relation, attribute.value)
  end
  return lines
end

local function manchester(frames)
  return parse("Prefix: : <urn:d#>\n" .. frames)
end

describe("OWL", function()
  for syntax, text in pairs(SYNTAXES) do
    it("is read from " .. syntax, function()
      local ontology = parse(text)
      assert.equal(syntax, ontology.syntax)
      assert.same({ "Arc", "Flaw", "HotTear", "Pore", "Zigzag" }, ontology:classes())
      assert.same({ "Flaw" }, ontology:parents("HotTear"))
      assert.same({ "affects > has shape: arc or zigzag", "width: 2.5" }, said(ontology, "HotTear"))
      assert.same({ "hot tear", 'a "split"' }, { ontology:label("HotTear"), ontology:description("HotTear") })
      assert.same({ { what = "DisjointClasses", count = 1 } }, ontology.passed_over)
    end)

    it("is refused with its line when " .. syntax .. " is cut short", function()
      refuses("cut.owl line ", parse, text:sub(1, text:find("Zigzag") + 3), "cut.owl")
    end)
  end

  it("is read from N-Triples, where a plain triple is an attribute", function()
    local ontology = parse("<urn:d#A> <" .. RDFS .. 'subClassOf> <urn:d#B> .\n<urn:d#B> <urn:d#colour> "red"@en .')
    assert.same({ "N-Triples", { "colour: red" } }, { ontology.syntax, said(ontology, "A") })
  end)

  it("takes a covering union as subclasses, and any other as alternatives", function()
    local ontology = manchester "Class: Pore EquivalentTo: Open or Shut SubClassOf: GasInduced or HeatInduced"
    assert.same({ "Open", "Shut" }, ontology:children("Pore"))
    assert.same({ "is a: gas induced or heat induced" }, said(ontology, "Open"))
    assert.equal("cause", ontology:attributes("Open")[1].kind)
    assert.same({ "Open", "Shut" }, ontology:leaves())
  end)

  it("takes counts, ranges, ill-typed literals, and an only that stands alone", function()
    local ontology = manchester [[Class: Pore SubClassOf: a min 2 X, a only (X or Y), b only Y, c max 1 X, not Z,
      d some xsd:float[>= 1, < 5], e value "big"^^xsd:int]]
    assert.same({ "a: X", "b: Y", "d: at least 1 and under 5", "e: big" }, said(ontology, "Pore"))
    assert.equal(3, #ontology.passed_over)
  end)

  it("names a coded class by its label, and keeps classes of one name apart", function()
    local ontology = parse(PREFIXES .. [[:D_0001 a owl:Class ; rdfs:label "pit" ; owl:deprecated true .
      <http://x/one#Pore> a owl:Class . <http://x/two#Pore> a owl:Class .]])
    assert.same({ "Pore", "Pore (two)", "pit" }, ontology:classes())
    assert.same({ "Pore", "Pore (two)" }, ontology:leaves())
  end)

  it("keeps every class in Turtle, though its IRI is taken", function()
    local written = parse("a\n  iri: urn:d#a\nb\n  iri: urn:d#a\nc\n  iri: " .. OWL .. "Thing"):turtle()
    assert.same({ "a", "b", "c" }, parse(written):classes())
  end)

  it("takes a cycle of undeclared classes, and a triple that is repeated", function()
    local ontology = parse(PREFIXES .. ":A rdfs:subClassOf :B . :B rdfs:subClassOf :A . :C rdfs:subClassOf :A, :A .")
    assert.same({ { "A" }, { "C" } }, { ontology:parents("C"), ontology:leaves() })
  end)

  it("takes a no-break space between names for a space", function()
    local ontology = manchester "Class: Pore SubClassOf: Flaw,\u{A0}size\u{A0}some\u{A0}µm"
    assert.same({ { "Flaw" }, { "size: µm" } }, { ontology:parents("Pore"), said(ontology, "Pore") })
  end)

  it("gives the line and column of a mistake", function()
    refuses('line 3, column 22: expected a class, not ","', manchester, "Class: A\n  SubClassOf: p some , B")
    refuses('line 2, column 16: the prefix "x:" is not declared', parse, "Ontology(\nSubClassOf(<a> x:b))")
    refuses("SubClassOf lacks an argument", parse, "Ontology(SubClassOf(<a>))")
  end)

  it("refuses deep nesting, and an expression that holds itself", function()
    for _, depth in ipairs { 40, 5000 } do
      refuses("nested more than 32", manchester,
        "Class: A SubClassOf: " .. ("p some ("):rep(depth) .. "B" .. (")"):rep(depth))
      refuses("nested more than 32", parse,
        "Ontology(SubClassOf(<a> " .. ("ObjectComplementOf("):rep(depth) .. "<b>" .. (")"):rep(depth + 2))
    end
    refuses("nested more than 256 deep", parse, RDF_ROOT .. ("<Class><unionOf>"):rep(200))
    refuses("nested more than 32", parse, PREFIXES .. ":a :b " .. ("[ :c "):rep(20000))
    refuses("ten times as long", parse,
      ('<!DOCTYPE r [<!ENTITY a "%s">]>%s<Class>%s'):format(("x"):rep(2000), RDF_ROOT, ("&a;"):rep(2000)))
    refuses("has 101 members; the most is 100", parse, "Ontology(EquivalentClasses(" .. ("<a> "):rep(101) .. "))")
    refuses("holds itself", parse, PREFIXES .. ":A rdfs:subClassOf _:x . _:x owl:unionOf ( _:x _:x ) .")
  end)

  it("says that XML is not in its encoding, and lets libxml2 print nothing", function()
    for _, syntax in ipairs { "RDF/XML", "OWL/XML" } do
      local text = SYNTAXES[syntax]:gsub("^<%?xml.-%?>", ""):gsub("split", "\x81")
      local path = support.write(support.folder() .. "/a.owl", '<?xml version="1.0" encoding="windows-1252"?>' .. text)
      local result = support.shell("%s ontology show %s", support.program, path)
      assert.matches("^meniscus: [^\n]*a.owl: this is not in the encoding that it declares[^\n]*\n$", result.err)
    end
  end)

  it("leaves nothing behind when a file fails after some of its classes were read", function()
    local function loaded()
      local texts = {}
      for syntax, text in pairs(SYNTAXES) do
        texts[syntax] = parse(text):text()
      end
      return texts
    end
    local before, folder = loaded(), support.folder()
    local GHOST = "Ontology(SubClassOf(<urn:d#Ghost> <urn:d#Pore>) "
    support.write(folder .. "/part.ofn", GHOST .. "SubClassOf(")
    local project = mn.open((fixtures.table(4, 1)))
    project:describe(fixtures.file("sound.csv", "class,size\nsmall,1\nlarge,2\n"))
    local described = project.store:setting("descriptions")
    for _, case in ipairs {
      { "Ghost\n  size: 1\n  size: 2\n", "line 3" },
      { "class,size\nGhost,1\nGhost,2\n", "line 3" },
      { PREFIXES .. ":Ghost rdfs:subClassOf :Pore . :Ghost", "a.owl line" },
      { RDF_ROOT .. '<Class rdf:about="#Ghost"/><Class>', "a.owl line" },
      { '<Ontology><Declaration><Class IRI="#Ghost"/></Declaration><SubClassOf/></Ontology>', "lacks an argument" },
      { "Ontology: Class: Ghost Class: Pore SubClassOf: ,", "a.owl line 1" },
      { GHOST .. "Import(<urn:x/part>))", "part.ofn line 1" },
    } do
      refuses(case[2], project.describe, project, support.write(folder .. "/a.owl", case[1]))
      assert.equal(described, project.store:setting("descriptions"))
      assert.same(before, loaded())
    end
    assert.matches('"small"', described)
  end)

  it("reads no file that an entity names", function()
    local path = support.write(support.folder() .. "/outside.txt", "outside")
    for _, syntax in ipairs { "RDF/XML", "OWL/XML" } do
      local text = SYNTAXES[syntax]:gsub("%]>", ('<!ENTITY e SYSTEM "file://%s">]>'):format(path), 1)
      refuses("stands for another file is not read", parse, (text:gsub("split", "&e;")))
    end
  end)

  it("follows imports through the catalog and to siblings, and warns of the rest", function()
    local folder = support.folder()
    mn.folders.make(folder .. "/parts")
    support.write(folder .. "/main.owl", "Ontology(Import(<urn:one>) Import(<urn:x/Two>) Import(<urn:x/lost>))")
    support.write(folder .. "/catalog-v001.xml", '<catalog><uri name="urn:one" uri="parts/a%20b.owl"/></catalog>')
    support.write(folder .. "/parts/a b.owl", PREFIXES .. "<urn:one> owl:imports <urn:x/main> . :A a owl:Class .")
    support.write(folder .. "/two.omn", "Ontology: Class: <urn:d#B> SubClassOf: <urn:d#A>")
    local result = support.shell("%s ontology show %s --json", support.program, folder .. "/main.owl")
    assert.same({ "A", "B" }, json.decode(result.out).classes)
    assert.equal(1, #json.decode(result.out).warnings)
    assert.truthy(result.err:find("imports urn:x/lost", 1, true))
  end)

  local published = support.data("ontologies");
  (published and it or pending)("loads published ontologies, alike from five syntaxes", function()
    for name, count in pairs { pizza = 99, MAM4DefectOnt = 123 } do
      local first
      for _, ending in ipairs { "rdf", "ttl", "owx", "ofn", "omn" } do
        local ontology = mn.ontology.load(("%s/converted/%s.%s"):format(published, name, ending), { imports = false })
        first = first or ontology:text()
        assert.same({ count, first }, { #ontology:classes(), ontology:text() })
      end
    end
    for path in support.must("find %s -name '*.owl' -o -name '*.ttl'", published):gmatch("[^\n]+") do
      assert.truthy(mn.ontology.load(path, { imports = false }).syntax ~= "notation", path)
    end
  end)
end)
