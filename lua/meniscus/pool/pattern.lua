---Patterns that take values out of paths, such as `run_{run}/*` or `V-{volts}_t-{time}`.
---`{name}` captures text and `*` skips some, neither across a slash. A pattern may match anywhere in a path.
local fail = require "meniscus.fail"
local lpeg = require "lpeg"

local pattern = {}

local P, R, S = lpeg.P, lpeg.R, lpeg.S
local WITHIN_NAME = 1 - P "/"

local FIELD = "{" * lpeg.Ct(lpeg.Cg((1 - S "{}/") ^ 1, "field")) * "}"
local PIECES = lpeg.Ct((FIELD + lpeg.Ct(P "*" ^ 1) + lpeg.C((1 - S "{}*") ^ 1)) ^ 1) * -1

-- With nothing after it, a field ends at the next separator or at the extension, but keeps a decimal point.
local LAST_VALUE = S "+-" ^ -1 * (1 - S "/_ .,#" + S ".," * #R "09") ^ 1

---As few characters as let `rest` match.
---@param rest any an LPeg pattern
---@return any
local function until_next(rest)
  return (WITHIN_NAME - rest) ^ 0
end

---@param text string
---@return string[] fields
---@return fun(path: string): table<string, string>? match
function pattern.compile(text)
  local pieces = PIECES:match(text) or fail('the pattern "%s" has a stray brace; write a field as {name}', text)
  if #pieces > 64 then
    fail("a pattern has at most 32 fields and stars")
  end
  -- Each field looks only as far as the literal after it, so matching takes time in proportion to the path.
  local fields, whole = {}, P(true)
  for index, piece in ipairs(pieces) do
    local after = pieces[index + 1]
    if type(piece) == "string" then
      whole = whole * piece
    elseif type(after) == "table" then
      fail('the pattern "%s" needs some text between each two fields or stars', text)
    elseif piece.field then
      fields[#fields + 1] = piece.field
      whole = whole * lpeg.Cg(after and WITHIN_NAME * until_next(after) or LAST_VALUE, piece.field)
    elseif after then
      whole = whole * until_next(after)
    end
  end
  if #fields == 0 then
    fail('the pattern "%s" has no field; mark the part that matters, as in run_{run}_', text)
  end
  local anywhere = (1 - whole) ^ 0 * lpeg.Ct(whole)
  return fields, function(path)
    return anywhere:match(path)
  end
end

return pattern
