local lists = require "meniscus.lists"
local lpeg = require "lpeg"

---As much of Lua's syntax as the REPL needs. Whether something is valid is left to `load`.
local syntax = {}

---@class repl.Token
---@field kind "name"|"keyword"|"number"|"string"|"symbol"|"unfinished" the last is a string or comment left open
---@field text string
---@field first integer
---@field last integer
---@field depth integer the blocks and brackets around it, without the one that it opens or closes

syntax.keywords = lists.set [[and break do else elseif end false for function goto if in local nil not or repeat
  return then true until while]]
local OPENERS, CLOSERS = lists.set "function do if repeat ( [ {", lists.set "end until ) ] }"
local STATEMENTS = lists.set "do for goto if local repeat return while ::"
local STARTERS = lists.set "do for function goto if local repeat while not true false nil #"

local P, R, S = lpeg.P, lpeg.R, lpeg.S
local letter = R("az", "AZ", "__")
local long_opening = "[" * lpeg.C(P "=" ^ 0) * "["
local long = lpeg.Cmt(long_opening, function(source, position, level)
  local _, last = source:find("]" .. level .. "]", position, true)
  return last and last + 1 or false
end)
local opening = "[" * P "=" ^ 0 * "["
local comment = "--" * (long + -opening * (1 - P "\n") ^ 0)

---@param quote string
local function quoted(quote)
  return quote * ("\\z" * S " \t\r\n" ^ 0 + "\\" * P(1) + (1 - S(quote .. "\n"))) ^ 0 * quote
end

---@param name string
---@param pattern any
local function kind(name, pattern)
  return lpeg.Ct(lpeg.Cg(lpeg.Cp(), "first") * lpeg.Cg(lpeg.C(pattern), "text") * lpeg.Cg(lpeg.Cc(name), "kind"))
end

local TOKENS = lpeg.Ct((S " \t\r\n" + comment
  + kind("name", letter * (letter + R "09") ^ 0)
  + kind("number", P "." ^ -1 * R "09" * (S "eEpP" * S "+-" + letter + R "09" + ".") ^ 0)
  + kind("string", quoted '"' + quoted "'" + long)
  + kind("unfinished", (S "\"'" + P "--" ^ -1 * opening) * P(1) ^ 0)
  + kind("symbol", P "..." + ".." + "::" + S "=~<>" * "=" + 1)) ^ 0)

---@param source string
---@return repl.Token[] tokens without the comments
---@return integer depth the blocks and brackets that are still open at the end
function syntax.tokens(source)
  local tokens, depth = TOKENS:match(source), 0
  for _, token in ipairs(tokens) do
    token.kind = syntax.keywords[token.text] and "keyword" or token.kind
    token.last = token.first + #token.text - 1
    token.depth = CLOSERS[token.text] and depth - 1 or depth
    depth = OPENERS[token.text] and depth + 1 or token.depth
  end
  return tokens, depth
end

---The position of the innermost bracket or block that is open at a token, or that the token closes.
---@param tokens repl.Token[]
---@param position integer
---@param depth integer outside that bracket
---@return integer?
function syntax.opener(tokens, position, depth)
  for i = position, 1, -1 do
    if tokens[i].depth <= depth then
      return i
    end
  end
end

---@param text any
---@return boolean
function syntax.is_name(text)
  return type(text) == "string" and text:find("^[%a_][%w_]*$") ~= nil and not syntax.keywords[text]
end

---@class repl.Statement
---@field source string with the comments around it
---@field line integer where it starts in the entry
---@field expression? string the source without `return`, `;` and comments, if it has values
---@field hidden boolean whether it ends in `;`

