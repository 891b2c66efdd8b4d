---@meta meniscus.host.characters

---What Unicode says of single characters, given as code points.
---@class mn.host.characters
local characters = {}

---The general category, such as "Lu" or "Mn".
---@param code integer
---@return string
function characters.category(code) end

---The lower-case form, or the character itself.
---@param code integer
---@return integer
function characters.lower(code) end

---The canonical decomposition: a letter, then its accents.
---@param code integer
---@return integer[]
function characters.decompose(code) end

return characters
