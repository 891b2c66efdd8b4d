local Ontology = require "meniscus.ontology.ontology"
local lpeg = require "lpeg"
local words = require "meniscus.ontology.words"

---Meniscus's own notation: a class on a line, and indented below it, its attributes and subclasses.
local notation = {}

local C, Cc, Cg, Cp, Cs, Ct, P, S = lpeg.C, lpeg.Cc, lpeg.Cg, lpeg.Cp, lpeg.Cs, lpeg.Ct, lpeg.P, lpeg.S

local blank = S " \t" + "\u{A0}"
local spaces = blank ^ 0
local comment = "#" * P(1) ^ 0
local finish = spaces * -1 + blank ^ 1 * "#" * (blank * P(1) ^ 0) ^ -1 * -1
local quoted = '"' * Cs((P '""' / '"' + (1 - P '"')) ^ 0) * '"'
local comma, alternative = spaces * "," * spaces, blank ^ 1 * "or" * (blank ^ 1 + -1)

---A name, in quotes or bare up to `stop`, and whether it is bare.
local function name_before(stop)
  return quoted * Cc(false) + -P '"' * C((1 - stop - finish) ^ 1) * Cc(true)
end

-- A pattern here never fails: it gives the position where it stopped, unless that is the end of the line.
local stopped = finish + Cg(spaces * Cp(), "stop")
local LINE = Ct(
  Cg(C(spaces), "indent")
    * (comment + (S "-*" * blank ^ 1) ^ -1 * name_before(P ":") ^ -1 * (spaces * ":" * spaces * Cg(Cp(), "rest")
      * P(1) ^ 0 + stopped))
)
local value = Ct(name_before(comma + alternative))
local choice = Ct(value * (alternative * value) ^ 0)
local VALUES = Ct((choice * (comma * choice) ^ 0 * (spaces * ",") ^ -1) ^ -1 * stopped)
local TEXT = quoted * finish + C(P(1) ^ 0)

local FIELDS = { description = true, label = true, iri = true }
local IS_A = { isa = true, isan = true, parent = true, parents = true }
local TAB = (" "):rep(8)

---@class mn.NotationLine
---@field [1] string? the class or relation
---@field [2] boolean whether that is bare
---@field indent string
---@field rest? integer the column after the colon
---@field stop? integer
---@field start integer where the line starts in the source
---@field text string
---@field class? string that it stands under

---The values after a colon: a list, of lists of alternatives.
local function read_values(source, line)
  local choices = VALUES:match(line.text, line.rest)
  if choices.stop then
    source:fail(line.start + choices.stop - 1, 'expected a value; write one that holds a comma or a quote as "a, b"')
  end
  for index, alternatives in ipairs(choices) do
    local amount = nil
    if #alternatives == 1 and alternatives[1][2] then
      amount = words.amount(alternatives[1][1])
    end
    for place, spelt in ipairs(alternatives) do
      alternatives[place] = spelt[1]
    end
    if amount ~= nil and #choices > 1 then
      source:fail(line.start + line.rest - 1, "a number must stand alone, with a point for its decimal mark")
    elseif amount ~= nil then
      choices[index] = amount
    end
  end
  return choices
end

