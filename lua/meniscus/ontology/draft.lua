local Ontology = require "meniscus.ontology.ontology"
local fail = require "meniscus.fail"
local notify = require "meniscus.notify"
local spelling = require "meniscus.spelling"

---An ontology that is being read from a file that someone typed, where a slip must not pass in silence.
---@class mn.OntologyDraft
---@field ontology mn.Ontology
---@field private name string of the file
---@field private amounts table<string, number> by class and relation
---@field private declared? string[] the classes with a line of their own
local Draft = {}
Draft.__index = Draft

-- Looking for a misspelt name takes time for each class, and longer files are not typed.
local MOST_TYPED_CLASSES = 1000

---@param name string
---@return mn.OntologyDraft
function Draft.new(name)
  return setmetatable({ ontology = Ontology.new(), name = name, amounts = {} }, Draft)
end

---@param format string
---@param ... any
function Draft:warn(format, ...)
  local warning = ("%s: %s"):format(self.name, format:format(...))
  table.insert(self.ontology.warnings, warning)
  notify("%s", warning)
end

---Runs a step, so that the reader can say where in the user's file it failed, in place of where in ours.
---@param step function
---@param ... any
---@return string? problem
function Draft.attempt(step, ...)
  local done, problem = pcall(step, ...)
  return not done and (tostring(problem):gsub("^[^\n]-%.lua:%d+: ", "")) or nil
end

---A second description continues the first.
---@param class string
---@param field "description"|"label"|"iri"
---@param text string
function Draft:add_text(class, field, text)
  local before = field == "description" and self.ontology:description(class)
  self.ontology:add_class(class, { [field] = before and before ~= text and before .. " " .. text or text })
end

---Refuses a second number for a relation, which would replace the first.
---@param class string
---@param relation string
---@param value string|string[]|number|boolean
function Draft:add_attribute(class, relation, value)
  self.ontology:add_attribute(class, relation, value)
  local amount = type(value) == "boolean" and (value and 1 or 0) or value
  if type(amount) == "number" then
    local key = self.ontology:find(class) .. "\n" .. relation:lower()
    if (self.amounts[key] or amount) ~= amount then
      fail('"%s" has another value for "%s" above', class, relation)
    end
    self.amounts[key] = amount
  end
end

---Call it only once the classes that have a line of their own are all in.
---@param class string
---@param parent string
function Draft:add_parent(class, parent)
  self.declared = self.declared or self.ontology:classes()
  if #self.declared <= MOST_TYPED_CLASSES and not self.ontology:find(parent) then
    local meant = spelling.nearest(parent, self.declared)
    if meant and meant ~= self.ontology:find(class) then
      self:warn('the parent "%s" of "%s" is a new class (did you mean "%s"?)', parent, class, meant)
    end
  end
  self.ontology:add_parent(class, parent)
end

return Draft
