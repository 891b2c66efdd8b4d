local Source = require "meniscus.ontology.source"
local embedded = require "meniscus.host.embedded"
local fail = require "meniscus.fail"
local lfs = require "lfs"
local syntax_of = require "meniscus.ontology.syntax"

---Hands a file or a text to the reader of its syntax.
local read = {}

---@param source mn.OntologySource
---@param path? string where its imports are looked for
---@param imports boolean
---@return mn.Ontology
local function read_source(source, path, imports)
  local syntax = syntax_of(source)
  local ontology
  if syntax == "notation" then
    ontology = require "meniscus.ontology.notation".read(source)
  elseif syntax == "CSV" then
    ontology = require "meniscus.ontology.csv"(source)
  else
    ontology = require "meniscus.ontology.owl"(source, syntax, path, imports)
  end
  ontology.syntax = syntax
  return ontology
end

---@param text string
---@param name string
---@return mn.Ontology
function read.text(text, name)
  if type(text) ~= "string" then
    fail("expected text, not a %s", type(text))
  end
  return read_source(Source.new(text, name), nil, true)
end

---@param path string or the name of a built-in ontology, unless a file has it
---@param imports boolean
---@return mn.Ontology
function read.file(path, imports)
  if type(path) ~= "string" then
    fail("expected a path, not a %s", type(path))
  end
  local built_in = path:find("^%l+$") and lfs.attributes(path, "mode") ~= "file"
    and embedded.read(("examples/ontologies/%s.txt"):format(path))
  local ontology = built_in and read.text(built_in, path) or read_source(Source.read(path), path, imports)
  if (ontology.syntax == "notation" or ontology.syntax == "CSV") and not ontology.graph:classes()[1] then
    fail("%s holds no classes", path)
  end
  return ontology
end

return read
