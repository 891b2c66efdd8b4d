---@meta meniscus.archive

---Named tensors and texts in one safetensors file, which Python's tools also read.
---@class mn.archive
local archive = {}

---Saves tensors and texts by name. The file appears whole or not at all.
---```lua
---mn.archive.save("run.safetensors", { weights = mn.tensor.zeros(2, 3), note = "first try" })
---print(mn.archive.load("run.safetensors").note)
---```
---@param path string
---@param entries table<string, mn.Tensor|string>
function archive.save(path, entries) end

---Loads every tensor and text of a safetensors file. Tensors may be stored as F32, F16 or BF16.
---@param path string
---@param bytes? string the file's content, if it has been read already; the path then only names it in errors
---@return table<string, mn.Tensor|string> entries
function archive.load(path, bytes) end

return archive
