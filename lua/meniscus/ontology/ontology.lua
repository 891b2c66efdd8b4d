local english = require "meniscus.ontology.english"
local fail = require "meniscus.fail"
local native = require "meniscus.native.ontology"
local option = require "meniscus.options"
local spelling = require "meniscus.spelling"
local text = require "meniscus.text"
local words = require "meniscus.ontology.words"

---Classes, their hierarchy, and the attributes that describe them.
---Names match whatever their letter case and separators: "tiny crack", "tiny_crack" and "TinyCrack" are one class.
---Editing methods return the ontology.
---@class mn.Ontology
---@field passed_over mn.PassedOver[] what its files hold that it does not
---@field warnings string[] such as an import that was not found
---@field syntax? string of the file that it was read from
---@field graph mn.native.Ontology the core, where names are numbers
---@field private spellings table<string, integer> the terms of names already met
local Ontology = {}
Ontology.__index = Ontology

local CLASS_OPTIONS = { "parents", "label", "description", "iri", "recognise" }
local TEXT_FIELDS, NOTHING = { "label", "description", "iri" }, {}

local function tidy(name, noun)
  local tidied = type(name) == "string" and utf8.len(name) and words.tidy(name)
  return tidied ~= "" and tidied or fail("%s must be some UTF-8 text, not %q", noun, tostring(name))
end

local function term_for(self, name, noun)
  if not self.spellings[name] then
    local tidied = tidy(name, noun)
    self.spellings[name] = self.graph:term(words.key(tidied), tidied)
  end
  return self.spellings[name]
end

local function find_term(self, name, noun)
  return self.spellings[name] or self.graph:find(words.key(tidy(name, noun)))
end

local function class_term(self, name)
  local term = find_term(self, name, "a class")
  return term and self.graph:is_class(term) and term
    or fail('there is no class "%s"%s', name, spelling.hint(name, self:classes()))
end

local function names_of(self, terms)
  for index, term in ipairs(terms) do
    local name = self.graph:get(term, "name")
    terms[index], self.spellings[name] = name, term
  end
  return terms
end

local function label_of(self, term)
  return self.graph:get(term, "label") or self.graph:get(term, "name")
end

---@return mn.Attribute
local function describe(self, statement)
  local relation, values, graded = self.graph:parts(statement.attribute)
  local name, labels, amount = self.graph:get(relation, "name"), {}, statement.amount
  for index, value in ipairs(values) do
    labels[index] = label_of(self, value)
  end
  local value = table.concat(labels, " or ")
  return {
    name = values[1] and name .. ": " .. value or name,
    relation = name,
    kind = self.graph:get(relation, "kind") or words.kind(name == words.IS_A and value or name),
    value = values[1] and value or graded and (math.tointeger(amount) or amount) or amount ~= 0,
    alternatives = names_of(self, values),
    from = statement.owner and self.graph:get(statement.owner, "name"),
  }
end

