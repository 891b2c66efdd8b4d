---Where the server and its workers leave notes for each other: JSON files in the project's folder.
---They are not in its database, so that no note can make a label wait.
local files = require "meniscus.host.files"
local folders = require "meniscus.folders"
local json = require "meniscus.host.json"
local lfs = require "lfs"

---@class mn.Board
---@field private folder string
local Board = {}
Board.__index = Board

---@param store mn.Store
---@param port integer the server's, which tells it from any other of the same project
---@return mn.Board
function Board.of(store, port)
  return setmetatable({ folder = ("%s/page-%d"):format(store.folder, port) }, Board)
end

---@param name string
---@return string path of a file that lasts as long as the notes
function Board:path(name)
  return folders.make(self.folder) .. "/" .. name
end

---@param name string
---@param note table
function Board:put(name, note)
  files.save(self:path(name), json.encode(note))
end

---@param name string
---@return table note empty if there is none
function Board:get(name)
  local file <close> = io.open(self.folder .. "/" .. name)
  return file and json.decode(file:read("a")) or {}
end

function Board:clear()
  if lfs.attributes(self.folder) then
    for name in lfs.dir(self.folder) do
      os.remove(self.folder .. "/" .. name) -- which refuses "." and ".."
    end
    os.remove(self.folder)
  end
end

return Board
