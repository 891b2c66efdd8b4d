local lists = require "meniscus.lists"
local text = require "meniscus.text"

---Which of an ontology's classes cannot be told apart. It prints as a report.
---@class mn.OntologyCheck
---@field passed boolean
---@field checked integer the classes to recognise
---@field alike mn.Alike[] the groups that fail the check
---@field notes mn.Alike[] the groups that only some methods confuse

---@class mn.Alike
---@field classes string[]
---@field reason string

local function report(check)
  local lines = {}
  for _, kind in ipairs { { check.alike, "" }, { check.notes, "Note: " } } do
    for _, group in ipairs(kind[1]) do
      lines[#lines + 1] = ("%s%s: %s."):format(kind[2], table.concat(group.classes, ", "), group.reason)
    end
  end
  local classes = text.count(check.checked, "class")
  lines[#lines + 1] = check.checked == 0 and "There is no class to recognise."
    or check.passed and ("Each of the %s to recognise can be told from the others."):format(classes)
    or ("Among the %s to recognise, %s cannot be told apart."):format(classes, text.count(#check.alike, "group"))
  return table.concat(lines, "\n")
end

---What is said of a class, in forms that are equal for classes that are alike.
local function signature(ontology, class, relations)
  local all, visible = {}, {}
  for _, attribute in ipairs(ontology:attributes(class, { relations = relations })) do
    if attribute.value then
      all[#all + 1] = ("%s\1%s"):format(attribute.relation, attribute.value)
      visible[#visible + 1] = attribute.kind ~= "cause" and attribute.kind ~= "material" and all[#all] or nil
    end
  end
  table.sort(all)
  table.sort(visible)
  local description = text.key(ontology:description(class) or ""):gsub("%.$", "")
  local attributes = table.concat(all, "\n")
  return {
    class = class,
    attributes = attributes,
    whole = description .. "\2" .. attributes,
    visible = description .. "\2" .. table.concat(visible, "\n"),
  }
end

---The groups that share one form of the signature, if they differ in another.
local function groups_by(signatures, shared, differing)
  local groups, by_form = {}, {}
  for _, entry in ipairs(signatures) do
    local group = by_form[entry[shared]] or { first = entry, classes = {} }
    by_form[entry[shared]], group.classes[#group.classes + 1] = group, entry.class
    if entry[differing] ~= group.first[differing] and not group.listed then
      group.listed, groups[#groups + 1] = true, group
    end
  end
  return groups
end

---A class, and those that are both above and below it.
local function circle_of(ontology, class)
  local circle, below = { class }, lists.set(ontology:descendants(class))
  for _, name in ipairs(next(below) and ontology:ancestors(class) or {}) do
    circle[#circle + 1] = below[name] and name or nil
  end
  return circle
end

---@param ontology mn.Ontology
---@param options mn.OverviewOptions
---@return mn.OntologyCheck
return function(ontology, options)
  local signatures, alike, notes = {}, {}, {}
  for index, class in ipairs(ontology:leaves { under = options.under }) do
    signatures[index] = signature(ontology, class, options.relations)
    local circle = circle_of(ontology, class)
    if circle[2] then
      notes[#notes + 1] = { classes = circle, reason = "each is a kind of the others, so the first stands for all" }
    end
  end
  for _, group in ipairs(groups_by(signatures, "whole", "class")) do
    local reason = group.first.whole == "\2" and "nothing describes them but their names" or "they are described alike"
    alike[#alike + 1] = { classes = group.classes, reason = reason }
  end
  for _, group in ipairs(groups_by(signatures, "visible", "whole")) do
    local reason = "they differ only in cause or material, which no image shows"
    alike[#alike + 1] = { classes = group.classes, reason = reason }
  end
  for _, group in ipairs(groups_by(signatures, "attributes", "whole")) do
    local reason = "only their descriptions differ, so their rows of the matrix are equal"
    notes[#notes + 1] = group.first.attributes ~= "" and { classes = group.classes, reason = reason } or nil
  end
  local check = { passed = signatures[1] ~= nil and not alike[1], checked = #signatures, alike = alike, notes = notes }
  return setmetatable(check, { __tostring = report })
end
