---Decides where a pool's project is kept.
local database = require "meniscus.host.database"
local files = require "meniscus.host.files"
local folders = require "meniscus.folders"
local lfs = require "lfs"
local notify = require "meniscus.notify"

local location = {}

location.DATABASE = "/project.sqlite"

---@param folder string
---@return boolean
function location.holds_project(folder)
  return lfs.attributes(folder .. location.DATABASE, "mode") == "file"
end

---@param pool string
---@return string beside the usual place
---@return string parent the folder that holds it
---@return string away the place in the user's data folder
local function places(pool)
  local real = files.resolve(pool) or pool
  local away = ("%s/projects/%s-%.12s"):format(folders.data(), real:match("[^/]*$"), files.digest(real))
  if lfs.attributes(real, "mode") == "directory" then
    return real .. "/.meniscus", real, away
  end
  return real .. ".meniscus", real:match("^.*/") or ".", away
end

---@param pool string
---@return string? folder
function location.existing(pool)
  local beside, _, away = places(pool)
  return location.holds_project(away) and away or location.holds_project(beside) and beside or nil
end

---Once a project is in the data folder it stays there, so that its labels cannot seem to vanish.
---@param pool string
---@return string folder
function location.choose(pool)
  local beside, parent, away = places(pool)
  if not location.holds_project(away) then
    local usable = files.is_writable(lfs.attributes(beside) and beside or parent) and not files.is_remote(parent)
    if usable and (not location.holds_project(beside) or files.is_writable(beside .. location.DATABASE)) then
      return beside
    elseif location.holds_project(beside) then
      local original <close> = database.open(beside .. location.DATABASE)
      local draft = folders.make(away) .. "/draft"
      os.remove(draft)
      original:query("VACUUM INTO ?", draft)
      assert(os.rename(draft, away .. location.DATABASE))
    end
  end
  notify("the labels of %s are kept in %s, because it is or was read-only or on a network", pool, away)
  return away
end

return location
