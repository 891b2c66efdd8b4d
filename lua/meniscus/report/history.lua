---The part of a quality record that says who gave which answer, and when. Each table has a limit, and says so.
local MOST_ROWS, MOST_LISTED = 60, 300

local history = {}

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

---@class mn.HistoryTable
---@field columns string SQL, which names each column by its heading
---@field rest string the query from its table on, which puts the latest first
---@field header string[]
---@field alignment string
---@field most integer rows

---@param page mn.Report
---@param store mn.Store
---@param layout mn.HistoryTable
---@param words string introduce it, unless it is empty
---@return boolean any
local function add_table(page, store, layout, words)
  local sql = ("%s SELECT %s, count(*) OVER () AS total FROM %s LIMIT ?"):format(LOG, layout.columns, layout.rest)
  local found, rows = store.database:query(sql, layout.most), { layout.header }
  for index, row in ipairs(found) do
    local cells = {}
    for column, heading in ipairs(layout.header) do
      cells[column] = row[heading]
    end
    rows[#found + 2 - index] = cells
  end
  if found[1] then
    local cut = found[1].total > #found and (" These are the latest %d of %d."):format(#found, found[1].total) or ""
    page:paragraph("%s%s", words, cut):table(rows, layout.alignment)
  end
  return found[1] ~= nil
end

---Who answered on which days, and which answers were changed.
---@param page mn.Report
---@param store mn.Store
function history.summary(page, store)
  add_table(page, store, {
    columns = "date(time) AS day, author, purpose, time(min(time)) AS first, time(max(time)) AS last, "
      .. "count(*) AS answers",
    rest = "log GROUP BY day, author, purpose ORDER BY min(id) DESC",
    header = { "day", "author", "purpose", "first", "last", "answers" },
    alignment = "lllllr",
    most = MOST_ROWS,
  }, "Who gave answers, and when.")
  local changed = add_table(page, store, {
    columns = "datetime(time) AS time, author, purpose, file AS image, former AS was, label AS became",
    rest = "log WHERE former IS NOT NULL AND former != label ORDER BY id DESC",
    header = { "time", "author", "purpose", "image", "was", "became" },
    alignment = "rl",
    most = MOST_ROWS,
  }, "Answers that were changed afterwards.")
  if not changed then
    page:paragraph("No answer was changed afterwards.")
  end
  add_table(page, store, {
    columns = "datetime(time) AS time, author, old_name AS class, new_name AS became",
    rest = "class_change ORDER BY id DESC",
    header = { "time", "author", "class", "became" },
    alignment = "rl",
    most = MOST_ROWS,
  }, "Classes that were renamed or merged. Elsewhere they go by their present names.")
end

---@param page mn.Report
---@param store mn.Store
function history.listing(page, store)
  add_table(page, store, {
    columns = "datetime(time) AS time, author, file AS image, label",
    rest = "log WHERE purpose = 'training' AND replaced IS NULL AND label != 'no label' ORDER BY id DESC",
    header = { "time", "author", "image", "label" },
    alignment = "rl",
    most = MOST_LISTED,
  }, "The training answers as they stand. The project's database keeps every one.")
end

return history
