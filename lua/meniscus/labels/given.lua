---The labels that come with a pool: its subfolders' names, or a table's `label` column.
local fail = require "meniscus.fail"
local folder_name = require "meniscus.labels.folder_name"
local text = require "meniscus.text"

---A label for an item.
---@class mn.Assignment
---@field item integer
---@field file string
---@field label string

---@param names string[]
---@param root string
---@return string[] labels "" for an image that is in no subfolder
local function folder_names(names, root)
  local labels, classes = {}, {}
  for entry, name in ipairs(names) do
    local folder = name:match("^([^/]+)/") or ""
    if not utf8.len(text.unspell(folder)) then
      fail("the name of the folder %s is not UTF-8; rename it", folder)
    end
    classes[folder] = classes[folder] or folder_name.class(text.unspell(folder), root)
    labels[entry] = classes[folder]
  end
  return labels
end

---@param pool mn.Pool
---@return mn.Assignment[]
local function given_labels(pool)
  if pool.table and not pool.table.labels then
    return {}
  end
  local assignments, names, items = {}, pool:listing()
  for entry, label in ipairs(pool.table and pool.table.labels or folder_names(names, pool.path)) do
    if text.tidy(tostring(label)) ~= "" then
      assignments[#assignments + 1] = { item = items[entry], file = names[entry], label = tostring(label) }
    end
  end
  return assignments
end

return given_labels
