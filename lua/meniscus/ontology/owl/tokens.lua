-- What the functional and the Manchester syntax share: spacing, IRIs, literals, and how they go wrong.
local Source = require "meniscus.ontology.source"
local lpeg = require "lpeg"
local vocabulary = require "meniscus.ontology.owl.vocabulary"

local C, Cc, Cp, Cs, Ct, P, R, S = lpeg.C, lpeg.Cc, lpeg.Cp, lpeg.Cs, lpeg.Ct, lpeg.P, lpeg.R, lpeg.S

lpeg.setmaxstack(2000)

-- Text that is pasted from a page has these, and they would join the words around them into one name.
local NO_BREAK_SPACE = P "\u{A0}"

---@class mn.OwlTokens
---@field prefixes table<string, string>
---@field gap any spaces and comments; every other pattern takes those after it
---@field letter any of a name
---@field full any an IRI in angle brackets
---@field iri any in any form
---@field literal any
---@field expect fun(pattern: any, what: string): any raises where the pattern fails
---@field each fun(pattern: any, position: integer, take: function): integer gives each match's captures to `take`

---@param source mn.OntologySource
---@return mn.OwlTokens
return function(source)
  local prefixes, start, refused = vocabulary.prefixes(), 1, false
  local function refuse(position, ...)
    refused = true
    source:fail(position, ...)
  end

  local function expect(pattern, what)
    return pattern + P(function(text, position)
      local found = text:match("^[%w_:]+", position) or text:match("^" .. utf8.charpattern, position)
      refuse(position, "expected %s, not %s", what, found and ('"%s"'):format(found) or "the end of the file")
    end)
  end

  local expanded = setmetatable({}, {
    __index = function(known, short)
      local prefix, rest = short:match("^([^:]*):(.*)")
      local namespace = prefixes[prefix or ""] or prefix == "_" and "_:" or (prefix or "") == "" and "#"
        or refuse(source.text:find(short, start, true), 'the prefix "%s:" is not declared', prefix)
      known[short] = namespace .. (rest or short)
      return known[short]
    end,
  })

  local function each(pattern, position, take)
    pattern = Ct(pattern) * Cp()
    while true do
      start = position
      local done, captures, after = pcall(pattern.match, pattern, source.text, position)
      if not done and not refused and (captures:find("overflow") or captures:find("too deep")) then
        source:fail(start, "an expression is nested more than %d deep", Source.MOST_NESTING)
      elseif not done then
        error(captures, 0)
      elseif not captures then
        return position
      end
      take(captures)
      position = after
    end
  end

  local gap = (S " \t\r\n" ^ 1 + NO_BREAK_SPACE + "#" * (1 - S "\r\n") ^ 0) ^ 0
  local letter = R("az", "AZ", "09", "\128\193", "\195\255") + S "_-.:%/+&'" + ("\194" - NO_BREAK_SPACE) + "\\" * P(1)
  local full = "<" * C((1 - S "<> \t\r\n") ^ 0) * ">" * gap
  local iri = full + letter ^ 1 / expanded * gap
  local plain = (1 - S '"\\') ^ 0
  local text = '"' * (C(plain) * '"' + Cs((P "\\" / "" * 1 + (1 - S '"\\')) ^ 0) * expect(P '"', "a closing quote"))
  local literal = Ct(Cc "Literal" * text * gap * ("^^" * gap * Cc "" * expect(iri, "a datatype")
    + "@" * C((R("az", "AZ", "09") + "-") ^ 0) * Cc "" * gap + Cc("", "")))
  return {
    prefixes = prefixes,
    gap = gap,
    letter = letter,
    full = full,
    iri = iri,
    literal = literal,
    expect = expect,
    each = each,
  }
end