---@return fun(attribute: mn.Attribute): boolean
local function filter(self, relations)
  local wanted = {}
  for _, name in ipairs(type(relations) == "table" and relations or { relations }) do
    local key = words.key(tidy(name, "a relation"))
    if not words.KINDS[key] and not self.graph:find(key) then
      local known = self:relations()
      table.move(words.KINDS, 1, #words.KINDS, #known + 1, known)
      fail('there is no relation "%s"%s', name, spelling.hint(name, known))
    end
    wanted[key] = true
  end
  return function(attribute)
    return not relations or wanted[attribute.kind] or wanted[words.key(attribute.relation)]
  end
end

---Every named class, in the order of the file; from OWL, in the order of their names.
---@return string[]
function Ontology:classes()
  return names_of(self, self.graph:classes())
end

---The classes to recognise: those with no subclass, less the vocabulary that only describes others.
---```lua
---print(mn.ontology.load("printing"):leaves { under = "crack" })
---```
---@param options? mn.LeafOptions
---@return string[]
function Ontology:leaves(options)
  local under = option.check(options, { "under" }).under
  return names_of(self, require "meniscus.ontology.leaves"(self.graph, under and class_term(self, under)))
end

---The classes at the top of the hierarchy. Of a cycle with nothing above it, one class is given.
---@return string[]
function Ontology:roots()
  return names_of(self, self.graph:ends("roots"))
end

---A class's name as the ontology spells it, or nil if there is no such class.
---@param name string
---@return string?
function Ontology:find(name)
  local term = find_term(self, name, "a class")
  return term and self.graph:is_class(term) and self.graph:get(term, "name") or nil
end

---A class's name in plain words, as sentences use it.
---@param class string
---@return string
function Ontology:label(class)
  return label_of(self, class_term(self, class))
end

---A class's own description in free text, if it has one.
---@param class string
---@return string?
function Ontology:description(class)
  return self.graph:get(class_term(self, class), "description")
end

---The IRI of a class that came from OWL.
---@param class string
---@return string?
function Ontology:iri(class)
  return self.graph:get(class_term(self, class), "iri")
end

---The classes directly above a class.
---@param class string
---@return string[]
function Ontology:parents(class)
  return names_of(self, self.graph:relatives(class_term(self, class), "parents"))
end

---The classes directly below a class.
---@param class string
---@return string[]
function Ontology:children(class)
  return names_of(self, self.graph:relatives(class_term(self, class), "children"))
end

---All classes above a class, nearest first.
---@param class string
---@return string[]
function Ontology:ancestors(class)
  return names_of(self, self.graph:relatives(class_term(self, class), "ancestors"))
end

---All classes below a class, nearest first.
---@param class string
---@return string[]
function Ontology:descendants(class)
  return names_of(self, self.graph:relatives(class_term(self, class), "descendants"))
end

---The names of the relations in use.
---@return string[]
function Ontology:relations()
  local relations, seen = {}, {}
  for _, statement in ipairs(self.graph:in_use()) do
    local relation = self.graph:parts(statement.attribute)
    relations[#relations + 1], seen[relation] = not seen[relation] and relation or nil, true
  end
  return names_of(self, relations)
end

---What a relation is about, as set or else as its name suggests.
---@param relation string
---@return mn.RelationKind
function Ontology:kind(relation)
  local term = find_term(self, relation, "a relation")
  return term and self.graph:get(term, "kind") or words.kind(term and self.graph:get(term, "name") or relation)
end

---What is said of a class and of its ancestors, its own first. Of a number, the nearest class's holds.
---```lua
---for _, attribute in ipairs(mn.ontology.load("printing"):attributes("stringing", { relations = "cause" })) do
---  print(attribute.relation, attribute.value)
---end
---```
---@param class string
---@param options? mn.AttributeOptions
---@return mn.Attribute[]
function Ontology:attributes(class, options)
  options = option.check(options, { "relations", "inherited" })
  local wanted, result = filter(self, options.relations), {}
  for _, statement in ipairs(self.graph:attributes(class_term(self, class), options.inherited ~= false)) do
    local attribute = describe(self, statement)
    result[#result + 1] = wanted(attribute) and attribute or nil
  end
  return result
end

---The walks from a class along relations, each as far as it goes. Every alternative starts a walk of its own.
---```lua
---print(mn.ontology.load("printing"):branches("tiny crack 1")[1].name)
---```
---@param class string
---@param options? mn.BranchOptions
---@return mn.Branch[]
function Ontology:branches(class, options)
  options = option.check(options, { "relations", "depth" })
  local wanted, branches = filter(self, options.relations), {}
  local branch
  for _, statement in ipairs(self.graph:walks(class_term(self, class), options.depth or 2)) do
    local step = describe(self, statement)
    if statement.step == 1 then
      branch = { step, name = step.name, kind = step.kind }
      branches[#branches + 1] = wanted(step) and branch or nil
    else
      branch[statement.step], branch.name = step, branch.name .. " / " .. step.name
    end
  end
  return branches
end

---A class in plain English: its description, then a sentence for each attribute. Each holds the class's label.
---The description counts as morphology. A class with nothing to say has its label for a sentence.
---```lua
---print(mn.ontology.load("printing"):sentences("balling", { relations = "morphology" }))
---```
---@param class string
---@param options? mn.SentenceOptions
---@return string[]
function Ontology:sentences(class, options)
  options = option.check(options, { "relations", "branches", "decode" })
  local label, description = self:label(class), self:description(class)
  local wanted, branches, sentences = filter(self, options.relations), options.branches, {}
  if not branches then
    local attributes = self:attributes(class)
    if description then
      local name = words.DESCRIPTION
      table.insert(attributes, 1,
        { name = name, relation = name, kind = "morphology", value = description, alternatives = {}, from = class })
    end
    branches = {}
    for _, attribute in ipairs(attributes) do
      branches[#branches + 1] = wanted(attribute) and { attribute } or nil
    end
  end
  for _, branch in ipairs(branches) do
    sentences[#sentences + 1] = (options.decode or english)(label, branch)
  end
  return sentences[1] and sentences or { label }
end

---The class-by-attribute matrix, with a column for each relation and value.
---A cell is 1 where the class has the value, 1/n for each of n alternatives, a number as given, and otherwise 0.
---```lua
---local matrix = mn.ontology.load("printing"):matrix { relations = "morphology" }
---print(matrix.classes[1], matrix.attributes[1], matrix.values[1][1])
---```
---@param options? mn.MatrixOptions
---@return mn.AttributeMatrix
function Ontology:matrix(options)
  options = option.check(options, { "relations", "classes" })
  local wanted, rows, columns, names, kinds = filter(self, options.relations), {}, {}, {}, {}
  for index, class in ipairs(options.classes or self:leaves()) do
    rows[index] = class_term(self, class)
  end
  for _, column in ipairs(self.graph:columns(rows)) do
    local attribute = describe(self, { attribute = column })
    if wanted(attribute) then
      columns[#columns + 1], names[#names + 1], kinds[#kinds + 1] = column, attribute.name, attribute.kind
    end
  end
  local values = self.graph:matrix(rows, columns)
  return { values = values, classes = names_of(self, rows), attributes = names, kinds = kinds }
end

---Adds a class, or more about one that is there.
---```lua
---local ontology = mn.ontology.new():add_class("pit", { parents = { "pore" }, description = "a shallow dent" })
---print(ontology:add_attribute("pit", "shape", { "round", "oval" }):text())
---```
---@param name string
---@param options? mn.ClassOptions
---@return mn.Ontology
function Ontology:add_class(name, options)
  local term = term_for(self, name, "a class")
  options = options and option.check(options, CLASS_OPTIONS) or NOTHING
  self.graph:add_class(term)
  for _, field in ipairs(TEXT_FIELDS) do
    if options[field] then
      self.graph:set(term, field, tidy(options[field], "the " .. field))
    end
  end
  if options.recognise ~= nil then
    self.graph:set(term, "recognise", options.recognise and "yes" or "no")
  end
  for _, parent in ipairs(options.parents or NOTHING) do
    self:add_parent(name, parent)
  end
  return self
end

---Removes a class and its attributes. Its children move up to its parents; where it is a value, it stays as a word.
---@param class string
---@return mn.Ontology
function Ontology:remove_class(class)
  self.graph:remove_class(class_term(self, class))
  return self
end

---Takes back a class's description.
---@param class string
---@return mn.Ontology
function Ontology:remove_description(class)
  self.graph:set(class_term(self, class), "description", nil)
  return self
end

---Puts a class below another, which is added if it is new.
---@param class string
---@param parent string
---@return mn.Ontology
function Ontology:add_parent(class, parent)
  self.graph:add_parent(class_term(self, class), term_for(self, parent, "a parent"))
  return self
end

---Takes a class from below another.
---@param class string
---@param parent string
---@return mn.Ontology
function Ontology:remove_parent(class, parent)
  self.graph:remove_parent(class_term(self, class), class_term(self, parent))
  return self
end

---@return integer attribute
---@return number amount
local function attribute_for(self, relation, value)
  local values, amount = {}, value == false and 0 or type(value) == "number" and value or 1
  if type(value) ~= "number" and type(value) ~= "boolean" then
    for index, name in ipairs(type(value) == "table" and value[1] and value or { value or "" }) do
      values[index] = term_for(self, name, "a value")
    end
  end
  return self.graph:attribute(term_for(self, relation, "a relation"), values), amount
end

---Says one more thing of a class.
---@param class string
---@param relation string such as "shape" or "caused by"
---@param value string|string[]|number|boolean a list is a set of alternatives; a number replaces the class's last
---@return mn.Ontology
function Ontology:add_attribute(class, relation, value)
  self.graph:add_attribute(class_term(self, class), attribute_for(self, relation, value))
  return self
end

---Takes back one of a class's own attributes.
---@param class string
---@param relation string
---@param value? string|string[]|number|boolean every value of the relation unless given
---@return mn.Ontology
function Ontology:remove_attribute(class, relation, value)
  local term, removed = class_term(self, class), false
  local sought = attribute_for(self, relation, value == nil or value)
  for _, statement in ipairs(self.graph:attributes(term, false)) do
    local attribute = statement.attribute
    if attribute == sought or value == nil and self.graph:parts(attribute) == self.graph:parts(sought) then
      self.graph:remove_attribute(term, attribute)
      removed = true
    end
  end
  return removed and self or fail('"%s" has no "%s" of its own', class, describe(self, { attribute = sought }).name)
end

---Says what a relation is about, where its name misleads.
---@param relation string
---@param kind mn.RelationKind
---@return mn.Ontology
function Ontology:set_kind(relation, kind)
  if type(kind) ~= "string" or not words.KINDS[kind] then
    fail('there is no kind of relation "%s"%s', kind, spelling.hint(tostring(kind), words.KINDS))
  end
  self.graph:set(term_for(self, relation, "a relation"), "kind", kind)
  return self
end

---Adds all of another ontology. Classes of one name become one; the other's descriptions and numbers win.
---@param other mn.Ontology
---@return mn.Ontology
function Ontology:merge(other)
  self.graph:merge(getmetatable(other) == Ontology and other.graph or fail("only an ontology can be merged"))
  return self
end

---A copy that can be edited apart.
---@return mn.Ontology
function Ontology:copy()
  return Ontology.new():merge(self)
end

---The ontology in Meniscus's notation, which `mn.ontology.parse` reads back.
---@return string
function Ontology:text()
  return require "meniscus.ontology.notation".write(self)
end

---The ontology as OWL in Turtle, for Protégé.
---@return string
function Ontology:turtle()
  return require "meniscus.ontology.owl.turtle"(self)
end

---Writes a file: Turtle if its name ends in `.ttl` or `.owl`, and otherwise Meniscus's notation.
---```lua
---mn.ontology.load("printing"):save("printing.ttl")
---```
---@param path string
---@return mn.Ontology
function Ontology:save(path)
  tidy(path, "a path")
  require "meniscus.ontology.output".save(self, path)
  return self
end

---@private
function Ontology:__tostring()
  return "ontology of " .. text.count(#self.graph:classes(), "class")
end

---An ontology with no classes.
---@return mn.Ontology
function Ontology.new()
  return setmetatable({ graph = native.new(), spellings = {}, passed_over = {}, warnings = {} }, Ontology)
end

return Ontology
