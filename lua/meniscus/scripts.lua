local embedded = require "meniscus.host.embedded"
local fail = require "meniscus.fail"
local files = require "meniscus.host.files"
local json = require "meniscus.host.json"
local lfs = require "lfs"
local spelling = require "meniscus.spelling"
local text_file = require "meniscus.disk.text_file"

---Finds the scripts that hold policy, built in or the user's.
local scripts = {}

local MOST_MEGABYTES = 256

---@param folder string
---@return string
local function place_of(folder)
  return (folder == "studies" and "examples/%s/" or "lua/meniscus/%s/"):format(folder)
end

---The names of the built-in scripts in a folder of the library.
---@param folder string such as "strategies"
---@return string[]
function scripts.names(folder)
  local names = {}
  for index, path in ipairs(embedded.list(place_of(folder))) do
    names[index] = path:match("([^/]+)%.lua$")
  end
  return names
end

---As `loadfile` does, this passes over a first line for the shell.
---@param path string or "-" for standard input
---@return string source
function scripts.read_file(path)
  local source = text_file.check(text_file.read(path, MOST_MEGABYTES, "a script"), text_file.name(path))
  return (source:gsub("^#[^\n]*", ""))
end

---A script's text, read afresh each time, so that an edit takes effect without a restart.
---@param folder string such as "strategies"
---@param noun string such as "strategy"
---@param name string a built-in script's, or a path
---@return string source
---@return string path
function scripts.read(folder, noun, name)
  if name:find("/") or name:find("%.lua$") then
    return scripts.read_file(name), name
  end
  local path = place_of(folder) .. name .. ".lua"
  local source = embedded.read(path)
    or fail('there is no %s "%s"%s', noun, name, spelling.hint(name, scripts.names(folder)))
  return source --[[@as string]], path
end

---Runs a script's file.
---@param folder string such as "strategies"
---@param noun string such as "strategy"
---@param name string a built-in script's, or a path
---@param ... any the script's `...`
---@return any value what the file returns
---@return string name
function scripts.load(folder, noun, name, ...)
  local source, path = scripts.read(folder, noun, name)
  local chunk, problem = load(source, "@" .. path, "t", setmetatable({ mn = require "meniscus" }, { __index = _G }))
  return (chunk or fail("%s", problem))(...), (name:match("[^/]*$"):gsub("%.lua$", ""))
end

---Writes a starter script, and beside it the settings that give editors completion. Nothing is overwritten.
---@param kind string such as "strategy"
---@param name string
---@return string path
function scripts.start(kind, name)
  local path = name:gsub("%.lua$", "") .. ".lua"
  if lfs.symlinkattributes(path) then
    fail("%s exists already; choose another name", path)
  end
  local starter = assert(embedded.read(("lua/meniscus/starters/%s.lua"):format(kind)))
  files.save(path, (starter:gsub("NAME%.lua", { ["NAME.lua"] = path:match("[^/\n]*$") })))

  local settings = (path:match("^.*/") or "") .. ".luarc.json"
  if not lfs.symlinkattributes(settings) then
    local library = require "meniscus.help".annotations()
    files.save(settings, json.encode({ ["runtime.version"] = "Lua 5.4", ["workspace.library"] = { library } }, true))
  end
  return path
end

return scripts
