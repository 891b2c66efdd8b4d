---@meta meniscus.host.embedded

---The files of the source tree that are compiled into the program.
---@class mn.host.embedded
local embedded = {}

---A file's text, by its path in the source tree.
---@param path string
---@return string? text nothing if there is no such file
function embedded.read(path) end

---The sorted paths that start with a prefix.
---@param prefix string
---@return string[]
function embedded.list(prefix) end

return embedded
