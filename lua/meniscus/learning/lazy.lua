local fail = require "meniscus.fail"
local spelling = require "meniscus.spelling"

---An `__index` for objects with methods, and with fields that are computed on first use and then kept.
---@param noun string what to call the object when a name is wrong
---@param methods table<string, any>
---@param fields table<string, fun(self: any): any>
---@return fun(self: table, name: string): any
local function lazy(noun, methods, fields)
  return function(self, name)
    if methods[name] then
      return methods[name]
    elseif fields[name] then
      self[name] = fields[name](self)
      return self[name]
    end
    local names = {}
    for _, source in ipairs { self, methods, fields } do
      for known in next, source do
        names[#names + 1] = not known:find("^_") and known or nil
      end
    end
    table.sort(names)
    fail('%s has no "%s"%s', noun, tostring(name), spelling.hint(tostring(name), names))
  end
end

return lazy
