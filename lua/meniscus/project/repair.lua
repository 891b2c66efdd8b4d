---Builds a damaged project again from what can still be read.
local Store = require "meniscus.project.store"
local database = require "meniscus.host.database"
local fail = require "meniscus.fail"
local files = require "meniscus.host.files"
local location = require "meniscus.project.location"
local salvage = require "meniscus.project.salvage"
local scratch = require "meniscus.disk.scratch"
local settings = require "meniscus.project.settings"

---@class mn.Repair
---@field answers integer how many were kept, overruled ones included
---@field latest? string when the last of them was given, in UTC
---@field lost string[] what is known to be missing, in words
---@field original string where the damaged file is now

local HASH = "^" .. ("[0-9a-f]"):rep(64) .. "$"
local KINDS = { training = true, audit = true, cant_tell = true, bad_image = true, withdrawn = true }

-- Half of one of these would mislead, so each is kept whole or not at all.
local PARTS = {
  { name = "the settings and descriptions", "setting" },
  { name = "the audits, whose answers are now ordinary labels", "audit", "drawn" },
  { name = "the classes' former names", "class_change" },
}

---A row's shape tells which table it is from.
---@param path string
---@param new mn.host.Database
local function copy_answers(path, new)
  salvage(path, function(row)
    if row.n == 4 and type(row[2]) == "string" then
      new:query("INSERT OR IGNORE INTO class VALUES (?, ?, ?, ?)", row.id, table.unpack(row, 2, 4))
    elseif row.n == 7 and KINDS[row[4]] and tostring(row[2]):find(HASH) and type(row[5]) ~= "string" then
      local kind = row[4] == "audit" and not new:query("SELECT 1 FROM drawn WHERE item = ?", row[2])[1] and "training"
      row[4] = kind or row[4]
      new:query("INSERT OR IGNORE INTO answer VALUES (?, ?, ?, ?, ?, ?, ?)", row.id, table.unpack(row, 2, 7))
    end
  end)
end

---@param old mn.host.Database
---@param new mn.host.Database
---@param name string of a table
local function copy_table(old, new, name)
  local columns = {}
  for index, column in ipairs(new:query("SELECT name FROM pragma_table_info(?)", name)) do
    columns[index] = column.name
  end
  local insert = ("INSERT INTO %s VALUES (%s)"):format(name, ("?"):rep(#columns, ", "))
  for _, row in ipairs(old:query("SELECT * FROM " .. name)) do
    assert(not row.item or row.item:find(HASH))
    local values = {}
    for index, column in ipairs(columns) do
      values[index] = row[column]
    end
    new:query(insert, table.unpack(values, 1, #columns))
  end
end

---@param path string
---@param new mn.Store
---@param pool string
---@return string[] lost
local function copy_parts(path, new, pool)
  local old <close> = database.open(path)
  -- With this, SQLite reads on in a file that is cut short.
  if pcall(old.execute, old, "PRAGMA writable_schema = ON; PRAGMA user_version") then
    Store.version(old, path:match("^(.*)/"))
  end
  local lost = {}
  for _, part in ipairs(PARTS) do
    local copied = pcall(new.database.transaction, new.database, function()
      for _, name in ipairs(part) do
        copy_table(old, new.database, name)
      end
    end)
    if part[1] == "setting" and not (copied and pcall(settings.reading, pool, { project = new.folder })) then
      new.database:execute("DELETE FROM setting")
      copied = false
    end
    lost[#lost + 1] = not copied and part.name or nil
  end
  return lost
end

---Makes a pool's project anew from all that can be read of it. The damaged file is kept beside the new one.
---@param pool string
---@param folder? string the project's, if it is not in the usual place
---@return mn.Repair
local function repair(pool, folder)
  folder = folder or location.existing(pool)
  if not folder or not location.holds_project(folder) then
    return fail("%s has no project to repair", folder or pool)
  elseif not files.is_writable(folder) then
    fail("%s cannot be written; copy it elsewhere, and repair that with --project", folder)
  end
  local path, draft <close> = folder .. location.DATABASE, scratch(files.make_private(folder .. "/repair-"))
  local store = Store.open(draft.path)
  local new <close> = store.database
  new:execute("PRAGMA foreign_keys = OFF")
  local lost = copy_parts(path, store, pool)
  new:transaction(function()
    copy_answers(path, new)
    local nameless = new:query([[
      INSERT OR IGNORE INTO class (id, name, key) SELECT class, 'class ' || class, 'class ' || class
      FROM (SELECT class FROM answer UNION SELECT predicted FROM drawn UNION SELECT class FROM class_change
        UNION SELECT merged_into FROM class) WHERE class NOT NULL RETURNING name]])
    lost[#lost + 1] = nameless[1] and ('some classes\' names, so that one is now "%s"'):format(nameless[1].name) or nil
  end)
  local kept = new:query("SELECT count(*) AS count, max(time) AS latest FROM answer")[1]
  local answers = kept.count
  lost[#lost + 1] = answers < store:revision() and ("%d or more answers"):format(store:revision() - answers) or nil

  local original = ("%s/damaged-%s.sqlite"):format(folder, files.digest(tostring(files.stamp(path))):sub(1, 8))
  files.copy(path, original)
  for _, journal in ipairs { "-journal", "-wal" } do
    os.rename(path .. journal, original .. journal) -- or SQLite would apply it to the new file
  end
  assert(os.rename(draft.path .. location.DATABASE, path))
  return { answers = answers, latest = kept.latest, lost = lost, original = original }
end

return repair
