---@meta meniscus.native.ontology

---The core of an ontology, where terms and attributes are numbers. `mn.ontology` is the way to use it.
---@class mn.native.ontology
---@field MOST_CLASSES integer
local native = {}

---@return mn.native.Ontology
function native.new() end

---@class mn.native.Ontology
local Graph = {}

---@alias mn.native.Field "name"|"label"|"description"|"iri"|"kind"|"recognise"

---An attribute as a class has it.
---@class mn.native.Statement
---@field attribute integer
---@field owner integer
---@field amount number
---@field step integer its place in a walk

---The term with a key, which is made if there is none.
---@param key string
---@param name string
---@return integer
function Graph:term(key, name) end

---@param key string
---@return integer?
function Graph:find(key) end

---@param term integer
---@param field mn.native.Field
---@return string text nil if it is not set
function Graph:get(term, field) end

---@param term integer
---@param field mn.native.Field
---@param text string? nil clears it
function Graph:set(term, field, text) end

---@param term integer
---@return boolean
function Graph:is_class(term) end

---@param term integer
function Graph:add_class(term) end

---@param class integer
function Graph:remove_class(class) end

---@param class integer
---@param parent integer
function Graph:add_parent(class, parent) end

---@param class integer
---@param parent integer
function Graph:remove_parent(class, parent) end

---The attribute with a relation and alternatives, which is made if there is none.
---@param relation integer
---@param values integer[] none for a number
---@return integer
function Graph:attribute(relation, values) end

---@param attribute integer
---@return integer relation
---@return integer[] values
---@return boolean graded whether a class has had a number other than 0 or 1
function Graph:parts(attribute) end

---@param class integer
---@param attribute integer
---@param amount number
function Graph:add_attribute(class, attribute, amount) end

---@param class integer
---@param attribute integer
function Graph:remove_attribute(class, attribute) end

---@param other mn.native.Ontology
function Graph:merge(other) end

---@return integer[]
function Graph:classes() end

---@param class integer
---@param which "parents"|"children"|"ancestors"|"descendants"
---@return integer[]
function Graph:relatives(class, which) end

---@param which "roots"|"leaves"
---@return integer[]
function Graph:ends(which) end

---@param class integer
---@param inherited boolean
---@return mn.native.Statement[]
function Graph:attributes(class, inherited) end

---Each attribute that any class has.
---@return mn.native.Statement[]
function Graph:in_use() end

---The steps of every walk, one walk after another.
---@param class integer
---@param depth integer
---@return mn.native.Statement[]
function Graph:walks(class, depth) end

---@param classes integer[]
---@return integer[] attributes each with one value at most
function Graph:columns(classes) end

---@param classes integer[]
---@param columns integer[]
---@return mn.Tensor
function Graph:matrix(classes, columns) end

return native
