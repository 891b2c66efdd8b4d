local Fading = require "meniscus.watch.fading"
local files = require "meniscus.host.files"
local lfs = require "lfs"
local notify = require "meniscus.notify"
local process = require "meniscus.host.process"

---Finds the files under a folder that are new or changed, by polling. A file's time is only ever compared with its own
---earlier time, so the server's clock may be anything.
---@class mn.Tree
---@field root string ends in a slash
---@field away? boolean
---@field package real string
---@field package device? integer
---@field package stamps table<string, integer> of the files
---@field package gone mn.Fading the stamps of vanished files, which may return with their drive
---@field package folders table<string, table> by path, which is empty or ends in a slash
---@field package file_rota mn.Rota
---@field package folder_rota mn.Rota
local Tree = {}
Tree.__index = Tree

local RECENT, SWEPT = 128, 512

-- FAT keeps times in steps of two seconds, and some servers never change a folder's time.
local COARSEST_CLOCK, LISTING_LIFE = 3, 60

---What to look at in one poll: all that changed lately, and the next few of the rest.
---@class mn.Rota
---@field favour fun(path: string)
---@field turn fun(): table<string, true>

---@param members table<string, any>
---@return mn.Rota
local function new_rota(members)
  local recent, place, rest = {}, 0, {}
  return {
    favour = function(path)
      if recent[place] ~= path then
        place = place % RECENT + 1
        recent[place] = path
      end
    end,
    turn = function()
      local due = {}
      for path in pairs(rest[1] and {} or members) do
        rest[#rest + 1] = path
      end
      for _, path in ipairs(recent) do
        due[path] = members[path] and true
      end
      for _ = 1, math.min(#rest, SWEPT) do
        local path = table.remove(rest)
        due[path] = members[path] and true
      end
      return due
    end,
  }
end

---@param folder string
---@return mn.Tree
function Tree.new(folder)
  local self = { root = folder:gsub("/*$", "/", 1), stamps = {}, gone = Fading.new(), folders = {} }
  self.real, self.device = files.resolve(folder), lfs.attributes(folder, "dev")
  self.file_rota, self.folder_rota = new_rota(self.stamps), new_rota(self.folders)
  return setmetatable(self, Tree)
end

---Whether a file is as it was when last seen.
---@param path string
---@return "same"|"changed"|"gone"
function Tree:look(path)
  local known = self.stamps[path] or self.gone:get(path)
  local stamp, kind = files.stamp(self.root .. path)
  if kind ~= "file" then
    self.stamps[path] = nil
    self.gone:set(path, known)
    return "gone"
  end
  self.stamps[path] = stamp
  if stamp == known then
    return "same"
  end
  self.gone:age()
  self.file_rota.favour(path)
  return "changed"
end

---Makes a file count as new, should it return.
---@param path string
function Tree:forget(path)
  self.stamps[path] = nil
  self.gone:set(path, nil)
end

---As in a pool, a link is not followed to a folder within the root, or above the root or itself.
---@param self mn.Tree
---@param path string
---@return boolean
local function is_circular(self, path)
  local target = lfs.symlinkattributes(self.root .. path, "mode") == "link" and files.resolve(self.root .. path)
  local function holds(outer, inner)
    return (inner .. "/"):find((outer:gsub("/?$", "/", 1)), 1, true) == 1
  end
  for slash in (target and "/" .. path or ""):gmatch("()/") do
    if holds(target, files.resolve(self.root .. path:sub(1, slash - 1)) or "") then
      return true
    end
  end
  return target and holds(self.real, target) or false
end

---Lists a folder if it may have gained something.
---@param self mn.Tree
---@param path string
---@param changes string[]
local function visit(self, path, changes)
  local folder, stamp, now = self.folders[path] or {}, files.stamp(self.root .. path), process.clock()
  self.folders[path] = stamp and folder
  if not stamp then
    return
  elseif stamp ~= folder.stamp then
    folder.stamp, folder.changed = stamp, now
    self.folder_rota.favour(path)
  elseif folder.listed > folder.changed + COARSEST_CLOCK and now < folder.listed + LISTING_LIFE then
    return
  end
  local readable, next_name, listing = pcall(lfs.dir, self.root .. path)
  if not readable and not folder.unreadable then
    notify("%s", next_name)
  end
  folder.listed, folder.unreadable = now, not readable
  for name in readable and next_name or next, readable and listing or {} do
    local inner = path .. name
    if not self.stamps[inner] and not self.folders[inner .. "/"] and not name:find("^%.") then
      local state = self:look(inner)
      if state == "changed" then
        changes[#changes + 1] = inner
      elseif state == "gone" and lfs.attributes(self.root .. inner, "mode") == "directory" then
        local _ = is_circular(self, inner) or visit(self, inner .. "/", changes)
      end
    end
  end
end

---A drive that is no longer mounted leaves an empty folder, on another device.
---@param self mn.Tree
---@return string?
local function why_away(self)
  local readable, next_name, listing = pcall(lfs.dir, self.root)
  if not readable then
    return next_name --[[@as string]]
  end
  local device = lfs.attributes(self.root, "dev")
  for name in next_name, listing, nil, listing do
    if device == self.device or name ~= "." and name ~= ".." then
      self.device = device
      return nil
    end
  end
  return self.root .. " is no longer mounted"
end

---The paths of the files that have appeared or changed; the first time, of all.
---@return string[] paths in no order
function Tree:changes()
  local changes, reason = {}, why_away(self)
  if reason and not self.away then
    notify("%s; waiting for it to return", reason)
  elseif self.away and not reason then
    notify("%s is back", self.root)
    for path in pairs(self.folders) do
      self.folders[path] = nil
    end
  end
  self.away = reason ~= nil
  if not self.away then
    local due = self.folder_rota.turn()
    due[""] = true
    for path in pairs(self.file_rota.turn()) do
      changes[#changes + 1] = self:look(path) == "changed" and path or nil
    end
    for path in pairs(due) do
      visit(self, path, changes)
    end
  end
  return changes
end

return Tree
