---From the cells of a table, or the pieces of a path, to the values of a setting.
local check_marks = require "meniscus.tables.decimal_marks"
local fail = require "meniscus.fail"
local text = require "meniscus.text"

local cells = {}

---Cells as they were written.
---@class mn.map.Cells
---@field heading string such as "dwell time (µs)"
---@field cells any[]
---@field guessed? boolean the user did not ask for this column, so it is left out if it does not look like a setting

local MOST_COLUMNS, MOST_TEXTS = 32, 30
local MISSING = { [""] = 1, ["?"] = 1, ["n/a"] = 1, ["#n/a"] = 1, nan = 1, null = 1 }

-- Among numbers a dash is a gap, like "na"; elsewhere it may be the low level of a factorial design.
local DASHES = { ["-"] = true, ["–"] = true, ["—"] = true }

---@param cell any
---@return boolean
local function is_missing(cell)
  return cell == nil or cell ~= cell or type(cell) == "string" and #cell < 8 and MISSING[text.key(cell)] ~= nil
end

---@param heading string such as "dwell (µs)" or "dwell [µs]"
---@return string name
---@return string? unit
function cells.split_heading(heading)
  local name, unit = text.tidy(heading):gsub("（", "("):gsub("）", ")"):match("^(.-[^ ]) ?[(%[] ?([^()%[%]]-) ?[)%]]$")
  return name or text.tidy(heading), unit ~= "" and unit or nil
end

---@param cell any
---@return number? number
---@return string? unit what follows it
---@return string? digits
local function parse(cell)
  if type(cell) == "number" then
    return math.abs(cell) < math.huge and cell or nil, "", ""
  end
  local words = text.tidy(tostring(cell)):gsub("^−", "-"):gsub("\u{202F}", " ")
  words = words:gsub("[ '](%d%d%d)%f[%D]", "%1") -- thousands, as in 1 200
  local digits, rest = words:match("^([+-]?[%d.,]+[eE][+-]?%d+) ?(.*)$")
  if not digits then
    digits, rest = words:match("^([+-]?[%d.,]+) ?(%D*)$")
  end
  local number = digits and tonumber((digits:gsub(",", ".")))
  return number and math.abs(number) < 1e300 and number or nil, rest, digits
end

