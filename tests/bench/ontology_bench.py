"""Loading ontologies: real ones beside rdflib, and 100,000 classes in every syntax"""

import logging
import tempfile
import time
from pathlib import Path

import rdflib
from harness import data, meniscus, print_table

REAL = {
    "pizza/pizza.owl": "xml",
    "converted/pizza.ttl": "turtle",
    "converted/MAM4DefectOnt.rdf": "xml",
    "converted/MAM4DefectOnt.ttl": "turtle",
    "defectont/module_measure/OM4ExtruOnt4defectont.owl": "xml",
    "nist-am/AMOntology-vFinal1.owl": "xml",
    "nist-am/AMOntology.ttl": "turtle",
}
REPEATS = 7
CLASSES = 100_000
SHAPES = 100

TIMER = """
local least, count = math.huge, 0
for _ = 1, tonumber(arg[2]) do
  local start = os.clock()
  local ontology = mn.ontology.load(arg[1], { imports = false })
  least, count = math.min(least, os.clock() - start), #ontology:classes()
end
print(least, count)
"""

HIERARCHIES = {
    "tree": lambda number: number // 10,
    "chain": lambda number: max(number - 1, 0),
    "cycles": lambda number: number - 1 if number % 1000 else number + 999,
}

BASE = "http://example.org/defects#"
NAMES = {"owl": rdflib.OWL, "rdf": rdflib.RDF, "rdfs": rdflib.RDFS}
XMLNS = " ".join(f'xmlns:{prefix}="{iri}"' for prefix, iri in NAMES.items())

# The start of a file, a class with a label, a parent and one restriction, and the end.
SYNTAXES = {
    "notation": ("", "C{0}\n  is a: C{1}\n  label: defect {0}\n  shape: S{2}\n", ""),
    "CSV": ("class,parent,label,shape\n", "C{0},C{1},defect {0},S{2}\n", ""),
    "Turtle": (
        f"@prefix : <{BASE}> .\n" + "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in NAMES.items()),
        (
            ':C{0} a owl:Class ; rdfs:label "defect {0}" ; rdfs:subClassOf :C{1} ,\n'
            "  [ a owl:Restriction ; owl:onProperty :shape ; owl:someValuesFrom :S{2} ] .\n"
        ),
        "",
    ),
    "N-Triples": (
        "",
        (
            f"<{BASE}C{{0}}> <{rdflib.RDF.type}> <{rdflib.OWL.Class}> .\n"
            f'<{BASE}C{{0}}> <{rdflib.RDFS.label}> "defect {{0}}" .\n'
            f"<{BASE}C{{0}}> <{rdflib.RDFS.subClassOf}> <{BASE}C{{1}}> .\n"
            f"<{BASE}C{{0}}> <{rdflib.RDFS.subClassOf}> _:r{{0}} .\n"
            f"_:r{{0}} <{rdflib.RDF.type}> <{rdflib.OWL.Restriction}> .\n"
            f"_:r{{0}} <{rdflib.OWL.onProperty}> <{BASE}shape> .\n"
            f"_:r{{0}} <{rdflib.OWL.someValuesFrom}> <{BASE}S{{2}}> .\n"
        ),
        "",
    ),
    "RDF/XML": (
        f'<rdf:RDF {XMLNS} xml:base="{BASE[:-1]}">\n',
        (
            '<owl:Class rdf:about="#C{0}"><rdfs:label>defect {0}</rdfs:label><rdfs:subClassOf rdf:resource="#C{1}"/>\n'
            '<rdfs:subClassOf><owl:Restriction><owl:onProperty rdf:resource="#shape"/>'
            '<owl:someValuesFrom rdf:resource="#S{2}"/></owl:Restriction></rdfs:subClassOf></owl:Class>\n'
        ),
        "</rdf:RDF>\n",
    ),
    "OWL/XML": (
        f'<Ontology xmlns="{rdflib.OWL}" xml:base="{BASE[:-1]}">\n',
        (
            '<Declaration><Class IRI="#C{0}"/></Declaration>\n'
            '<SubClassOf><Class IRI="#C{0}"/><Class IRI="#C{1}"/></SubClassOf>\n'
            '<SubClassOf><Class IRI="#C{0}"/><ObjectSomeValuesFrom><ObjectProperty IRI="#shape"/><Class IRI="#S{2}"/>'
            "</ObjectSomeValuesFrom></SubClassOf>\n"
            '<AnnotationAssertion><AnnotationProperty abbreviatedIRI="rdfs:label"/><IRI>#C{0}</IRI>'
            "<Literal>defect {0}</Literal></AnnotationAssertion>\n"
        ),
        "</Ontology>\n",
    ),
    "functional": (
        f"Prefix(:=<{BASE}>)\nOntology(\n",
        (
            "Declaration(Class(:C{0}))\nSubClassOf(:C{0} :C{1})\nSubClassOf(:C{0} ObjectSomeValuesFrom(:shape :S{2}))\n"
            'AnnotationAssertion(rdfs:label :C{0} "defect {0}")\n'
        ),
        ")\n",
    ),
    "Manchester": (
        f"Prefix: : <{BASE}>\nOntology:\n",
        'Class: C{0}\n  Annotations: rdfs:label "defect {0}"\n  SubClassOf: C{1}, shape some S{2}\n',
        "",
    ),
}


def write(path, syntax, parent_of):
    start, entry, end = SYNTAXES[syntax]
    path.write_text(start + "".join(entry.format(i, parent_of(i), i % SHAPES) for i in range(CLASSES)) + end)


def our_seconds(timer, path, repeats):
    seconds, classes = meniscus("run", timer, path, repeats).split()
    return float(seconds), int(classes)


def rdflib_seconds(path, syntax):
    start = time.process_time()
    rdflib.Graph().parse(path, format=syntax)
    return time.process_time() - start


def main():
    logging.getLogger("rdflib").setLevel(logging.CRITICAL)
    with tempfile.TemporaryDirectory() as folder:
        timer, large = Path(folder) / "timer.lua", Path(folder) / "large.owl"
        timer.write_text(TIMER)
        rows = []
        for name, syntax in REAL.items():
            path = data("ontologies") / name
            ours, classes = our_seconds(timer, path, REPEATS)
            theirs = min(rdflib_seconds(path, syntax) for _ in range(REPEATS))
            rows.append(
                [path.name, classes, f"{ours * 1000:.1f} ms", f"{theirs * 1000:.1f} ms", f"{theirs / ours:.1f}"]
            )
        print_table(["File", "Classes", "Meniscus (CPU)", "rdflib, triples only", "Times as fast"], rows)

        rows = []
        for syntax in SYNTAXES:
            rows.append([syntax])
            for parent_of in HIERARCHIES.values():
                write(large, syntax, parent_of)
                seconds, classes = our_seconds(timer, large, 1)
                assert classes in (CLASSES, CLASSES + SHAPES), classes
                rows[-1].append(f"{seconds:.2f} s")
        print_table([f"{CLASSES:,} classes (CPU)", *HIERARCHIES], rows)