---@param source string
---@param line integer
---@return repl.Statement
local function statement(source, line)
  local tokens = syntax.tokens(source)
  local hidden = #tokens > 0 and tokens[#tokens].text == ";"
  local first, last = tokens[tokens[1] and tokens[1].text == "return" and 2 or 1], tokens[#tokens - (hidden and 1 or 0)]
  local expression = first and last and source:sub(first.first, last.last)
  if expression and expression ~= "" and load("return " .. expression) then
    line = line + select(2, source:sub(1, first.first):gsub("\n", ""))
    return { source = source, line = line, expression = expression, hidden = hidden }
  end
  return { source = source, line = line, hidden = hidden }
end

---Why a statement does not compile, read in whichever way gets further.
---@param source string
---@param name string
---@return string? problem
local function problem_of(source, name)
  local _, as_statement = load(source, name)
  local _, as_expression = load("return " .. source, name)
  if as_statement and as_expression then
    local first, second = table.unpack((syntax.tokens(source)), 1, 2)
    local is_statement = not first or STATEMENTS[first.text]
      or first.text == "function" and second and second.text ~= "("
    return (is_statement or as_expression:find("<eof> expected")) and as_statement or as_expression
  end
end

---Cuts an entry into statements, so that the work of the first ones is kept when a later one fails.
---@param entry string
---@param name? string the chunk's name
---@param line? integer the number of its first line
---@return repl.Statement[]? statements
---@return string? problem a syntax error, which ends in `<eof>` if more text could cure it
function syntax.statements(entry, name, line)
  line = line or 1
  local statements, start = {}, 1
  local tokens = syntax.tokens(entry)
  for i = 2, #tokens do
    local previous, token = tokens[i - 1], tokens[i]
    if previous.depth == 0 and (previous.text == "::" or previous.text == "return") then
      break -- a jump needs its label in the same chunk, and nothing follows a return
    end
    local starts = token.kind == "name" or token.kind == "number" or STARTERS[token.text]
    local newline = entry:sub(previous.last + 1, token.first):match("^[^[]-()\n")
    if token.depth == 0 and (token.text == "return" or previous.text == ";" or starts and newline) then
      local source = entry:sub(start, previous.last + (newline or 0))
      if not problem_of(source, "=") then
        statements[#statements + 1] = statement(source, line)
        start, line = start + #source, line + select(2, source:gsub("\n", ""))
      end
    end
  end
  local problem = problem_of(("\n"):rep(line - 1) .. entry:sub(start), name or "=")
  if problem then
    return nil, problem
  end
  statements[#statements + 1] = statement(entry:sub(start), line)
  return statements
end

---Whether an entry is for the REPL itself, such as `?name`, and not Lua.
---@param entry string
---@return boolean
function syntax.is_command(entry)
  return (entry:find("^%s*[?!]") or entry:find("^%s*:%a")) ~= nil
end

---Whether an entry needs more lines.
---@param entry string
---@return boolean
function syntax.is_unfinished(entry)
  if syntax.is_command(entry) then
    return false
  end
  local _, problem = syntax.statements(entry)
  local is_open_quote = problem and problem:find("unfinished string") and not entry:find("\\z?%s*$")
  return problem ~= nil and problem:find("near <eof>$") ~= nil and not is_open_quote
end

---@class repl.Declaration
---@field name string
---@field attribute? string

---The locals that a statement declares outside any block.
---@param source string
---@return repl.Declaration[] declarations
---@return string source the same, with their attributes blanked out
function syntax.declarations(source)
  local declarations, tokens = {}, syntax.tokens(source)
  for i, token in ipairs(tokens) do
    if token.text == "local" and token.depth == 0 then
      local at = tokens[i + 1].text == "function" and i + 1 or i
      repeat
        local declaration = { name = tokens[at + 1].text }
        declarations[#declarations + 1], at = declaration, at + 2
        if tokens[at] and tokens[at].text == "<" then
          local first, last = tokens[at].first, tokens[at + 2].last
          source = source:sub(1, first - 1) .. source:sub(first, last):gsub("[^\n]", " ") .. source:sub(last + 1)
          declaration.attribute, at = tokens[at + 1].text, at + 3
        end
      until not tokens[at] or tokens[at].text ~= ","
    end
  end
  return declarations, source
end

return syntax
