---@meta meniscus.host.process

---Facts about this process, and its top-level error handling.
---@class mn.host.process
local process = {}

---Like `xpcall`, but Ctrl-C ends here too, where `pcall` and `xpcall` cannot hold it.
---@param handler fun(problem: any): any
---@param body function
---@param ... any arguments for the body
---@return "done"|"failed"|"interrupted" outcome
---@return any ... the body's results, or the handler's
function process.protect(handler, body, ...) end

---Calls a function again and again until it ends without Ctrl-C. Meanwhile a second Ctrl-C does not end the process.
---@param body function
function process.persist(body) end

---Seconds on a clock that never goes back.
---@return number
function process.clock() end

---Waits, unless Ctrl-C comes first.
---@param milliseconds integer
function process.sleep(milliseconds) end

---The number of threads that native calls use.
---@return integer
function process.threads() end

---Whether an open file is a terminal.
---@param file file*
---@return boolean
function process.is_terminal(file) end

---False once standard output is a pipe or a terminal whose other end is closed.
---@return boolean
function process.is_heard() end

---From now on SIGTERM acts as Ctrl-C does.
function process.catch_termination() end

---Sets a variable in the environment.
---@param name string
---@param value string
function process.set_variable(name, value) end

---The name of the user's account, if the system knows one.
---@return string?
function process.account() end

---The version of Meniscus.
---@return string
function process.version() end

return process
