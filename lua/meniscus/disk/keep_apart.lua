local fail = require "meniscus.fail"
local files = require "meniscus.host.files"
local lfs = require "lfs"

---Refuses to put pictures where they would be taken for a pool's own: in the given pool, or any that has a project.
---@param path string a file or folder, which need not exist
---@param pool? string
local function keep_apart(path, pool)
  local existing = path
  while existing ~= "." and not files.resolve(existing) do
    existing = existing:match("^(.*/)[^/]+/*$") or "."
  end
  local own, above = pool and files.resolve(pool), files.resolve(existing) or ""
  while above ~= "" do
    if lfs.attributes(above, "mode") == "directory" and (above == own or lfs.attributes(above .. "/.meniscus")) then
      fail("%s is inside %s, and would add to its images; choose another place", path, above == own and pool or above)
    elseif above == own then
      fail("%s would replace the file that it is made from; choose another place", path)
    end
    -- Pools pass over hidden folders.
    above = above:match("^(.*)/[^/.][^/]*$") or ""
  end
end

return keep_apart
