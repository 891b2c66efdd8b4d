---@meta meniscus.folders

---Where Meniscus keeps your files. A folder may not exist until something is put in it.
---@class mn.folders
local folders = {}

---The folder of cached features, which is safe to delete.
---It is `$MENISCUS_CACHE`, else `meniscus` in `$XDG_CACHE_HOME` or `~/.cache`.
---@return string path
function folders.cache() end

---The folder of projects that cannot be kept beside their images.
---It is `meniscus` in `$XDG_DATA_HOME` or `~/.local/share`.
---@return string path
function folders.data() end

---The folder of pretrained models.
---It is `$MENISCUS_MODELS`, else `models` in the data folder.
---@return string path
function folders.models() end

---Makes a folder, and any missing folders above it.
---```lua
---local folder = mn.folders.make("results/today")
---```
---@param path string
---@return string path
function folders.make(path) end

return folders
