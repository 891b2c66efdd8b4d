local lfs = require "lfs"

---Visits all that a folder holds, in order of name, each folder after its contents. Links are not followed.
---@param root string need not exist
---@param visit fun(path: string, mode: string) the path is within `root`; the mode is as LuaFileSystem's
---@param inner? string where to start, within `root`
local function walk(root, visit, inner)
  local folder, names = inner and root .. "/" .. inner or root, {}
  if lfs.attributes(folder, "mode") ~= "directory" then
    return
  end
  for name in lfs.dir(folder) do
    names[#names + 1] = name ~= "." and name ~= ".." and name or nil
  end
  table.sort(names)
  for _, name in ipairs(names) do
    local path = inner and inner .. "/" .. name or name
    local mode = lfs.symlinkattributes(root .. "/" .. path, "mode")
    if mode == "directory" then
      walk(root, visit, path)
    end
    visit(path, mode)
  end
end

return walk
