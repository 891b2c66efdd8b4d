local fail = require "meniscus.fail"
local text_file = require "meniscus.disk.text_file"

---A text that is being read, which can say where in it something is wrong.
---@class mn.OntologySource
---@field name string for messages
---@field text string
local Source = {}
Source.__index = Source

local MOST_MEGABYTES = 256

Source.MOST_NESTING = 32

---@param text string
---@param name string
---@return mn.OntologySource
function Source.new(text, name)
  if #text > MOST_MEGABYTES << 20 then
    fail("%s is over the limit of %d MB for an ontology", name, MOST_MEGABYTES)
  end
  return setmetatable({ name = name, text = text_file.without_mark(text) }, Source)
end

---@param path string
---@return mn.OntologySource
function Source.read(path)
  return Source.new(text_file.read(path, MOST_MEGABYTES, "an ontology"), text_file.name(path))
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

return Source
