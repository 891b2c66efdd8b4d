local process = require "meniscus.host.process"

---Colours for text on standard output: none unless it is a terminal, and none with NO_COLOR set.
local style = {}

local COLOURED = process.is_terminal(io.stdout) and (os.getenv("NO_COLOR") or "") == "" and os.getenv("TERM") ~= "dumb"

---@param code string
---@return fun(text: string): string
local function painter(code)
  return function(text)
    return COLOURED and text ~= "" and ("\27[%sm%s\27[0m"):format(code, text) or text
  end
end

style.strong = painter "1"
style.faint = painter "2"
style.code = painter "36"
style.problem = painter "31"
style.prompt = painter "1;34"

return style
