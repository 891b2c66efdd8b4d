local Ontology = require "meniscus.ontology.ontology"
local option = require "meniscus.options"
local read = require "meniscus.ontology.read"

---Ontologies: classes, and the attributes by which they can be recognised before any image has a label.
---@class mn.ontology
local ontology = {}

---@class mn.PassedOver
---@field what string such as "DisjointClasses"
---@field count integer

---What a relation is about. Only morphology can be seen in an image, and carries over between processes.
---@alias mn.RelationKind "morphology"|"cause"|"material"|"other"

---One thing that is said of a class.
---@class mn.Attribute
---@field name string such as "shape: round or oval"; for a number, the relation alone
---@field relation string
---@field kind mn.RelationKind
---@field value string|number|boolean in words, such as "round or oval"; a boolean if no class has a number but 0 or 1
---@field alternatives string[] the values' names, of which one holds; none for a number
---@field from string the class that it is said of: this one, or an ancestor

---A walk from a class along relations: a list of steps, each an attribute with one value, which the next describes.
---@class mn.Branch
---@field [integer] mn.Attribute
---@field name string the same for every class that has the branch, such as "surface: skin / colour: red"
---@field kind mn.RelationKind that of its first step

---@alias mn.Decoder fun(subject: string, steps: mn.Attribute[]): string?

---@class mn.AttributeOptions
---@field relations? string|string[] only these kinds of relation, or relations by name
---@field inherited? boolean true unless given

---@class mn.BranchOptions
---@field relations? string|string[] only walks that start with these kinds of relation, or relations by name
---@field depth? integer the most steps; 2 unless given

---@class mn.SentenceOptions
---@field relations? string|string[] only these kinds of relation, or relations by name
---@field branches? mn.Branch[] decode just these, which may be another class's
---@field decode? mn.Decoder in place of `mn.ontology.english`

---@class mn.MatrixOptions
---@field relations? string|string[] only these kinds of relation, or relations by name
---@field classes? string[] the rows; the leaves unless given

---@class mn.AttributeMatrix
---@field values mn.Tensor classes x attributes
---@field classes string[]
---@field attributes string[] such as "shape: round"
---@field kinds mn.RelationKind[] of each attribute

---@class mn.ClassOptions
---@field parents? string[] added too, if they are new
---@field label? string
---@field description? string
---@field iri? string
---@field recognise? boolean whether it is among the leaves, whatever the hierarchy says

---@class mn.LeafOptions
---@field under? string only those below this class

---@class mn.OntologyLoadOptions
---@field imports? boolean whether to read the ontologies that it imports; true unless given

---An ontology with no classes.
---@return mn.Ontology
function ontology.new()
  return Ontology.new()
end

---Reads an ontology: Meniscus's notation, a CSV, or OWL in any of six syntaxes, which is told from the content.
---Imports are looked for beside the file, never on the network; one that is missing gives a warning.
---```lua
---print(mn.ontology.load("printing"):leaves())
---```
---@param path string a file, or "printing" for the built-in ontology of printing defects
---@param options? mn.OntologyLoadOptions
---@return mn.Ontology
function ontology.load(path, options)
  return read.file(path, option.check(options, { "imports" }).imports ~= false)
end

---Reads an ontology from text, in any syntax that `load` reads.
---```lua
---local ontology = mn.ontology.parse [[
---crack
---  shape: zigzag or branching
---  caused by: thermal stress
---]]
---print(ontology:sentences("crack"))
---```
---@param source string
---@param name? string for messages
---@return mn.Ontology
function ontology.parse(source, name)
  return read.text(source, name or "the ontology")
end

---The tree, the sentences and the matrix, to print or to write as JSON.
---```lua
---print(mn.ontology.overview(mn.ontology.load("printing"), { under = "crack" }))
---```
---@param subject mn.Ontology
---@param options? mn.OverviewOptions
---@return mn.OntologyOverview
function ontology.overview(subject, options)
  return require "meniscus.ontology.overview"(subject, option.check(options, { "relations", "under" }))
end

---Draws the matrix, with up to 60 classes and the 60 attributes that most of them have.
---```lua
---mn.ontology.plot(mn.ontology.load("printing"), { relations = "morphology" }):save("matrix.png")
---```
---@param subject mn.Ontology
---@param options? mn.MatrixOptions
---@return mn.Figure
function ontology.plot(subject, options)
  return require "meniscus.ontology.picture".figure(subject, option.check(options, { "relations", "classes" }))
end

---Finds the classes that cannot be told apart: those described alike, or differing only in cause or material.
---```lua
---print(mn.ontology.check(mn.ontology.load("printing")))
---```
---@param subject mn.Ontology
---@param options? mn.OverviewOptions
---@return mn.OntologyCheck
function ontology.check(subject, options)
  return require "meniscus.ontology.check"(subject, option.check(options, { "relations", "under" }))
end

---Decodes a walk into a sentence, as `sentences` does unless it is given another function.
---@param subject string a class's label
---@param steps mn.Attribute[] a branch, or a list of one attribute
---@return string? sentence nothing for an attribute that the class lacks
function ontology.english(subject, steps)
  return require "meniscus.ontology.english"(subject, steps)
end

---The genome that an ontology states: a gene for each class and each of its branches.
---```lua
---local genome = mn.ontology.genome(mn.ontology.load("printing"), { classes = { "balling", "stringing" } })
---print(genome:drop(genome:genes()[1].branch):sentences("balling"))
---```
---@param source mn.Ontology
---@param options? mn.GenomeOptions
---@return mn.Genome
function ontology.genome(source, options)
  return require "meniscus.ontology.genome".new(source, options)
end

---Learns from labelled classes which attributes help to recognise others, and measures the gain on held-out classes.
---@param source mn.Ontology
---@param set string|mn.Pool class folders, a table with a `label` column, or a folder of `.mat` files
---@param options? mn.TuneOptions
---@return mn.Tuning
function ontology.tune(source, set, options)
  return require "meniscus.ontology.tune"(source, set, options)
end

return ontology
