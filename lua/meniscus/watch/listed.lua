local Sheet = require "meniscus.tables.sheet"
local csv = require "meniscus.host.csv"
local fail = require "meniscus.fail"
local lfs = require "lfs"
local text = require "meniscus.text"

---Reads an earlier run's predictions, a line at a time since they may be many. A line that was cut off does not count.
---@param path string need not exist
---@return table<string, integer> pages the last page that is listed, by the file's path
local function read_listed(path)
  local pages = {}
  if not lfs.attributes(path) then
    return pages
  end
  local file <close>, problem = io.open(path, "rb")
  local header = (file or fail("cannot open %s", problem)):read("L") or lfs.attributes(path, "mode") ~= "file" and ""
  if header and not header:find("^file,label,confidence") and not header:find("^\u{FEFF}file,label,confidence") then
    fail("%s is not a table of predictions, so there is nothing to resume from", path)
  end
  local _, commas = (header or ""):gsub(",", "")
  for line in assert(file):lines("L") do
    local cells <close> = csv.parse(line, ",")
    local row = #cells == 1 and line:find("\n$") and cells:row(1) or {}
    -- The last cell may be empty, and is then not counted.
    if #row >= math.max(commas, 3) then
      local name = text.unspell(Sheet.unescape(row[1]))
      local stack, page = name:match("^(.+)#(%d+)$")
      pages[stack or name] = math.max(pages[stack or name] or 0, math.tointeger(tonumber(page)) or 1)
    end
  end
  return pages
end

return read_listed
