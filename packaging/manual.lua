-- Writes the manual page, from the commands' own definitions: meniscus run manual.lua FILE
local files = require "meniscus.host.files"
local process = require "meniscus.host.process"
local usage = require "meniscus.cli.usage"

local PAGE = [[
.TH MENISCUS 1 "" "Meniscus %s" "User Commands"
.nh
.ad l
.SH NAME
meniscus \- turn a folder of images into a classifier, for a few dozen labels
.SH SYNOPSIS
.B meniscus
.RI [ COMMAND " ...]"
.SH DESCRIPTION
Meniscus asks about the most useful images of a pool, learns from the answers, and classifies the rest.
With no command, it gives a Lua prompt.
Start with
.BR "meniscus demo" .
Every command takes
.BR \-\-help .
Results go to standard output, and progress to standard error.
.SH COMMANDS
%s
.SH EXIT STATUS
0 when done, 1 after a failure, 2 for wrong usage, and 130 after Ctrl-C.
.SH SEE ALSO
The full manual starts at README.md, in share/doc/meniscus under the installation's prefix.
Its page docs/installing.md lists the files and environment variables.
]]

local ESCAPES = { ["\\"] = "\\e", ["-"] = "\\-", ["'"] = "\\(aq", ["`"] = "\\(ga", ['"'] = "\\(dq" }

---@param words string
---@return string roff in which no line can pass for a request
local function escaped(words)
  local ascii = words:gsub("[\\'`\"-]", ESCAPES):gsub("[\xC2-\xF4][\x80-\xBF]+", function(character)
    return ("\\[u%04X]"):format(utf8.codepoint(character))
  end)
  return (ascii:gsub("[^\n]+", "\\&%0"))
end

local lines = {}

---@param format string
---@param ... string
local function add(format, ...)
  local words = { ... }
  for index, word in ipairs(words) do
    words[index] = escaped(word)
  end
  lines[#lines + 1] = format:format(table.unpack(words))
end

---@param parser any of a command, or of one of its actions
local function describe(parser)
  local synopsis = parser:get_usage():gsub("%s+", " "):gsub("^Usage: ", ""):gsub(" %[%-h%]", "")
  add('.SS "%s"\n%s', parser:_get_fullname(), (parser._description:gsub("\n\n", " ")))
  add(".PP\n.B\n%s", synopsis)
  for _, elements in ipairs { parser._arguments, parser._options } do
    for _, element in ipairs(elements) do
      if not element._hidden and element._name ~= "-h" then
        local option = elements == parser._options and element._name .. " " or ""
        local label = option .. table.concat(element:_get_argument_list(), " ")
        add(".TP\n.B\n%s\n%s", label:match("^(.-) ?$"), element:_get_description())
      end
    end
  end
  if not parser._commands[1] then
    add(".PP\n.EX\n%s\n.EE", parser._epilog)
  end
  for _, action in ipairs(parser._commands) do
    describe(action)
  end
end

for _, name in ipairs(usage.NAMES) do
  describe(usage.parser(name))
end
files.save(arg[1], PAGE:format(process.version(), table.concat(lines, "\n")))
