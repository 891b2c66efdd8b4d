---Decides where a pool's project is kept.
local database = require "meniscus.host.database"
local fail = require "meniscus.fail"
local files = require "meniscus.host.files"
local folders = require "meniscus.folders"
local lfs = require "lfs"
local notify = require "meniscus.notify"
local scratch = require "meniscus.disk.scratch"
local text = require "meniscus.text"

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

---The words that name a project in a command.
---@param pool string
---@param folder string the project's
---@return string
function location.words(pool, folder)
  local usual = files.resolve(location.existing(pool) or "") == files.resolve(folder)
  return text.shell_word(pool) .. (usual and "" or " --project " .. text.shell_word(folder))
end

---A project is not seen from the folders above or below it, which looks as if its labels had vanished.
---@param folder string about to get a project
local function mention_relatives(folder)
  local relatives = {}
  for slash in folder:gmatch("()/") do
    relatives[#relatives + 1] = folder:sub(1, slash - 1)
  end
  for name in lfs.dir(folder) do
    relatives[#relatives + 1] = not name:find("^%.") and folder .. "/" .. name or nil
  end
  for _, relative in ipairs(relatives) do
    if location.holds_project(relative .. "/.meniscus") then
      return notify("%s has a project too; its labels do not count in this new one", relative)
    end
  end
end

---Once a project is in the data folder it stays there, so that its labels cannot seem to vanish.
---@param pool string
---@return string folder
---@return (fun(): string)? move for a project that can only be read: copies it to a folder that can be written
function location.choose(pool)
  local beside, parent, away = places(pool)
  local function go_away()
    if not pcall(folders.make, away) then
      fail("neither %s nor %s can be written; choose a folder for the labels with --project", beside, away)
    end
    notify("the labels of %s are kept in %s, because it is or was read-only or on a network", pool, away)
    return away
  end
  local usable = files.is_writable(lfs.attributes(beside) and beside or parent) and not files.is_remote(parent)
  if location.holds_project(away) then
    return go_away()
  elseif not location.holds_project(beside) then
    if beside == parent .. "/.meniscus" then
      mention_relatives(parent)
    end
    return usable and beside or go_away()
  elseif usable and files.is_writable(beside .. location.DATABASE) then
    return beside
  end
  return beside, function()
    go_away()
    local original <close> = database.open(beside .. location.DATABASE)
    local draft <close> = scratch(files.make_private(away .. "/draft-"))
    original:query("VACUUM INTO ?", files.resolve(draft.path) .. "/snapshot")
    files.copy(draft.path .. "/snapshot", draft.path .. location.DATABASE) -- which syncs it, as SQLite does not
    for name in lfs.dir(beside) do
      if name:find("%.safetensors$") then -- audited models, and a tuned GCN
        files.copy(beside .. "/" .. name, away .. "/" .. name)
      end
    end
    -- A link never replaces the copy that another process has made, and added to, since this one began.
    local linked, cause = lfs.link(draft.path .. location.DATABASE, away .. location.DATABASE)
    if not linked and not location.holds_project(away) then
      fail("cannot copy the project to %s: %s", away, cause)
    end
    notify("%s cannot be changed, so you now work on a copy, which will not get its later labels", beside)
    return away
  end
end

return location
