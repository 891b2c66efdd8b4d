---@meta meniscus.host.rdf

---RDF as triples. Nothing is read from files or from the network.
---@class mn.host.rdf
local rdf = {}

---A subject, a predicate and an object for each triple, in one list.
---An IRI is a string, a blank node an integer, and a literal `{ "Literal", text, language, datatype }`.
---@param text string
---@param syntax "rdfxml"|"turtle"|"ntriples"
---@return any[]? terms
---@return string problem
---@return integer line 0 if it is unknown
---@return integer column 0 if it is unknown
function rdf.parse(text, syntax) end

return rdf
