-- Which classes are there to be recognised. An ontology also holds the words that describe them, as classes.
local words = require "meniscus.ontology.words"

---Adds a class, and everything below it, to a set.
local function include(graph, set, class)
  local waiting = { class }
  while waiting[1] do
    local next = table.remove(waiting)
    if not set[next] then
      set[next] = true
      local children = graph:relatives(next, "children")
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
local function find_values(graph, classes)
  local values, always, seen = {}, {}, {}
  for _, class in ipairs(classes) do
    for _, statement in ipairs(graph:attributes(class, false)) do
      if not seen[statement.attribute] then
        seen[statement.attribute] = true
        local relation, alternatives = graph:parts(statement.attribute)
        local kind = kind_of(graph, relation)
        for _, value in ipairs(alternatives) do
          if graph:is_class(value) then
            local is_group = graph:get(relation, "name") == words.IS_A and kind_of(graph, value) == "cause"
            include(graph, (kind == "morphology" or kind == "material" or is_group) and always or values, value)
          end
        end
      end
    end
  end
  return values, always
end

---@param graph mn.native.Ontology
---@param under? integer
---@return integer[]
local function leaves(graph, under)
  local classes, ends, chosen = graph:classes(), graph:ends("leaves"), {}
  local values, always = find_values(graph, classes)

  -- One defect may cause another, and is still a defect.
  local function is_vocabulary(class)
    return always[class] or values[class] and not has_looks(graph, class)
  end
  local lists_words, described = {}, {}
  for _, class in ipairs(classes) do
    if is_vocabulary(class) then
      for _, parent in ipairs(graph:relatives(class, "parents")) do
        lists_words[parent] = true
      end
    end
    if graph:get(class, "description") or graph:attributes(class, false)[1] then
      include(graph, described, class)
    end
  end
  local function is_unused_word(class)
    return not described[class] and lists_words[graph:relatives(class, "parents")[1]]
  end

  -- An OWL ontology of defects imports whole others, of machines and units. Its class "defect" tells them apart.
  local top = graph:find("defect")
  local defects = not under and top and graph:get(top, "iri") and graph:relatives(top, "children")[1]
    and include(graph, {}, top)
  for _, class in ipairs(ends) do
    if defects and graph:get(class, "iri") and graph:relatives(class, "parents")[1] then
      chosen[class] = defects[class] and not always[class]
    else
      chosen[class] = not is_vocabulary(class) and not is_unused_word(class)
        and not (defects and graph:get(class, "iri") and not has_looks(graph, class))
    end
  end

  local scope, result = under and include(graph, {}, under), {}
  for _, class in ipairs(classes) do
    local said = graph:get(class, "recognise")
    if (said == "yes" or not said and chosen[class]) and (not scope or scope[class]) then
      result[#result + 1] = class
    end
  end
  return result
end

return leaves
