---@meta meniscus.host.child

---Processes that work while this one goes on. They do not hear Ctrl-C, and end when this one does, however it ends.
---@class mn.host.child
local child = {}

---Calls a function in a copy of this process, which has no open files and cannot use a project.
---@param work fun(): string? its output is what it writes, and then what it returns or raises
---@return mn.host.Child
function child.fork(work) end

---Starts this program again. Its output includes its standard error.
---@param niceness integer from 0 to 19: how readily it gives way to other processes
---@param ... string its arguments
---@return mn.host.Child
function child.spawn(niceness, ...) end

---@class mn.host.Child
local Child = {}

---What it has written since the last call. This does not wait.
---@return string output
---@return string? ending once it has ended: "done", "failed", or the signal's description
function Child:read() end

---Kills it, unless it has ended.
function Child:free() end

return child
