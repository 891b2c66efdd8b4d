---What a project keeps of an ontology. It is plain data, so the file may move or change afterwards.
local Answers = require "meniscus.learning.answers"
local fail = require "meniscus.fail"
local json = require "meniscus.host.json"
local notify = require "meniscus.notify"
local text = require "meniscus.text"
local words = require "meniscus.ontology.words"

---@class mn.Descriptions
---@field classes mn.Description[]
---@field attributes string[] the names of what can speak for a class
---@field phrases? string[] for images: each attribute in words
---@field about? string what every image shows
---@field encoder? string for images: the one that reads both images and text

---@class mn.Description
---@field name string
---@field label string the name in plain words
---@field attributes integer[] those that it has
---@field vector? number[] for tables: its row of the attribute matrix
---@field seen? number[] the mean of another process's examples
---@field borrowed? boolean it is only that process's class, until the pool has a label for it

local descriptions = {}

local SETTING = "descriptions"

---@param store mn.Store
---@return mn.Descriptions?
function descriptions.load(store)
  local stored = store:setting(SETTING)
  return stored and stored ~= "" and json.decode(stored) or nil
end

---@param store mn.Store
---@param described? mn.Descriptions nothing removes them
function descriptions.save(store, described)
  store:set(SETTING, described and json.encode(described) or "")
end

---Finds names as labels are matched, or failing that as the ontology does, which also ignores separators.
---@param names string[]
---@return fun(name: string): integer?
function descriptions.finder(names)
  local exact, loose = {}, {}
  for index = #names, 1, -1 do
    exact[text.key(names[index])], loose[words.key(text.tidy(names[index]))] = index, index
  end
  return function(name)
    return exact[text.key(name)] or loose[words.key(text.tidy(name))]
  end
end

---The classes that a project predicts: those with labels, in their order, and then those with only a description.
---@param described mn.Descriptions
---@param labelled string[]
---@return string[] names
---@return table<integer, integer> by_class the place of each one's description, if it has one
function descriptions.join(described, labelled)
  local names, by_class, find = table.move(labelled, 1, #labelled, 1, {}), {}, descriptions.finder(labelled)
  for index, description in ipairs(described.classes) do
    local class = find(description.name) or not description.borrowed and #names + 1
    if class then
      names[class], by_class[class] = names[class] or description.name, index
    end
  end
  return names, by_class
end

---Only what can be seen counts: the clauses of a description, and the attributes of morphology.
---@param ontology mn.Ontology
---@param described mn.Descriptions
local function add_looks(ontology, described)
  local numbers = {}
  described.phrases = {}
  for _, class in ipairs(described.classes) do
    local function add(name, phrase)
      if name ~= "" then
        local number = numbers[name] or #described.attributes + 1
        numbers[name], described.attributes[number], described.phrases[number] = number, name, phrase
        class.attributes[#class.attributes + 1] = number
      end
    end
    for clause in ((ontology:description(class.name) or ""):gsub("[.!]$", "") .. "; "):gmatch("(.-)[,;.] ") do
      add(text.tidy(clause), text.tidy(clause))
    end
    for _, attribute in ipairs(ontology:attributes(class.name)) do
      local visible = attribute.kind == "morphology" or attribute.kind == "other" and attribute.relation ~= words.IS_A
      if visible and attribute.value == true then
        add(attribute.name, attribute.relation)
      elseif visible and type(attribute.value) == "string" then
        add(attribute.name, attribute.value .. " " .. attribute.relation)
      end
    end
  end
end

---@param ontology mn.Ontology
---@param described mn.Descriptions
---@param across boolean whether another process teaches, whose causes and materials do not carry over
local function add_vectors(ontology, described, across)
  local matrix = ontology:matrix { relations = across and { "morphology", "other" } or nil }
  if not matrix.attributes[1] then
    fail("a table of features needs attributes that classes share, such as a CSV with a column for each; free text "
      .. "describes only images. Nothing was changed.")
  end
  described.attributes = matrix.attributes
  for index, class in ipairs(described.classes) do
    class.vector, class.attributes = matrix.values[index]:totable(), matrix.values[index]:nonzero():totable()
  end
end

---@param described mn.Descriptions
local function warn_of_twins(described)
  local first = {}
  for _, class in ipairs(described.classes) do
    local key = json.encode(class.vector or class.attributes)
    if first[key] and (class.vector or class.attributes[1]) then
      notify('"%s" and "%s" are described alike, so it takes labels to tell them apart', first[key], class.name)
    end
    first[key] = first[key] or class.name
  end
end

---@param ontology mn.Ontology
---@param of_images boolean
---@param across boolean whether another process teaches
---@return mn.Descriptions
function descriptions.of(ontology, of_images, across)
  local described, leaves = { classes = {}, attributes = {} }, ontology:leaves()
  if #leaves == 0 or #leaves > Answers.MOST_CLASSES then
    fail("the ontology has %d classes to recognise, and a project takes 1 to %d", #leaves, Answers.MOST_CLASSES)
  end
  for index, name in ipairs(leaves) do
    described.classes[index] = { name = name, label = ontology:label(name), attributes = {} }
  end
  if of_images then
    add_looks(ontology, described)
  else
    add_vectors(ontology, described, across)
  end
  warn_of_twins(described)
  return described
end

return descriptions
