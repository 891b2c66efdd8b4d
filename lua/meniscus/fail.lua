---Raises an error that is meant for the user: what went wrong, where, and what to do.
---@param format string as for `string.format`; users' text goes in the arguments
---@param ... any
local function fail(format, ...)
  error(format:format(...), 0)
end

return fail
