---An audited model stays the project's until a label or a setting changes. Fitting it again would give another hash
---on another processor, under a later version, or once the pool has grown, and so make the audit stale for nothing.
local audits = require "meniscus.audit"
local crops = require "meniscus.cut.folder"
local descriptions = require "meniscus.describe.descriptions"
local files = require "meniscus.host.files"
local gather = require "meniscus.project.gather"
local json = require "meniscus.host.json"
local native = require "meniscus.native.model"
local new_model = require "meniscus.model.model"
local notify = require "meniscus.notify"
local trace = require "meniscus.trace"

local audited = {}

---A digest of all that the user has decided about the model. Each model holds its own, as the text `training`.
---@param store mn.Store
---@param pool mn.Pool
---@return string
function audited.training(store, pool)
  local answers, encoder = gather(store, pool), not pool.table and pool:open_encoder() or nil
  local labels = pool:ids(answers.items)
  for index, id in ipairs(labels) do
    labels[index] = id .. answers.classes[answers.labels[index]]
  end
  table.sort(labels)
  return files.digest(json.encode {
    labels = files.digest(table.concat(labels, "\n")),
    classifier = store:setting("classifier") or "ridge",
    descriptions = descriptions.load(store),
    encoder = encoder and { encoder:weights(), encoder:precision(), pool.view:text(), crops.unit(pool.path) },
    groups = store:setting("groups"),
    no_event = store:setting("no event"),
  })
end

---The last audit's model, if it is still the project's.
---@param store mn.Store
---@param pool mn.Pool
---@return mn.Model?
function audited.model(store, pool)
  local audit = audits.latest(store)
  if not audit then
    return nil
  end
  local loaded, core = pcall(native.load, audit:model_file())
  if not loaded then
    return notify("the model of audit %d is lost: %s", audit.id, trace.bare(core))
  end
  local stands = core:hash() == audit.model and core:text("training") == audited.training(store, pool)
  return stands and new_model(core, not pool.table and pool:open_encoder() or nil) or nil
end

return audited
