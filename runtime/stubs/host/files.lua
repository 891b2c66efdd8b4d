---@meta meniscus.host.files

---What Lua's `io` library and LuaFileSystem lack.
---@class mn.host.files
local files = {}

---Starts a file that appears whole, at `commit`, or not at all. Hold it in a `<close>` variable.
---@param path string
---@return mn.host.Output
function files.create(path) end

---Writes a file, whole or not at all.
---@param path string
---@param bytes string
function files.save(path, bytes) end

---Copies a file that is not empty, whole or not at all.
---@param from string
---@param to string
function files.copy(from, to) end

---A number that changes with a file's size or its time of change, to the nanosecond.
---@param path string
---@return integer? stamp
---@return string kind "file", "directory" or "other"; without a stamp, the reason
function files.stamp(path) end

---The absolute path without links.
---@param path string
---@return string? path nothing if there is no such file
function files.resolve(path) end

---@param path string
---@return boolean
function files.is_writable(path) end

---Whether a path is on a network file system, where SQLite's locks cannot be trusted.
---@param path string
---@return boolean
function files.is_remote(path) end

---The SHA-256 of some bytes, in hexadecimal.
---@param bytes string
---@return string
function files.digest(bytes) end

---@class mn.host.Output
local Output = {}

---@param bytes string
function Output:write(bytes) end

---Puts the file in place, or raises if any write failed.
function Output:commit() end

---Makes a new folder that only this user can enter.
---@param stem string its path, to which some random letters are added
---@return string path
function files.make_private(stem) end

return files