---@param given any[]
---@param count integer
---@return table[] entries the distinct cells that hold something, in order of appearance
---@return table<any, table> by_cell
local function distinct(given, count)
  local entries, by_cell, numeric = {}, {}, false
  for row = 1, count do
    numeric = numeric or parse(given[row]) ~= nil
  end
  for row = 1, count do
    local cell = given[row]
    local entry = by_cell[cell]
    if not entry and not is_missing(cell) and not (numeric and (DASHES[cell] or tostring(cell):lower() == "na")) then
      entry = { cell = cell, row = row, rows = 0 }
      entry.value, entry.unit, entry.digits = parse(cell)
      entries[#entries + 1], by_cell[cell] = entry, entry
    end
    if entry then
      entry.rows = entry.rows + 1
    end
  end
  return entries, by_cell
end

---Decides whether a column holds numbers, all with one unit or none, or else text.
---@param entries table[]
---@return string? unit "" for plain numbers; nothing for text
---@return table? stray a cell that is not a number, among cells that are
local function find_unit(entries)
  local rows, kinds, total, unit = {}, {}, 0, nil
  for _, entry in ipairs(entries) do
    total = total + entry.rows
    if entry.value or entry.digits and entry.digits:find("^[+-]?%d%d?%d?[.,]%d%d%d[.,]") then
      rows[entry.unit], kinds[entry.unit] = (rows[entry.unit] or 0) + entry.rows, (kinds[entry.unit] or 0) + 1
      unit = unit and rows[unit] >= rows[entry.unit] and unit or entry.unit
    end
  end
  -- "304", "316L" and "Ti64" are the names of materials, not numbers with a slip among them.
  if not unit or rows[unit] < total * (kinds[unit] > 2 and 0.5 or 0.9) then
    return nil
  end
  for _, entry in ipairs(entries) do
    -- A unit may be left off, but 0.07 among percentages can mean two things, and the end of "1.5-" is a sign.
    if not entry.value or entry.unit ~= unit and (entry.unit ~= "" or unit == "%") and not DASHES[unit]
      or DASHES[entry.unit]
    then
      return unit, entry
    end
  end
  return unit
end

---@param entries table[]
---@return integer count of the texts, where spellings that differ in case or spaces are one
local function unify_texts(entries)
  local spellings, count = {}, 0
  for _, entry in ipairs(entries) do
    local key = text.key(tostring(entry.cell))
    count = count + (spellings[key] and 0 or 1)
    spellings[key] = spellings[key] or text.tidy(tostring(entry.cell))
    entry.value = spellings[key]
  end
  return count
end

---@param entries table[]
---@param count integer
---@return string? reason to doubt that the column is a setting
local function doubt(entries, count)
  local filled, counting = 0, #entries == count
  for index, entry in ipairs(entries) do
    filled = filled + entry.rows
    counting = counting and type(entry.value) == "number" and entry.value - index == entries[1].value - 1
  end
  return filled < count / 2 and "is mostly empty" or counting and "only numbers the rows" or nil
end

---@param column mn.map.Cells
---@param count integer rows
---@param source mn.CellSource
---@return mn.map.Column? column with holes for the missing values
---@return string? reason why it is left out
local function read_column(column, count, source)
  local name, unit = cells.split_heading(column.heading)
  local entries, by_cell = distinct(column.cells, count)
  local own_unit, stray = find_unit(entries)
  if stray then
    local place = source.place(stray.row)
    fail('%s, column %s: "%s" is not a plain number like the others', place, name, tostring(stray.cell))
  elseif own_unit then
    check_marks(source, name, entries)
  end
  local reason = not entries[1] and "is empty"
    or not own_unit and unify_texts(entries) > MOST_TEXTS and ("holds over %d different texts"):format(MOST_TEXTS)
    or column.guessed and doubt(entries, count)
  if reason then
    return nil, column.guessed and reason or fail("%s cannot be a setting, since it %s", name, reason)
  end
  local values = {}
  for row = 1, count do
    values[row] = by_cell[column.cells[row]] and by_cell[column.cells[row]].value
  end
  return { name = name, unit = unit or own_unit ~= "" and own_unit or nil, values = values }
end

---Reads the columns, and keeps the rows that have a class and a value in each.
---@param given mn.map.Cells[]
---@param outcomes any[]
---@param source mn.CellSource
---@param notes string[] added to
---@return mn.map.Column[] columns
---@return any[] outcomes
function cells.read(given, outcomes, source, notes)
  local columns, kept, gaps, first_gap = {}, {}, 0, nil
  if #given == 0 or #given > MOST_COLUMNS then
    fail("a map has 1 to %d settings, not %d; name them with --settings", MOST_COLUMNS, #given)
  end
  for _, column in ipairs(given) do
    local read, reason = read_column(column, #outcomes, source)
    columns[#columns + 1] = read
    if reason then
      notes[#notes + 1] = ('the column "%s" %s, so it is left out'):format(column.heading, reason)
    end
  end
  for row, outcome in ipairs(outcomes) do
    local lacking = is_missing(outcome) and "class"
    for _, column in ipairs(columns) do
      lacking = lacking or column.values[row] == nil and column.name
      column.values[#kept + 1] = column.values[row]
    end
    if lacking then
      gaps, first_gap = gaps + 1, first_gap or ("%s has no %s"):format(source.place(row), lacking)
    else
      kept[#kept + 1] = outcome
    end
  end
  for _, column in ipairs(columns) do
    column.values = table.move(column.values, 1, #kept, 1, {})
  end
  if first_gap then
    notes[#notes + 1] = ("left out %s with an empty cell (%s)"):format(text.count(gaps, "row"), first_gap)
  end
  return columns, kept
end

return cells
