local fail = require "meniscus.fail"
local lfs = require "lfs"

local START_BYTES = 256

---Refuses to replace a file, unless it is empty or of the kind that is about to be written.
---@param path string
---@param start string a Lua pattern for how that kind begins
---@param kind string such as "a model"
local function spare(path, start, kind)
  local facts = lfs.attributes(path)
  if facts and facts.mode == "file" and facts.size > 0 then
    local file <close> = io.open(path, "rb")
    if not (file and file:read(START_BYTES) or ""):find("^" .. start) then
      fail("%s exists and is not %s; choose another name. Nothing was changed.", path, kind)
    end
  end
end

return spare
