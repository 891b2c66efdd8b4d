local embedded = require "meniscus.host.embedded"
local fail = require "meniscus.fail"
local files = require "meniscus.host.files"
local lfs = require "lfs"
local spare = require "meniscus.disk.spare"
local unicode = require "meniscus.host.unicode"

---A page of HTML that needs no other file. All text that it is given stays text.
---@class mn.Report
---@field package path string
---@field package title string
---@field package parts string[]
local Report = {}
Report.__index = Report

local ENTITIES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;" }
local PAGE = [[
<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="generator" content="Meniscus">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
%s
<style>
%s</style>
</head>
<body>
%s
%s
</body>
</html>
]]

---@param tag string
---@param words any
---@param class? string
---@return string
local function element(tag, words, class)
  words = tostring(words)
  local escaped = (utf8.len(words) and words or unicode.spell(words)):gsub('[&<>"]', ENTITIES)
  return ("<%s%s>%s</%s>"):format(tag, class and (' class="%s"'):format(class) or "", escaped, tag)
end

---@param self mn.Report
---@param html string
---@return mn.Report
local function add(self, html)
  self.parts[#self.parts + 1] = html
  return self
end

---Starts a section.
---@param words string
---@return mn.Report self
function Report:heading(words)
  return add(self, element("h2", words))
end

---Adds a paragraph.
---@param format string as for `string.format`; users' text goes in the arguments
---@param ... any
---@return mn.Report self
function Report:paragraph(format, ...)
  return add(self, element("p", format:format(...)))
end

---Adds a paragraph that stands out.
---@param valid boolean false makes it a warning
---@param words string
---@return mn.Report self
function Report:banner(valid, words)
  return add(self, element("p", words, valid and "banner" or "banner warning"))
end

---Adds a list of named values. One without a value is left out.
---@param facts any[][] each a name and a value
---@return mn.Report self
function Report:facts(facts)
  local lines = {}
  for _, fact in ipairs(facts) do
    lines[#lines + 1] = fact[2] and element("dt", fact[1]) .. element("dd", fact[2]) or nil
  end
  return add(self, ("<dl>\n%s\n</dl>"):format(table.concat(lines, "\n")))
end

---Adds a table.
---@param rows any[][] the first is the header
---@param alignment string a letter for each column, or the last for the rest: "l", "r", "v" for an `mn.Verdict`,
---or "w" for room to write in
---@return mn.Report self
function Report:table(rows, alignment)
  local lines = {}
  for index, row in ipairs(rows) do
    local cells = {}
    for column, cell in ipairs(row) do
      local place = math.min(column, #alignment)
      local classes = { r = "number", w = "blank", v = "verdict " .. tostring(cell):gsub("%W", "-") }
      cells[column] = element(index == 1 and "th" or "td", cell, classes[alignment:sub(place, place)])
    end
    lines[index] = (index == 1 and "<thead><tr>%s</tr></thead>" or "<tr>%s</tr>"):format(table.concat(cells))
  end
  return add(self, ('<div class="scroll"><table>\n%s\n</table></div>'):format(table.concat(lines, "\n")))
end

---Adds figures side by side, as many to a line as fit, above one caption.
---@param figures mn.Figure[]
---@param format string as for `string.format`
---@param ... any
---@return mn.Report self
function Report:figures(figures, format, ...)
  local panels = {}
  for index, figure in ipairs(figures) do
    panels[index] = figure:svg()
  end
  local caption = element("figcaption", format:format(...))
  return add(self, ("<figure><div>%s</div>%s</figure>"):format(table.concat(panels), caption))
end

---Adds one figure under a title.
---@param title string
---@param figure mn.Figure
---@return mn.Report self
function Report:titled(title, figure)
  return add(self, ("<figure>%s%s</figure>"):format(element("h3", title), figure:svg()))
end

---Writes the page, whole or not at all.
function Report:save()
  local style, body = embedded.read("lua/meniscus/report/style.css"), table.concat(self.parts, "\n")
  files.save(self.path, PAGE:format(element("title", self.title), style, element("h1", self.title), body))
end

---@param path string an earlier report is replaced, but no other kind of file
---@param title string
---@return mn.Report
local function new_report(path, title)
  if lfs.attributes(path, "mode") == "directory" then
    fail("%s is a folder; name a file", path)
  elseif path:lower():find("%.pdf$") then
    fail("a report is HTML; name it .html, and print it to PDF from a browser")
  end
  spare(path, '<!DOCTYPE html>.-<meta name="generator" content="Meniscus">', "a report")
  return setmetatable({ path = path, title = title, parts = {} }, Report)
end

return new_report
