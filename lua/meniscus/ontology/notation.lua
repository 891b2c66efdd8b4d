local Draft = require "meniscus.ontology.draft"
local lpeg = require "lpeg"
local words = require "meniscus.ontology.words"

---Meniscus's own notation: a class on a line, and indented below it, its attributes and subclasses.
local notation = {}

local C, Cc, Cp, Cs, Ct, P, S = lpeg.C, lpeg.Cc, lpeg.Cp, lpeg.Cs, lpeg.Ct, lpeg.P, lpeg.S

local blank = S " \t" + "\u{A0}"
local spaces = blank ^ 0
local comment = "#" * P(1) ^ 0
local finish = spaces * -1 + blank ^ 1 * "#" * (blank * P(1) ^ 0) ^ -1 * -1
local quoted = '"' * Cs((P '""' / '"' + (1 - P '"')) ^ 0) * '"'
local comma, alternative = spaces * "," * spaces, blank ^ 1 * "or" * (blank ^ 1 + -1)

---A name, in quotes or bare up to `stop`, and whether it is bare. Blanks are taken as a run, to be read once.
local function name_before(stop)
  local piece = lpeg.R("az", "AZ", "09") ^ 1 + (blank ^ 1 + 1 - stop - finish)
  return quoted * Cc(false) + -P '"' * C(piece ^ 1) * Cc(true)
end

-- These never fail. Each gives the position where it stopped, or false if that is the end of the line.
local stopped = finish * Cc(false) + spaces * Cp()
local bullet = S "-*" * blank ^ 1
local LINE = C(spaces) * (comment + bullet ^ -1 * (name_before(P ":") + Cc(false, false))
  * (spaces * ":" * spaces * Cc(false) * Cp() + stopped))
local value = name_before(comma + alternative)
local choice = Ct(value / 1 * (alternative * value / 1) ^ 1) + value / function(name, bare)
  local amount = words.amount(name)
  if bare and amount ~= nil then
    return amount
  end
  return name
end
local VALUES = Ct((choice * (comma * choice) ^ 0 * (spaces * ",") ^ -1) ^ -1) * stopped
local TEXT = quoted * finish + C(P(1) ^ 0)

-- The words before a colon that are not relations, by key.
local KEYWORDS = {
  description = "description",
  label = "label",
  iri = "iri",
  recognise = "recognise",
  recognize = "recognise",
  isa = "parent",
  isan = "parent",
  parent = "parent",
  parents = "parent",
}
local TAB = (" "):rep(8)

---Why a bare name is probably no class, if so.
---@param name string
---@return string?
local function doubt_about(name)
  if not name:find("[ ,;=]") then
    return nil
  elseif name:find(" ") and name:sub(-1) == "." or name:find("^[Aa]n? %S+ %S") then
    return 'this reads as a sentence; start it with "description:", or quote a class'
  elseif name:find("[,;]") then
    return "put a class with a comma or a semicolon in quotes; name a table's file .csv"
  elseif name:find("=") or name:find(" %- ") or name:find(" – ") or name:find(" — ") then
    return 'put a class alone on a line, with "RELATION: value" or "description: text" below it; or quote the class'
  end
end

