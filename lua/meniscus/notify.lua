---Tells the user something on standard error, where it stays out of the results.
---@param format string as for `string.format`
---@param ... any
local function notify(format, ...)
  io.stderr:write("meniscus: ", format:format(...), "\n")
end

return notify
