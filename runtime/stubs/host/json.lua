---@meta meniscus.host.json

---JSON. Keys are written in order, an empty table as a list, and a number that is not finite as null.
---A path that is not UTF-8 is spelt as `unicode.spell` does.
---@class mn.host.json
local json = {}

---@param value any
---@param readable? boolean indent, and round numbers to seven digits
---@return string
function json.encode(value, readable) end

---@param text string
---@return any
function json.decode(text) end

return json
