-- Reads OWL, with its imports: each syntax gives axioms, and those are interpreted together.
local Axioms = require "meniscus.ontology.owl.axioms"
local Source = require "meniscus.ontology.source"
local files = require "meniscus.host.files"
local interpret = require "meniscus.ontology.owl.interpret"
local notify = require "meniscus.notify"
local syntax_of = require "meniscus.ontology.syntax"

local READERS = {
  ["RDF/XML"] = "triples",
  ["Turtle"] = "triples",
  ["N-Triples"] = "triples",
  ["OWL/XML"] = "xml",
  ["functional syntax"] = "functional",
  ["Manchester syntax"] = "manchester",
}

local function folder_of(path)
  return path:match("^.*/") or ""
end

---@param source mn.OntologySource
---@param syntax string
---@param path? string
---@param follow boolean whether to read the imports
---@return mn.Ontology
return function(source, syntax, path, follow)
  local axioms, documents, seen, missing = Axioms.new(), { { source, syntax, path } }, {}, {}
  seen[path and files.resolve(path) or ""] = true
  for _, document in ipairs(documents) do
    axioms.document, axioms.imports = document[1].name, {}
    require("meniscus.ontology.owl." .. READERS[document[2]])(document[1], axioms, document[2])
    table.sort(axioms.imports)
    for _, iri in ipairs(axioms.imports) do
      local found = follow and path and not axioms.ontologies[iri]
        and require "meniscus.ontology.owl.imports"(iri, { folder_of(document[3]), folder_of(path) })
      if not follow then
        axioms:pass_over("Import")
      elseif not found then
        missing[#missing + 1] = { iri, document[1].name }
      elseif not seen[files.resolve(found)] then
        seen[files.resolve(found) or ""] = true
        local imported = Source.read(found)
        local its_syntax = syntax_of(imported)
        table.insert(READERS[its_syntax] and documents or missing,
          READERS[its_syntax] and { imported, its_syntax, found } or { iri, document[1].name })
      end
    end
  end

  local ontology = interpret(axioms)
  for _, import in ipairs(missing) do
    local iri, importer = table.unpack(import)
    if not axioms.ontologies[iri] then
      axioms.ontologies[iri] = true
      local warning = ("%s imports %s, which is neither beside it nor in catalog-v001.xml; the rest is loaded")
        :format(importer, (iri:gsub("%c", "?")))
      table.insert(ontology.warnings, warning)
      notify("%s", warning)
    end
  end
  return ontology
end