---Adds the classes, so that they keep their order and spelling though a line above names them.
---@return any[] statements for each line with a colon, its start, its text, and the class that it is under
local function read_classes(source, ontology)
  local statements, depths, classes, open = {}, {}, {}, 0
  local statement_depth = math.huge -- of the line above, if it has a colon
  for start, text in source.text:gmatch("()([^\r\n]+)") do
    local indent, name, bare, stop, rest = LINE:match(text)
    if stop then
      source:fail(start + stop - 1, name and "expected a colon or the end of the line" or "a quote is not closed")
    elseif rest and not name or name and words.tidy(name) == "" then
      source:fail(start + #indent, "expected a name")
    elseif name then
      local depth = indent:find("[^ ]") and #indent:gsub("\t", TAB):gsub("\u{A0}", " ") or #indent
      while open > 0 and depths[open] >= depth do
        open = open - 1
      end
      local doubt = bare and not rest and doubt_about(name)
      if rest and rest <= #text then
        statement_depth = open > 0 and depth or math.huge
        local count = #statements
        statements[count + 1], statements[count + 2], statements[count + 3] = start, text, classes[open] or false
      elseif rest and open > 0 then
        source:fail(start + rest - 1, "expected a value on this line; a subclass has no colon")
      elseif depth > statement_depth then
        source:fail(start + #indent, "a value cannot run on to a second line; join the lines, or line a subclass up")
      elseif doubt then
        source:fail(start + #indent, "%s", doubt)
      else
        statement_depth = math.huge
        ontology:add_class(name, open > 0 and { parents = { classes[open] } } or nil)
        open = open + 1
        depths[open], classes[open] = depth, name
      end
    end
  end
  return statements
end

---The values after a colon: each a name, a list of alternatives, a number, or a yes or no.
local function read_values(source, start, text, rest)
  local values, stop = VALUES:match(text, rest)
  if stop then
    source:fail(start + stop - 1, 'expected a value; write one that holds a comma or a quote as "a, b"')
  end
  if text:find("^%[[^,]*,.*%]%s*$", rest) then
    source:fail(start + rest - 1, "write a list without brackets")
  end
  for _, given in ipairs(values) do
    if type(given) == "number" and #values > 1 then
      source:fail(start + rest - 1, "a number must stand alone, with a point for its decimal mark")
    end
  end
  return values
end

local function add_values(draft, class, relation, keyword, values)
  for _, given in ipairs(values) do
    if not class then
      draft.ontology:set_kind(given, relation)
    elseif keyword == "parent" and type(given) ~= "table" then
      draft:add_parent(class, tostring(given))
    else
      draft:add_attribute(class, keyword and words.IS_A or relation, given)
    end
  end
end

local function read_statement(source, draft, start, text, class)
  local indent, relation, bare, _, rest = LINE:match(text)
  local key = bare and words.key(words.tidy(relation))
  local keyword, problem = KEYWORDS[key], nil
  if not class and not words.KINDS[key] then
    source:fail(start + #indent, '"%s:" is under no class; put a class alone on a line, and indent what describes it',
      relation)
  elseif keyword == "recognise" then
    local answer = read_values(source, start, text, rest)[1]
    if type(answer) ~= "boolean" then
      source:fail(start + rest - 1, "expected yes or no")
    end
    draft.ontology:add_class(class, { recognise = answer })
  elseif keyword and keyword ~= "parent" then
    problem = Draft.attempt(draft.add_text, draft, class, keyword, TEXT:match(text, rest))
  else
    local values = read_values(source, start, text, rest)
    problem = Draft.attempt(add_values, draft, class, class and relation or key, keyword, values)
  end
  if problem then
    source:fail(start + rest - 1, "%s", problem)
  end
end

---@param source mn.OntologySource
---@return mn.Ontology
function notation.read(source)
  local draft = Draft.new(source.name)
  local statements = read_classes(source, draft.ontology)
  for index = 1, #statements, 3 do
    read_statement(source, draft, table.unpack(statements, index, index + 2))
  end
  return draft.ontology
end

local function quote(name)
  return '"' .. name:gsub('"', '""') .. '"'
end

---In quotes, if it could be read as anything else, or make the file look like another syntax.
local function spell(name)
  local risky = name:find('[,;:"#<(@{[]') or name:find("^[*-]") or name:find("%.$") or (" " .. name .. " "):find(" or ")
  return (risky or doubt_about(name) or words.amount(name) ~= nil) and quote(name) or name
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
  local given, relation = attribute.value, attribute.relation
  local reserved = KEYWORDS[words.key(relation)] and not (relation == words.IS_A and attribute.alternatives[2])
  return ("  %s: %s"):format(
    reserved and quote(relation) or spell(relation),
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
