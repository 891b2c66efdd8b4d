local picture = require "meniscus.ontology.picture"
local text = require "meniscus.text"

---All that `meniscus ontology show` tells. It prints as the tree, the sentences and the matrix.
---@class mn.OntologyOverview
---@field syntax? string
---@field classes string[] every named class
---@field leaves string[] the classes to recognise
---@field sentences string[][] of each leaf, up to the 2,000th
---@field details mn.ClassDetails[] of each class, up to the 2,000th
---@field relations { name: string, kind: mn.RelationKind }[]
---@field passed_over mn.PassedOver[]
---@field warnings string[]

---@class mn.ClassDetails
---@field name string
---@field label string
---@field description? string
---@field iri? string
---@field parents string[]
---@field attributes mn.Attribute[] its own

---@class mn.OverviewOptions
---@field relations? string|string[] only these kinds of relation, or relations by name
---@field under? string only the leaves below this class

local MOST_LISTED, MOST_INDENT = 2000, 20

---A class with several parents shows its subclasses under the first alone, so the tree grows no faster than the file.
local function tree(ontology, roots, leaves)
  local numbers, lines, shown, waiting = {}, {}, {}, {}
  for number, class in ipairs(leaves) do
    numbers[class] = (" [%d]"):format(number)
  end
  local function await(classes, depth)
    for index = #classes, 1, -1 do
      waiting[#waiting + 1] = { classes[index], depth }
    end
  end
  await(roots, 0)
  while waiting[1] do
    local class, depth = table.unpack(table.remove(waiting))
    local indent = ("  "):rep(math.min(depth, MOST_INDENT)) .. (depth > MOST_INDENT and ("(%d) "):format(depth) or "")
    lines[#lines + 1] = indent .. class .. (numbers[class] or "") .. (shown[class] and " (see above)" or "")
    if not shown[class] then
      shown[class] = true
      await(ontology:children(class), depth + 1)
    end
  end
  return table.concat(lines, "\n")
end

local function listed(title, entries, format, first, second)
  local parts = {}
  for index, entry in ipairs(entries) do
    parts[index] = format:format(entry[first], entry[second])
  end
  return parts[1] and title .. table.concat(parts, ", ")
end

local function report(overview, ontology, options)
  local leaves = overview.leaves
  local parts = { ("%s, %d of them to recognise%s"):format(text.count(#overview.classes, "class"), #leaves,
    leaves[1] and " (numbered)" or "") }
  local roots = options.under and { ontology:find(options.under) } or ontology:roots()
  parts[2] = roots[1] and tree(ontology, roots, leaves)
  for number, sentences in ipairs(overview.sentences) do
    parts[#parts + 1] = ("[%d] %s\n  %s"):format(number, leaves[number], table.concat(sentences, "\n  "))
  end
  parts[#parts + 1] = #leaves > MOST_LISTED and ("... and %d more."):format(#leaves - MOST_LISTED) or nil
  parts[#parts + 1] = picture.characters(ontology, { classes = leaves, relations = options.relations })
  parts[#parts + 1] = listed("Relations: ", overview.relations, "%s (%s)", "name", "kind")
  parts[#parts + 1] = listed("Passed over: ", overview.passed_over, "%s (%d)", "what", "count")
  return table.concat(parts, "\n\n")
end

---@param ontology mn.Ontology
---@param options mn.OverviewOptions
---@return mn.OntologyOverview
return function(ontology, options)
  local overview = {
    syntax = ontology.syntax,
    classes = ontology:classes(),
    leaves = ontology:leaves { under = options.under },
    sentences = {},
    details = {},
    relations = {},
    passed_over = ontology.passed_over,
    warnings = ontology.warnings,
  }
  for index = 1, math.min(#overview.leaves, MOST_LISTED) do
    overview.sentences[index] = ontology:sentences(overview.leaves[index], { relations = options.relations })
  end
  for index, name in ipairs(ontology:relations()) do
    overview.relations[index] = { name = name, kind = ontology:kind(name) }
  end
  for index = 1, math.min(#overview.classes, MOST_LISTED) do
    local name = overview.classes[index]
    overview.details[index] = {
      name = name,
      label = ontology:label(name),
      description = ontology:description(name),
      iri = ontology:iri(name),
      parents = ontology:parents(name),
      attributes = ontology:attributes(name, { inherited = false, relations = options.relations }),
    }
  end
  return setmetatable(overview, {
    __tostring = function()
      return report(overview, ontology, options)
    end,
  })
end
