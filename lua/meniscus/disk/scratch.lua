local walk = require "meniscus.disk.walk"

---A folder of ours, which a `<close>` variable removes with all that it holds.
---@param path string
---@return { path: string }
local function scratch(path)
  return setmetatable({ path = path }, {
    __close = function()
      walk(path, function(inner)
        os.remove(path .. "/" .. inner)
      end)
      os.remove(path)
    end,
  })
end

return scratch
