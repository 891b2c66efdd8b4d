---@meta meniscus.host.unicode

---What Lua's `utf8` library lacks.
---@class mn.host.unicode
local unicode = {}

---A form that is the same whatever the letter case, the letters' width, invisible characters and the encoding of
---accents: Unicode's NFKC_Casefold.
---@param text string returned as it is unless it is UTF-8
---@return string
function unicode.fold(text) end

---A file's name as UTF-8, the way pools give it: a stray byte, or a backslash before an x, is written as in `\xE9`.
---@param name string
---@return string
function unicode.spell(name) end

---The columns that text takes on a terminal.
---@param text string
---@return integer
function unicode.width(text) end

---A character's general category, such as "Lu" or "Mn".
---@param code integer
---@return string
function unicode.category(code) end

---The lower-case form, or the character itself.
---@param code integer
---@return integer
function unicode.lower(code) end

---The canonical decomposition: a letter, then its accents.
---@param code integer
---@return integer[]
function unicode.decompose(code) end

return unicode
