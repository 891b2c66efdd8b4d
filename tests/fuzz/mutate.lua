-- Changes an input by whole tokens, lines and bracketed parts, so that much of it still fits its grammar.

local NUMBERS = {
  "0", "1", "2", "3", "-1", "0.5", "16", "255", "65535", "65536", "999999", "2147483647", "2147483648", "-2147483648",
  "4294967296", "4611686018427387904", "9223372036854775807", "99999999999999999999", "1e38", "1e308", "1e999", "1e-40",
}
local VALUES = { "null", "true", "false", "[]", "{}", '""', "[[]]", "[null,1]", '["a"]', '{"a":1}', "7", '"\\u0000"' }
local TEXTS = {
  "", " ", "\t", "\n", "\r\n", "\0", "\xFF", "\xED\xA0\x80", "\u{FEFF}", "\u{A0}", "\u{2028}", "\u{307}", "\u{10FFFF}",
  "İ", "ß", "Σ", "裂", "%", "%s", "%00", "\\", '"', "'", ",", ";", ":", "#", "=", "-", "_", ".", "/", " or ", " > ",
  "nan", "inf",
}
local BYTES = { "\0", "\1", "\127", "\128", "\255", "\255\255", "\0\0\0\0", "\255\255\255\127", "\0\0\0\128" }

-- Each pattern finds one kind of part, and comes with awkward things to put in its place.
local PARTS = {
  { "%f[%d-]%-?%d+", NUMBERS },
  { "%f[%w][%w_]+", TEXTS },
  { "%f[%S]%S+", TEXTS },
  { "%p", TEXTS },
  { '"[^"\n]*"%f[]},; )]', VALUES },
  { "%f[^:[,]%s*[%w.-]+", VALUES },
  { "%b[]", VALUES },
  { "%b{}", VALUES },
  { "%f[%w]%w+%b()" },
  { "%b()" },
  { "%b<>" },
  { "<([%w:]+)[ >].-</%1>" },
  { "\n[^\n]*" },
  { ".", BYTES },
}

local function pick(list)
  return list[math.random(#list)]
end

local function find(text, pattern)
  local first, last = text:find(pattern, math.random(#text + 1))
  if first then
    return first, last
  end
  return text:find(pattern)
end

-- Draws on `math.random`. Parts are borrowed from the input itself, and from the seeds.
local function mutate(input, seeds)
  local pattern, awkward = table.unpack(pick(PARTS))
  local first, last = find(input, pattern)
  if not first then
    return input == "" and pick(seeds) or mutate(input, seeds)
  end
  local donor = math.random(2) == 1 and input or pick(seeds)
  local from, to = find(donor, pattern)
  local part, borrowed = input:sub(first, last), from and donor:sub(from, to) or ""
  local odd = awkward and pick(awkward) or borrowed
  if awkward == BYTES then -- in place, since binary formats hold offsets
    return input:sub(1, first - 1) .. (math.random(4) > 1 and odd .. input:sub(first + #odd) or "")
  end
  local choices = { "", odd, odd, odd, borrowed, borrowed, part .. borrowed, part .. odd, part:rep(pick { 2, 2, 40 }) }
  return input:sub(1, first - 1) .. pick(choices) .. input:sub(last + 1)
end

return mutate
