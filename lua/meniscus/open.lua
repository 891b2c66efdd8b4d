local Store = require "meniscus.project.store"
local fail = require "meniscus.fail"
local location = require "meniscus.project.location"
local new_project = require "meniscus.project"
local option = require "meniscus.options"
local process = require "meniscus.host.process"
local settings = require "meniscus.project.settings"

---@class mn.ProjectOptions
---@field encoder? string a hub's name, a folder, "shape", "gcn" or "gcn-geometry"; remembered
---@field classifier? "ridge"|"mlp" kernel ridge regression by default; remembered
---@field precision? "fastest"|"float32"|"int8" remembered
---@field white? number the value that counts as white in 16-bit and float images; remembered
---@field group? string a pattern in the paths such as "run_{run}/", a CSV of file and group, or "none"; remembered
---@field no_event? string the class of frames in which nothing happens, for outcomes by run; remembered
---@field project? string a folder to keep the labels in, instead of the pool's own
---@field author? string who gives the labels; the user's login name by default

local KEYS = { "encoder", "classifier", "precision", "white", "group", "no_event", "project", "author" }

---Opens the project of a folder of images or a table of features, making it if there is none.
---```lua
---mn.droplets.write("frames", { count = 40 })
---local project = mn.open("frames", { encoder = "shape" })
---for _, name in ipairs(project:next(10)) do
---  project:teach { [name] = name:match("^[^/]+") }
---end
---print(project:predict())
---```
---@param path string
---@param options? mn.ProjectOptions
---@return mn.Project
local function open(path, options)
  options = option.check(options, KEYS)
  if type(path) ~= "string" then
    fail("a pool is the path of a folder or a table, not a %s", type(path))
  end
  local pool = settings.peek(path, options)
  local store = options.project and Store.open(options.project) or Store.open(location.choose(path))
  store:check()
  settings.keep(store, pool, options)
  local author = options.author or (os.getenv("USER") or ""):match(".+") or process.account() or "unknown"
  return new_project(store, pool, author)
end

return open
