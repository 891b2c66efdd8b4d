---How a project sees its images. Each setting is fixed when first used, and changes only when the user says so.
local Store = require "meniscus.project.store"
local classifiers = require "meniscus.learning.classifiers"
local fail = require "meniscus.fail"
local gather = require "meniscus.project.gather"
local json = require "meniscus.host.json"
local location = require "meniscus.project.location"
local notify = require "meniscus.notify"
local pools = require "meniscus.pool"
local tuning = require "meniscus.project.tuning"
local views = require "meniscus.view"

local settings = {}

---How a pool's images are to be read: as its project says if it has one, but for the given changes.
---@param path string
---@param given mn.ProjectOptions
---@param untuned? boolean leaves out what the project's GCN has learnt from labels
---@return mn.PoolOptions options its encoder, precision and view
---@return mn.Store? store the project's, if there is one
---@return boolean? tuned
function settings.reading(path, given, untuned)
  local folder = given.project or location.existing(path)
  local store = folder and location.holds_project(folder) and Store.open(folder) or nil
  local view = views.new(store and store:setting("view"))
  if given.white then
    require "meniscus.viewing".set_levels(view, nil, given.white)
  end
  local encoder = given.encoder or store and store:setting("encoder")
  local tuned = store and not untuned and tuning.encoder(store, encoder)
  local precision = given.precision or store and store:setting("precision")
  return { encoder = tuned or encoder, precision = precision, view = view }, store, tuned and true or nil
end

---Opens a pool that way, not yet encoded. Stores nothing.
---@param path string
---@param given mn.ProjectOptions
---@param untuned? boolean
---@return mn.Pool
---@return mn.Store? store
function settings.peek(path, given, untuned)
  local options, store, tuned = settings.reading(path, given, untuned)
  options.group, options.encode = given.group, false
  local pool = pools.open(path, options)
  if pool.table and (given.encoder or given.precision or given.white) then
    fail("%s is a table of features, so it needs no encoder, precision or white level", path)
  end
  if given.white and not require "meniscus.viewing".has_levels(pool) then
    notify("%s has only 8-bit images, which --white does not change", path)
  end
  pool.tuned, pool.stored_view = tuned, store and not given.white and options.view:text() or nil
  pool.native:cover(options.view)
  if store and not given.group then
    pool.grouping = json.decode(store:setting("groups") or "{}")
  end
  return pool, store
end

---@param store mn.Store
---@param pool mn.Pool
---@param given mn.ProjectOptions
function settings.keep(store, pool, given)
  if given.classifier then
    classifiers.find(given.classifier)
    store:set("classifier", given.classifier)
  end
  if given.encoder or given.precision then
    local name = given.encoder or store:setting("encoder")
    store:set("encoder", require "meniscus.encoder".open(name, { precision = given.precision }):name())
  end
  if given.precision then
    store:set("precision", given.precision)
  end
  if given.group then
    store:set("groups", json.encode(pool.grouping))
  end
  if given.no_event then
    local classes = gather(store, pool).classes
    if #classes > 1 then
      require "meniscus.model.runs".find_quiet(classes, given.no_event)
    end
    store:set("no event", given.no_event)
  end
  if pool.view and pool.view:text() ~= pool.stored_view then -- or it would undo another process's change
    store:set("view", pool.view:text())
  end
end

---The pool as the project's settings now have it.
---@param store mn.Store
---@param pool mn.Pool
---@return mn.Pool
function settings.reopen(store, pool)
  return (settings.peek(pool.path, { project = store.folder }))
end

---Stores a changed view. An encoded pool is opened again, since the old view may have left images out.
---@param store mn.Store
---@param pool mn.Pool
---@param changes mn.ViewOptions
---@return mn.Pool
---@return string[] notes
function settings.change_view(store, pool, changes)
  pool = (pool.encoder or pool.lacks_off_scale) and settings.reopen(store, pool) or pool
  local view, notes = require "meniscus.viewing".change(pool, changes)
  store:set("view", view:text())
  pool.view = view
  return pool, notes
end

return settings
