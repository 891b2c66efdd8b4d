---@meta meniscus.host.matlab

---Variables of MATLAB files, from version 5 to 7.3.
---@class mn.host.matlab
local matlab = {}

---Reads a matrix, with a row for each of MATLAB's columns, or a cell array of names.
---@param path string
---@param name string
---@return any value a tensor, a list of strings, or nothing if the file has no such variable
function matlab.read(path, name) end

return matlab
