---Joins what a project knows of each image with the settings that it was made at.
local Space = require "meniscus.map.space"
local Table = require "meniscus.map.table"
local fail = require "meniscus.fail"
local groups = require "meniscus.pool.groups"
local lists = require "meniscus.lists"
local pattern = require "meniscus.pool.pattern"
local text = require "meniscus.text"

local join = {}

---Settings with the image that each row is about.
---@class mn.map.Joined: mn.CellSource
---@field columns mn.map.Cells[]
---@field items integer[]

local MOST_NAMED = 5

-- What `meniscus predict` and `teach` write beside a file's name would give the answer away.
local NOT_SETTINGS =
  lists.set { "", "label", "class", "confidence", "novelty", "unfamiliar", "basis", "because", "group" }

---@param names string[]
---@return string
local function some_of(names)
  local more = #names > MOST_NAMED and (" and %d more"):format(#names - MOST_NAMED) or ""
  return table.concat(names, ", ", 1, math.min(#names, MOST_NAMED)) .. more
end

---@param pool mn.Pool
---@param visit fun(name: string, item: integer)
local function each_name(pool, visit)
  for names, items in pool:chunks() do
    for index, name in ipairs(names) do
      visit(name, items[index])
    end
  end
end

---@param sheet mn.map.Table
---@param file_column integer
---@param notes string[]
---@return mn.map.Cells[]
local function guess_settings(sheet, file_column, notes)
  local columns = {}
  for column, heading in ipairs(sheet.headings) do
    if column ~= file_column and not NOT_SETTINGS[Space.key(heading)] then
      columns[#columns + 1] = sheet:column(sheet:find(heading))
      columns[#columns].guessed = true
    elseif column ~= file_column and heading ~= "" then
      notes[#notes + 1] = ('the column "%s" is not taken as a setting'):format(heading)
    end
  end
  return columns
end

---A row that names a video or a stack is about all of its frames.
---@param pool mn.Pool
---@param sheet mn.map.Table
---@param settings string[]?
---@param notes string[]
---@return mn.map.Joined
local function from_table(pool, sheet, settings, notes)
  local frames = {}
  each_name(pool, function(name, item)
    local run = groups.run_of(name)
    if run then
      frames[run] = frames[run] or {}
      table.insert(frames[run], item)
    end
  end)
  local file_column, rows, items, unknown = sheet:find("file"), {}, {}, {}
  local files = sheet:column(file_column).cells
  for row, name in ipairs(files) do
    local found = frames[name] or { (pool:find(name, { hint = false })) }
    for _, item in ipairs(found) do
      rows[#rows + 1], items[#items + 1] = row, item
    end
    unknown[#unknown + 1] = not found[1] and name or nil
  end
  if not items[1] then
    fail("no row of %s names an image: %s", sheet.name, select(2, pool:find(unknown[1])))
  elseif unknown[1] then
    local count = text.count(#unknown, "row")
    notes[#notes + 1] = ("left out %s with no image, or more than one: %s"):format(count, some_of(unknown))
  end
  local columns = settings and sheet:columns(settings, file_column) or guess_settings(sheet, file_column, notes)
  for _, column in ipairs(columns) do
    local by_row = column.cells
    column.cells = {}
    for index, row in ipairs(rows) do
      column.cells[index] = by_row[row]
    end
  end
  local function place(index)
    return sheet.place(rows[index])
  end
  return { columns = columns, items = items, place = place, delimiter = sheet.delimiter }
end

---@param pool mn.Pool
---@param words string
---@return mn.map.Joined
local function from_paths(pool, words)
  local fields, match = pattern.compile(words)
  local columns, items, names = {}, {}, {}
  for index, field in ipairs(fields) do
    columns[index] = { heading = field, cells = {} }
  end
  each_name(pool, function(name, item)
    local values = match(name)
    if values then
      items[#items + 1], names[#names + 1] = item, name
      for _, column in ipairs(columns) do
        column.cells[#items] = values[column.heading]
      end
    end
  end)
  if not items[1] then
    fail('the pattern "%s" matches no path in %s, such as "%s"', words, pool.path, pool:names({ 1 })[1])
  end
  local function place(index)
    return names[index]
  end
  return { columns = columns, items = items, place = place }
end

---@param project mn.Project
---@param options mn.JoinOptions
---@param notes string[] added to
---@return mn.map.Joined
---@return string[] outcomes one for each row
function join.project(project, options, notes)
  local sheet = options.table and Table.read(options.table, { "file" })
  -- Predicting may leave out damaged images and so renumber the rest, which is why it comes first.
  local classes, given = project:outcomes()
  local pool, matched, unmatched = project.pool, {}, {}
  local joined = sheet and from_table(pool, sheet, options.settings, notes) or from_paths(pool, options.pattern)

  local outcomes, rows, labelled = {}, {}, 0
  for row, item in ipairs(joined.items) do
    matched[item] = true
    if classes[item] then
      outcomes[#outcomes + 1], rows[#rows + 1], labelled = classes[item], row, labelled + (given[item] and 1 or 0)
      for _, column in ipairs(joined.columns) do
        column.cells[#rows] = column.cells[row]
      end
    end
  end
  each_name(pool, function(name, item)
    unmatched[#unmatched + 1] = not matched[item] and name or nil
  end)
  if unmatched[1] then
    notes[#notes + 1] = ("left out %s without settings: %s"):format(text.count(#unmatched, "image"), some_of(unmatched))
  end
  if #rows < #joined.items then
    local count = text.count(#joined.items - #rows, "image")
    notes[#notes + 1] = ("left out %s marked as bad or undecided, or with no event"):format(count)
  end
  if labelled < #rows then
    local words = "%d outcomes are labels and %d are predictions, so the scores measure agreement with the classifier"
    notes[#notes + 1] = words:format(labelled, #rows - labelled)
  end
  local place = joined.place
  function joined.place(index)
    return place(rows[index])
  end
  return joined, outcomes
end

return join
