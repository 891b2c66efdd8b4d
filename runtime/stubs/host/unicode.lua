---@meta meniscus.host.unicode

---What Lua's `utf8` library lacks.
---@class mn.host.unicode
local unicode = {}

---A form that is the same whatever the letter case, and however accents are encoded.
---@param text string returned as it is unless it is UTF-8
---@return string
function unicode.fold(text) end

---The columns that text takes on a terminal.
---@param text string
---@return integer
function unicode.width(text) end

return unicode
