---@meta meniscus.host.xml

---XML as a run of elements. Nothing is read from files or from the network.
---@class mn.host.xml
local xml = {}

---A function that gives each element in turn, a parent before its children. Names come without their prefixes.
---It returns the name, the number of children, the text if there are none, then each attribute's name and value.
---@param text string
---@return (fun(): string, integer, string, ...: string)? next_element
---@return string problem
---@return integer line 0 if it is unknown
---@return integer column 0 if it is unknown
function xml.elements(text) end

return xml
