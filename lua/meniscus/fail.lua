---Raises an error that is meant for the user: what went wrong, where, and what to do.
---@param format string as for `string.format`; users' text goes in the arguments
---@param ... any
---@return any never so that `value or fail(...)` has the value's type
local function fail(format, ...)
  return error(format:format(...), 0)
end

return fail
