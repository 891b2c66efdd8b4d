---Groups are images that look alike for a reason other than their class: one run, one specimen, one micrograph.
local Sheet = require "meniscus.tables.sheet"
local fail = require "meniscus.fail"
local indices = require "meniscus.indices"
local lfs = require "lfs"
local notify = require "meniscus.notify"
local pattern = require "meniscus.pool.pattern"
local text = require "meniscus.text"

local groups = {}

---How a pool is grouped, as plain data. With no field set, each video or stack is a group, and so is each value in a
---table's `group` column.
---@class mn.Grouping
---@field pattern? string in the paths
---@field by_id? table<string, string> by each image's hash, so that groups follow the content as labels do
---@field none? boolean

---@param sheet mn.Sheet
---@return integer header
---@return integer file_column
---@return integer group_column
local function find_columns(sheet)
  for row = 1, math.min(#sheet.cells, Sheet.TOP_ROWS) do
    local file = sheet:column_of(row, "file")
    local group = sheet:column_of(row, "group") or file and #sheet.cells:row(row) == 2 and 3 - file
    if file and group then
      return row, file, group
    end
  end
  error(('%s needs a column "file", and either one other column or one called "group"'):format(sheet.name), 0)
end

---Rows about images that are not in the pool are passed over, since one table often serves several pools.
---@param pool mn.Pool
---@param path string
---@return table<string, string>
local function read_table(pool, path)
  local sheet, by_id, unmatched = Sheet.read(path), {}, {}
  local header, file_column, group_column = find_columns(sheet)
  sheet:check_width(header + 1, #sheet.cells:row(header))
  local given, by_name = sheet:categories(group_column, header + 1), {}
  for index, name in ipairs(sheet:texts(file_column, header + 1)) do
    local group = text.tidy(given[index])
    local item = pool:find(name, { hint = false })
    if not item then
      unmatched[#unmatched + 1] = name
    elseif group ~= "" then
      if text.key(by_name[name] or group) ~= text.key(group) then
        fail('%s: %s is in the group "%s" already', sheet:place(header + index), name, by_name[name])
      end
      local id = pool.native:ids({ item })[1]
      by_id[id], by_name[name] = by_id[id] or group, group
    end
  end
  if unmatched[1] then
    notify('%s in %s match no one image, such as "%s"', text.count(#unmatched, "row"), path, unmatched[1])
  end
  return by_id
end

---The video or stack that a frame is from.
---@param name string
---@return string?
function groups.run_of(name)
  return name:match("^(.+)#%d+$")
end

---The group of each of a pool's entries, or false for one that has none.
---@param pool mn.Pool
---@param entries mn.Indices
---@return (string|false)[]
function groups.names(pool, entries)
  local grouping, names = pool.grouping, pool.native:names(entries)
  local ids = grouping.by_id and pool.native:ids(pool.native:items(entries))
  local fields, match ---@type string[], (fun(path: string): table<string, string>?)?
  if grouping.pattern then
    fields, match = pattern.compile(grouping.pattern)
  end
  local found = {}
  for index, name in ipairs(names) do
    local group
    if match then
      local values = match(name)
      for _, field in ipairs(values and fields or {}) do
        group = (group and group .. " " or "") .. (values or {})[field]
      end
    elseif ids then
      group = grouping.by_id[ids[index]]
    elseif pool.table then
      group = pool.table.groups and text.tidy(pool.table.groups[entries[index]]):match(".+")
    else
      group = groups.run_of(name)
    end
    found[index] = not grouping.none and group or false
  end
  return found
end

---The same for some items, each by its first name.
---@param pool mn.Pool
---@param items mn.Indices|integer[]
---@return (string|false)[]
function groups.of(pool, items)
  return groups.names(pool, pool.native:first_entries(items))
end

---Numbers the groups of some items in the order of their first appearance. An item without one is alone in its own.
---@param pool mn.Pool
---@param items mn.Indices|integer[]
---@return mn.Indices groups
---@return integer count
---@return integer ungrouped
function groups.number(pool, items)
  local numbers, by_key, count, ungrouped = {}, {}, 0, 0
  for index, name in ipairs(groups.of(pool, items)) do
    local key = name and text.key(name) or index
    if not by_key[key] then
      count = count + 1
      by_key[key] = count
    end
    numbers[index], ungrouped = by_key[key], ungrouped + (name and 0 or 1)
  end
  return indices(numbers), count, ungrouped
end

---Gives a pool the grouping that the user describes, and says how much of the pool it misses.
---@param pool mn.Pool
---@param description string a pattern such as "run_{run}/", a CSV's path, or "none"
function groups.assign(pool, description)
  if description == "none" then
    pool.grouping = { none = true }
    return
  elseif lfs.attributes(description, "mode") == "file" or description:lower():find("%.[ct]sv$") then
    pool.grouping = { by_id = read_table(pool, description) }
  else
    pool.grouping = { pattern = description }
  end
  local _, _, ungrouped = groups.number(pool, indices.range(#pool))
  if ungrouped == #pool then
    fail('%s gives no image in %s a group; one of them is "%s"', description, pool.path, pool:names({ 1 })[1])
  elseif ungrouped > 0 then
    notify("%s gives %d of %d no group; each of those counts as one of its own", description, ungrouped, #pool)
  end
end

return groups
