local fail = require "meniscus.fail"

---A text that is being read, which can say where in it something is wrong.
---@class mn.OntologySource
---@field name string for messages
---@field text string
local Source = {}
Source.__index = Source

Source.MOST_BYTES = 256 << 20
Source.MOST_NESTING = 32

---@param text string
---@param name string
---@return mn.OntologySource
function Source.new(text, name)
  if #text > Source.MOST_BYTES then
    fail("%s is over the limit of 256 MB for an ontology", name)
  end
  return setmetatable({ name = name, text = text:sub(1, 3) == "\u{FEFF}" and text:sub(4) or text }, Source)
end

---@param path string
---@return mn.OntologySource
function Source.read(path)
  local file <close>, problem = io.open(path, "rb")
  if not file then
    return fail("cannot open %s", problem)
  end
  local parts, size = {}, file:read(0) and file:seek("cur") and file:seek("end")
  if size and size > Source.MOST_BYTES then
    fail("%s is over the limit of 256 MB for an ontology", path)
  end
  file:seek("set")
  -- A pipe has no size, and may have no end.
  while #parts <= Source.MOST_BYTES >> 20 do
    local part, cause = file:read(1 << 20)
    parts[#parts + 1] = part or cause and fail("cannot read %s: %s", path, cause)
    if not part then
      break
    end
  end
  return Source.new(table.concat(parts), path)
end

---Raises an error that names the line and column of a byte.
---@param position integer
---@param format string
---@param ... any
function Source:fail(position, format, ...)
  local before = self.text:sub(1, position - 1)
  local _, breaks = before:gsub("\n", "")
  local line = before:reverse():match("^[^\n]*"):reverse()
  fail("%s line %d, column %d: %s", self.name, breaks + 1, (utf8.len(line) or #line) + 1, format:format(...))
end

---Passes on what a library's parser returned, or raises its error.
---@generic T
---@param result T?
---@param problem string
---@param line integer 0 if it is unknown
---@param column integer 0 if it is unknown
---@return T
function Source:parsed(result, problem, line, column)
  return result or fail("%s%s%s: %s", self.name, line > 0 and " line " .. line or "",
    line > 0 and column > 0 and ", column " .. column or "", problem)
end

---Refuses what is not UTF-8 text.
function Source:check_encoding()
  local _, wrong = utf8.len(self.text)
  wrong = wrong or self.text:find("\0", 1, true)
  if wrong then
    self:fail(wrong, "this is not UTF-8 text; save the file as UTF-8")
  end
end

return Source
