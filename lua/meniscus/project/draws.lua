---What a project stores of its audits: one row for each, and one for each image that it drew.
local json = require "meniscus.host.json"

local draws = {}

---One drawn image.
---@class mn.AuditImage
---@field item string its hash
---@field file string its name when it was drawn
---@field stratum integer the model's number for the class that it predicted
---@field population integer how many images had that prediction
---@field predicted string that class, by its present name
---@field group? string
---@field group_trained integer 1 if its group also has a training label, else 0
---@field kind? "audit"|"cant_tell"|"bad_image" nothing while it has no answer
---@field class? string the answer
---@field author? string
---@field time? string

---@param store mn.Store
---@return table[] audits oldest first
function draws.audits(store)
  local rows = store.database:query("SELECT * FROM audit ORDER BY id")
  for _, row in ipairs(rows) do
    row.classes = json.decode(row.classes)
  end
  return rows
end

---@param store mn.Store
---@param audit { model: string, source: string?, contents: string, classes: string[], author: string }
function draws.add_audit(store, audit)
  local sql = "INSERT INTO audit (model, source, contents, classes, author) VALUES (?, ?, ?, ?, ?)"
  store.database:query(sql, audit.model, audit.source, audit.contents, json.encode(audit.classes), audit.author)
end

---@param store mn.Store
---@param audit integer
---@return mn.AuditImage[] images in the order in which they were drawn
function draws.images(store, audit)
  return store.database:query([[
    SELECT drawn.item, drawn.file, stratum, population, class.name AS predicted, group_name AS "group",
      familiar AS group_trained, kind, answer.class, author, time
    FROM drawn JOIN class ON class.id = drawn.predicted
      LEFT JOIN current_answer AS answer ON answer.item = drawn.item AND kind NOT IN ('training', 'withdrawn')
    WHERE audit = ? ORDER BY drawn.rowid]], audit)
end

---@param store mn.Store
---@param audit integer
---@param image mn.AuditImage
function draws.add_image(store, audit, image)
  store.database:query("INSERT INTO drawn VALUES (?, ?, ?, ?, ?, ?, ?, ?)", audit, image.item, image.file,
    image.stratum, image.population, store:class_id(image.predicted), image.group, image.group_trained)
end

---The images that have an answer which is no audit's, whether or not they are still in the pool.
---@param store mn.Store
---@return { item: string }[]
function draws.trained_on(store)
  return store.database:query(
    "SELECT item FROM current_answer WHERE kind != 'withdrawn' AND item NOT IN (SELECT item FROM drawn)")
end

return draws
