---Names that any system takes for a folder or a file, and the way back from a folder's name to its class.
local files = require "meniscus.host.files"

local folder_name = {}

---Holds a class's whole name, in a folder whose name had to be cut short.
folder_name.WHOLE = ".class"

local LONGEST = 200 -- bytes
local RESERVED = { con = true, prn = true, aux = true, nul = true }
local ESCAPE = "%%([2-7][%dA-F])"

---@param character string
---@return string
local function escape(character)
  return ("%%%02X"):format(character:byte())
end

---@param words string
---@return string name
---@return boolean cut whether it is too short to give the words back
function folder_name.of(words)
  local name = words:gsub(ESCAPE, "%%25%1"):gsub('[%c/\\:*?"<>|]', escape):gsub("^%.", escape):gsub("[. ]$", escape)
  local stem = name:lower():match("^[^.]*"):gsub(" +$", "")
  if RESERVED[stem] or stem:find("^com%d$") or stem:find("^lpt%d$") then
    name = name:gsub("^.", escape)
  end
  if #name <= LONGEST then
    return name, false
  end
  local start = name:sub(1, utf8.offset(name, 0, LONGEST) - 1)
  return ("%s~%.8s%s"):format(start, files.digest(words), name:match("%.%w%w%w%w?$") or ""), true
end

---A name is taken as it stands unless it is just what some class would be given.
---@param name string
---@param parent string the folder that it is in
---@return string class
function folder_name.class(name, parent)
  local whole <close> = #name > LONGEST and io.open(("%s/%s/%s"):format(parent, name, folder_name.WHOLE), "rb") or nil
  local class = whole and whole:read(4 * LONGEST) or name:gsub(ESCAPE, function(digits)
    return string.char(tonumber(digits, 16))
  end)
  return utf8.len(class) and folder_name.of(class) == name and class or name
end

return folder_name
