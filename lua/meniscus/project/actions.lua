---An action is one request's answers, under a name that the page chose. It is carried out once, and can be undone.
local lists = require "meniscus.lists"

local actions = {}

local LATEST = "(SELECT max(id) FROM answer WHERE answer.item = action.item)"

---@param store mn.Store
---@param name string
---@param ids string[] the images that it answers
---@param record fun() adds the answers, in the same transaction
function actions.once(store, name, ids, record)
  local database = store:for_writing()
  database:transaction(function()
    if database:query("SELECT 1 FROM action WHERE name = ? LIMIT 1", name)[1] then
      return
    end
    for _, id in ipairs(ids) do
      database:query("INSERT OR IGNORE INTO action (name, item) VALUES (?, ?)", name, id)
    end
    database:query(("UPDATE action SET found = %s WHERE name = ?"):format(LATEST), name)
    record()
    database:query(("UPDATE action SET given = %s WHERE name = ?"):format(LATEST), name)
  end)
end

---Adds the earlier answers again, except where another answer has been given since.
---@param store mn.Store
---@param name string
---@param author string
---@return string[] ids the images that have their earlier answers back
function actions.undo(store, name, author)
  local database, ids = store:for_writing(), {}
  database:transaction(function()
    local earlier = database:query(([[
      SELECT action.item, given.file, coalesce(found.kind, 'withdrawn') AS kind, found.class
      FROM action JOIN named_answer AS given ON given.id = action.given
        JOIN named_answer AS latest ON latest.id = %s
        LEFT JOIN named_answer AS found ON found.id = action.found
      WHERE name = ? AND NOT undone AND latest.kind = given.kind AND latest.class IS given.class
      ORDER BY given.id]]):format(LATEST), name)
    store:record(earlier, author)
    database:query("UPDATE action SET undone = 1 WHERE name = ?", name)
    ids = lists.field(earlier, "item")
  end)
  return ids
end

---The images whose present answer was given a second time, by someone who had looked again.
---@param store mn.Store
---@return table<string, boolean> ids
function actions.confirmed(store)
  local ids = {}
  local sql = "SELECT item FROM action WHERE found = given AND NOT undone AND given = " .. LATEST
  for _, row in ipairs(store.database:query(sql)) do
    ids[row.item] = true
  end
  return ids
end

return actions
