-- OWL's functional syntax, which is the form of the axioms already.
local Axioms = require "meniscus.ontology.owl.axioms"
local lpeg = require "lpeg"
local tokens_of = require "meniscus.ontology.owl.tokens"

local C, Cc, Ct, P, R, V = lpeg.C, lpeg.Cc, lpeg.Ct, lpeg.P, lpeg.R, lpeg.V

---@param source mn.OntologySource
---@param axioms mn.Axioms
return function(source, axioms)
  local tokens = tokens_of(source)
  local gap, expect = tokens.gap, tokens.expect
  local open, close = gap * "(" * gap, expect(")" * gap, 'a name, a literal or ")"')
  local head = R("az", "AZ") ^ 1
  local axiom = P {
    "form",
    form = Ct(head / Axioms.HEADS * open * V "arguments"),
    arguments = (P "Annotation" * open * V "arguments" / 0 + V "form" + R "09" ^ 1 / tonumber * -tokens.letter * gap
      + tokens.literal + tokens.iri + "(" * gap * V "arguments") ^ 0 * close,
  }
  local prefix = gap * "Prefix" * open * C((tokens.letter - ":") ^ 0) * expect(":" * gap * "=" * gap, '":="')
    * expect(tokens.full, "an IRI") * expect(")", '")"')
  local header = gap * expect("Ontology" * open, '"Ontology("') * Cc "Ontology" * (-(head * open) * tokens.iri) ^ -2

  local position = tokens.each(prefix, 1, function(declared)
    tokens.prefixes[declared[1]] = declared[2]
  end)
  local named, first = (Ct(header) * lpeg.Cp()):match(source.text, position)
  axioms:add(named)
  position = tokens.each(axiom, first, function(captures)
    axioms:add(captures[1])
  end)
  local ending = expect(")" * gap, 'an axiom or ")"') * expect(P(-1), "the end of the file")
  ending:match(source.text, position)
end