---Does what a line with a colon says.
local function apply(ontology, line, key, values)
  if not line.class then
    for _, relation in ipairs(values) do
      ontology:set_kind(type(relation) == "table" and table.concat(relation, " or ") or relation, key)
    end
  elseif FIELDS[key] then
    ontology:add_class(line.class, { [key] = TEXT:match(line.text, line.rest) })
  elseif key == "recognise" then
    ontology:add_class(line.class, { recognise = values[1] })
  else
    for _, given in ipairs(values) do
      if IS_A[key] and (type(given) ~= "table" or #given == 1) then
        ontology:add_parent(line.class, type(given) == "table" and given[1] or tostring(given))
      else
        ontology:add_attribute(line.class, IS_A[key] and words.IS_A or line[1], given)
      end
    end
  end
end

---Runs an edit, and gives the line's place to its error.
local function edit_at(source, line, edit, ...)
  local done, problem = pcall(edit, ...)
  if not done then
    source:fail(line.start + #line.indent, "%s", problem)
  end
end

local function read_statement(source, ontology, line)
  local key = line[2] and words.key(words.tidy(line[1])):gsub("^recognize$", "recognise") or ""
  local place = line.start + #line.indent
  if not line.class and not words.KINDS[key] then
    source:fail(place, '"%s:" is under no class; put a class alone on a line, and indent what describes it', line[1])
  end
  local values = FIELDS[key] and {} or read_values(source, line)
  if key == "recognise" and type(values[1]) ~= "boolean" then
    source:fail(line.start + line.rest - 1, "expected yes or no")
  end
  edit_at(source, line, apply, ontology, line, key, values)
end

---@param source mn.OntologySource
---@return mn.Ontology
function notation.read(source)
  local ontology, statements, open = Ontology.new(), {}, {}
  -- Classes come first, so that they keep their order and spelling though a line above names them.
  for start, text in source.text:gmatch("()([^\r\n]+)") do
    local line = LINE:match(text) --[[@as mn.NotationLine]]
    line.start, line.text = start --[[@as integer]], text
    if line.stop then
      source:fail(start + line.stop - 1, line[1] and "expected a colon or the end of the line" or "a quote is not closed")
    elseif line.rest and not line[1] then
      source:fail(start + #line.indent, "expected a relation before the colon")
    elseif line[1] then
      local depth = #line.indent:gsub("\t", TAB):gsub("\u{A0}", " ")
      while open[1] and open[#open].depth >= depth do
        open[#open] = nil
      end
      line.class = open[1] and open[#open].class
      if line.rest and line.rest <= #text then
        statements[#statements + 1] = line
      elseif line[2] and line[1]:find(" .*%.$") then
        source:fail(start + #line.indent, 'this reads as a sentence; start it with "description:", or quote a class')
      elseif line.rest and line.class then
        source:fail(start + line.rest - 1, "expected a value on this line; a subclass has no colon")
      else
        edit_at(source, line, ontology.add_class, ontology, line[1], { parents = { line.class } })
        open[#open + 1] = { depth = depth, class = line[1] }
      end
    end
  end
  for _, line in ipairs(statements) do
    read_statement(source, ontology, line)
  end
  return ontology
end

local function quote(name)
  return '"' .. name:gsub('"', '""') .. '"'
end

---In quotes, if it could be read as anything else, or make the file look like another syntax.
local function spell(name)
  local risky = name:find('[,;:"#<(@{[]') or name:find("^[*-]") or name:find("%.$") or (" " .. name .. " "):find(" or ")
  return (risky or words.amount(name) ~= nil) and quote(name) or name
end

local function spell_all(names, between)
  local spelt = {}
  for index, name in ipairs(names) do
    spelt[index] = spell(name)
  end
  return table.concat(spelt, between)
end

---@param attribute mn.Attribute
local function attribute_line(attribute)
  local given, key = attribute.value, words.key(attribute.relation)
  local reserved = FIELDS[key] or key:find("^recogni[sz]e$") or IS_A[key] and not attribute.alternatives[2]
  return ("  %s: %s"):format(
    (reserved or IS_A[key] and key ~= "isa") and quote(attribute.relation) or spell(attribute.relation),
    type(given) == "number" and words.numeral(given)
      or type(given) == "boolean" and (given and "yes" or "no")
      or spell_all(attribute.alternatives, " or ")
  )
end

---@param ontology mn.Ontology
---@return string
function notation.write(ontology)
  local lines, graph = {}, ontology.graph
  for _, relation in ipairs(ontology:relations()) do
    local kind = graph:get(graph:find(words.key(relation)) --[[@as integer]], "kind")
    lines[#lines + 1] = kind and kind .. ": " .. spell(relation)
  end
  for _, term in ipairs(graph:classes()) do
    local class = graph:get(term, "name")
    local parents = ontology:parents(class)
    lines[#lines + 1] = (lines[1] and "\n" or "") .. spell(class)
    lines[#lines + 1] = parents[1] and "  is a: " .. spell_all(parents, ", ")
    for _, field in ipairs { "label", "description", "iri", "recognise" } do
      local text = graph:get(term, field)
      lines[#lines + 1] = text and ("  %s: %s"):format(field, text:find('^"') and quote(text) or text)
    end
    for _, attribute in ipairs(ontology:attributes(class, { inherited = false })) do
      lines[#lines + 1] = attribute_line(attribute)
    end
  end
  return lines[1] and table.concat(lines, "\n") .. "\n" or ""
end

return notation
