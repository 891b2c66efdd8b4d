local fail = require "meniscus.fail"
local lfs = require "lfs"
local notify = require "meniscus.notify"
local process = require "meniscus.host.process"
local shared = require "meniscus.cli.shared"
local trace = require "meniscus.trace"

---Readies standard output for adding to the file that is resumed, whose last line may have been cut off.
---@param path? string
---@return boolean continued false if the output is a new table, which needs its header
local function continue_table(path)
  if not path or (lfs.attributes(path, "size") or 0) == 0 or io.stdout:seek("end") == 0 then
    return false
  end
  local file <close> = assert(io.open(path, "rb"))
  file:seek("end", -1)
  io.stdout:write(file:read(1) == "\n" and "" or "\n")
  return true
end

---`predict --watch`. Ctrl-C, SIGTERM and a closed pipe are its ordinary ends.
---@param model mn.Model
---@param folder string
---@param arguments table
local function follow(model, folder, arguments)
  process.catch_termination()
  local outcome, problem = process.protect(trace.locate, function()
    local watch = model:watch(folder, shared.pick(arguments, "new_only resume interval patience only"))
    local layout = { header = not continue_table(arguments.resume), explain = arguments.explain }
    notify("watching %s with model %.12s; Ctrl-C stops", folder, model:hash())
    while process.is_heard() do
      local predictions = watch:poll()
      if predictions then
        predictions:write(io.stdout, layout)
        layout.header = false
        local written, cause = io.stdout:flush()
        local _ = written or fail("cannot write the output: %s", cause)
      end
    end
  end)
  if outcome == "failed" then
    error(problem, 0)
  end
end

return follow
