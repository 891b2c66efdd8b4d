---Who gave which answer and when, as tables for people to read.

-- Every answer ever given, with the one that it replaced.
local LOG = [[
  WITH log AS (
    SELECT id, item, file, author, time, label,
      iif(item IN (SELECT item FROM drawn), 'audit', 'training') AS purpose,
      lag(label) OVER (PARTITION BY item ORDER BY id) AS former,
      lead(id) OVER (PARTITION BY item ORDER BY id) AS replaced
    FROM (
      SELECT *, coalesce(class,
        CASE kind WHEN 'cant_tell' THEN 'can''t tell' WHEN 'bad_image' THEN 'bad image' ELSE 'no label' END) AS label
      FROM named_answer))
]]

-- Each query names its columns by their headings, and puts the latest first.
local TABLES = {
  days = {
    header = { "day", "author", "purpose", "first", "last", "answers" },
    columns = "date(time) AS day, author, purpose, time(min(time)) AS first, time(max(time)) AS last, "
      .. "count(*) AS answers",
    from = "log GROUP BY day, author, purpose ORDER BY min(id) DESC",
  },
  changes = {
    header = { "time", "author", "purpose", "image", "was", "became" },
    columns = "datetime(time) AS time, author, purpose, file AS image, former AS was, label AS became",
    from = "log WHERE former IS NOT NULL AND former != label ORDER BY id DESC",
  },
  renames = {
    header = { "time", "author", "class", "became" },
    columns = "datetime(time) AS time, author, old_name AS class, new_name AS became",
    from = "class_change ORDER BY id DESC",
  },
  labels = {
    header = { "time", "author", "image", "label" },
    columns = "datetime(time) AS time, author, file AS image, label",
    from = "log WHERE purpose = 'training' AND replaced IS NULL AND label != 'no label' ORDER BY id DESC",
  },
}

---@param store mn.Store
---@param name "days"|"changes"|"renames"|"labels"
---@param most integer
---@return any[][] rows the header, and then the latest so many, oldest first
---@return integer total
local function history(store, name, most)
  local query = TABLES[name]
  local sql = ("%s SELECT %s, count(*) OVER () AS total FROM %s LIMIT ?"):format(LOG, query.columns, query.from)
  local found, rows = store.database:query(sql, most), { query.header }
  for index, row in ipairs(found) do
    local cells = {}
    for column, heading in ipairs(query.header) do
      cells[column] = row[heading]
    end
    rows[#found + 2 - index] = cells
  end
  return rows, found[1] and found[1].total or 0
end

return history
