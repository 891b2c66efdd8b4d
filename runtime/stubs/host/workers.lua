---@meta meniscus.host.workers

---Forked worker processes, each on one thread.
---@class mn.host.workers
local workers = {}

---@class mn.host.Crew

---One of the three is set.
---@class mn.host.Outcome
---@field reply? string what the work returned
---@field error? string what it raised
---@field crash? string why its process died

---Calls `work(1)` to `work(count)`, each in a process of its own.
---@param work fun(index: integer): string
---@param count integer
---@param jobs integer how many run at once
---@param title string for the progress line
---@return mn.host.Outcome[]
function workers.run(work, count, jobs, title) end

---Until its result is closed, linear algebra runs on one thread, and so gives the same bits on any number of cores.
---@return mn.host.Crew
function workers.exactly() end

return workers
