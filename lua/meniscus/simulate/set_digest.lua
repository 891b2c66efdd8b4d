local files = require "meniscus.host.files"
local json = require "meniscus.host.json"

---A hash of a labelled set's images, classes and groups, and of how they are seen.
---@param set mn.LabelledSet
---@return string
local function set_digest(set)
  local pool, groups = set.pool, set.groups and set.groups:totable() or {}
  local seen_as = { view = pool.view and pool.view:text(), encoder = pool.encoder and pool.encoder:recipe() }
  return files.digest(json.encode { pool:ids(set.items), set.truth:totable(), groups, seen_as })
end

return set_digest
