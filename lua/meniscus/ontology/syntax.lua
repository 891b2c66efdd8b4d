-- Tells an ontology's syntax from how it starts, since ".owl" stands for any of five.
local check_class_count = require "meniscus.ontology.class_count"
local lpeg = require "lpeg"
local text_file = require "meniscus.disk.text_file"

local Cc, P, R, S = lpeg.Cc, lpeg.P, lpeg.R, lpeg.S

local space = S " \t\r\n"
local in_line = 1 - S "\r\n"
local gap = (space ^ 1 + "#" * in_line ^ 0) ^ 0

local function up_to(ending)
  return (1 - P(ending)) ^ 0 * ending
end

local function any_case(word)
  local pattern = P(true)
  for letter in word:gmatch(".") do
    pattern = pattern * S(letter .. letter:upper())
  end
  return pattern
end

local name = (R("az", "AZ", "09") + S "_-.") ^ 1
local prefix = name ^ -1 * ":"
local doctype = "<!DOCTYPE" * (1 - S "[>") ^ 0 * ("[" * up_to("]" * space ^ 0 * ">") + ">")
local prolog = (space + "<?" * up_to "?>" + "<!--" * up_to "-->" + doctype) ^ 0
local owl_xml = prolog * "<" * prefix ^ -1 * "Ontology" * (space + S "/>") * -((1 - P ">" - ":about") ^ 0 * ":about")
local xml = space ^ 0 * "<" * (S "?!" + prefix ^ -1 * name * space ^ 1 * prefix ^ -1 * name * space ^ 0 * "=")

local iri = "<" * (1 - S "<> \r\n") ^ 0 * ">"
local node = iri + "_:" * name
local directive = "@" * (P "prefix" + "base") + any_case "prefix" * space ^ 1 * prefix * gap * "<"
  + any_case "base" * gap * iri
local frame = (P "Prefix" + "Ontology") * ":" + P "Class:" * space ^ 1 * (iri + prefix ^ -1 * name * gap * name * ":")

-- N-Triples is Turtle too, but has a faster parser. Every line must pass for it.
local pad = S " \t" ^ 0
local absolute = #("<" * name * ":") * iri
local literal = '"' * ((1 - S '"\\\r\n') ^ 1 + "\\" * P(1)) ^ 0 * '"'
  * ("@" * (R("az", "AZ", "09") + "-") ^ 1 + "^^" * absolute) ^ -1
local term = (absolute + "_:" * R("az", "AZ", "09") ^ 1) * pad
local triple = term * term * (term + literal * pad) * "." * pad * (S "\r\n" + -1) * gap
local N_TRIPLES = gap * triple ^ 1 * -1

local OWL = gap * triple * Cc "N-Triples"
  + owl_xml * Cc "OWL/XML"
  + xml * Cc "RDF/XML"
  + gap * ((directive + node * gap * (node + prefix + "a" * space) + "[" * gap * (iri + "]")) * Cc "Turtle"
    + (P "Prefix" + "Ontology") * gap * "(" * Cc "functional syntax"
    + frame * Cc "Manchester syntax")

-- In the notation, a delimiter stands only after a colon, in quotes or in a comment.
local quoted = '"' * (in_line - '"') ^ 0 * '"'
local delimited = S " \t" ^ 0 * -P "#" * (quoted + (in_line - S ',;\t:"#')) ^ 0 * (S ",;" + "\t" * -(space + -1 + "#"))
local TABLE = gap * delimited
local SHEETS = { csv = true, tsv = true, xlsx = true, xls = true, ods = true }

---Refuses what no reader would take.
---@param source mn.OntologySource
---@return string
return function(source)
  local syntax, ending = OWL:match(source.text), source.name:lower():match("%.(%a+)$")
  local own = (SHEETS[ending] or TABLE:match(source.text)) and "CSV" or "notation"
  check_class_count(source, syntax or own) -- before anything that goes through the whole text
  if syntax ~= "OWL/XML" and syntax ~= "RDF/XML" then
    text_file.check(source.text, source.name, SHEETS[ending] and "CSV UTF-8" or nil) -- XML names its own encoding
  end
  if syntax then
    return syntax == "N-Triples" and not N_TRIPLES:match(source.text) and "Turtle" or syntax --[[@as string]]
  elseif source.text:find("^%s*[{<]") or source.text:find("^%s*%[%s*{") or source.text:find("^format%-version:") then
    source:fail(1, "Meniscus does not read this syntax; save the ontology as Turtle or RDF/XML")
  elseif source.text:find("^%s*```") then
    source:fail(1, "take away the lines of ``` around the text")
  elseif source.text:find("\n[ \t]*|[ :]*%-%-%-") then
    source:fail(1, "this holds a Markdown table; save the table as CSV")
  end
  return own
end
