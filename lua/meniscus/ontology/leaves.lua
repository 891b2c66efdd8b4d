-- Which classes are there to be recognised. An ontology also holds the words that describe them, as classes.
local words = require "meniscus.ontology.words"

---Adds a class, and everything below it, to a set.
local function include(graph, set, class)
  local waiting = { class }
  while waiting[1] do
    local term = table.remove(waiting)
    if not set[term] then
      set[term] = true
      local children = graph:relatives(term, "children")
      table.move(children, 1, #children, #waiting + 1, waiting)
    end
  end
  return set
end

local function kind_of(graph, relation)
  return graph:get(relation, "kind") or words.kind(graph:get(relation, "name"))
end

---Whether a class says what it looks like. In OWL a comment is no sign of that: most terms have one.
local function has_looks(graph, class)
  for _, statement in ipairs(graph:attributes(class, true)) do
    if kind_of(graph, (graph:parts(statement.attribute))) == "morphology" then
      return true
    end
  end
  return graph:get(class, "description") and not graph:get(class, "iri")
end

---The classes that are values, with those below them.
---@return table<integer, boolean> values
---@return table<integer, boolean> always those that are no defects: looks, materials, and groupings by cause
local function find_values(graph)
  local values, always = {}, {}
  for _, statement in ipairs(graph:in_use()) do
    local relation, alternatives = graph:parts(statement.attribute)
    local kind = kind_of(graph, relation)
    for _, value in ipairs(alternatives) do
      if graph:is_class(value) then
        local is_group = graph:get(relation, "name") == words.IS_A and kind_of(graph, value) == "cause"
        include(graph, (kind == "morphology" or kind == "material" or is_group) and always or values, value)
      end
    end
  end
  return values, always
end

---The leaves that are not vocabulary: values, and the undescribed words that are listed beside values.
local function choose(graph, classes, guess_scope)
  local values, always = find_values(graph)
  local vocabulary, lists_words = {}, {}
  for _, class in ipairs(classes) do
    -- One defect may cause another, and is still a defect.
    if always[class] or values[class] and not has_looks(graph, class) then
      vocabulary[class] = true
      for _, parent in ipairs(graph:relatives(class, "parents")) do
        lists_words[parent] = true
      end
    end
  end

  -- An OWL ontology of defects imports whole others, of machines and units. Its class "defect" tells them apart.
  local top = guess_scope and graph:find("defect")
  local defects = top and graph:get(top, "iri") and graph:relatives(top, "children")[1] and include(graph, {}, top)

  local chosen, any_lists = {}, next(lists_words)
  for _, class in ipairs(graph:ends("leaves")) do
    local parent = (defects or any_lists) and graph:relatives(class, "parents")[1]
    if defects and graph:get(class, "iri") then
      chosen[class] = not always[class] and (defects[class] or not parent and has_looks(graph, class))
    elseif not vocabulary[class] then
      chosen[class] = not lists_words[parent] or graph:get(class, "description") or graph:attributes(class, true)[1]
    end
  end
  return chosen
end

---@param graph mn.native.Ontology
---@param under? integer
---@return integer[]
return function(graph, under)
  local classes, leaves = graph:classes(), {}
  local chosen, scope = choose(graph, classes, not under), under and include(graph, {}, under)
  for _, class in ipairs(classes) do
    local said = graph:get(class, "recognise")
    if (said == "yes" or not said and chosen[class]) and (not scope or scope[class]) then
      leaves[#leaves + 1] = class
    end
  end
  return leaves
end
