---A project's labels, in and out: as CSV, as class folders, and as Label Studio's JSON.
local audits = require "meniscus.audit"
local fail = require "meniscus.fail"
local files = require "meniscus.host.files"
local gather = require "meniscus.project.gather"
local given_labels = require "meniscus.labels.given"
local import = require "meniscus.project.import"
local lfs = require "lfs"
local notify = require "meniscus.notify"
local tables = require "meniscus.tables"
local text = require "meniscus.text"

local labels = {}

---An answer about an image.
---@class mn.Label
---@field file string the image's name; of its copies, the first
---@field label string a class, "can't tell" or "bad image"
---@field item integer
---@field id string the image's hash

---@param pool mn.Pool
---@param source any
---@param store? mn.Store whose audit's list is not to be taken for labels
---@return mn.Assignment[]
function labels.read(pool, source, store)
  if type(source) == "string" and lfs.attributes(source, "mode") == "directory" then
    return require "meniscus.labels.folders".read(pool, source)
  elseif type(source) == "string" and source:lower():find("%.json$") then
    return require "meniscus.labels.label_studio".read(pool, source)
  end
  local rows = import.rows(source)
  if store and type(source) == "string" then
    audits.refuse_list(store, rows)
  end
  return import.resolve(pool, rows)
end

---@param pool mn.Pool
---@return mn.Assignment[]
function labels.of_subfolders(pool)
  local given = not pool.table and given_labels(pool) or {}
  return given[1] and given or fail("%s has no images in subfolders, whose names would be the classes", pool.path)
end

---@param store mn.Store
---@param pool mn.Pool
---@return mn.Label[]
function labels.list(store, pool)
  local answers, facts = gather(store, pool)
  local items, kinds, list = table.move(answers.items, 1, #answers.items, 1, {}), {}, {}
  table.move(answers.skipped, 1, #answers.skipped, #items + 1, items)
  for _, given in ipairs(answers.skipped[1] and pool.table and given_labels(pool) or {}) do
    kinds[given.file] = import.meaning(given.label)
  end
  for _, answer in ipairs(answers.skipped[1] and store:answers() or {}) do
    kinds[answer.item], kinds[answer.file] = answer.kind, answer.kind
  end
  local names, ids = pool:names(items), pool:ids(items)
  for index, item in ipairs(items) do
    local label = index <= #answers.items and answers.classes[answers.labels[index]]
      or (kinds[ids[index]] or kinds[names[index]]) == "bad_image" and "bad image"
      or "can't tell"
    list[index] = { file = names[index], label = label, item = item, id = ids[index] }
  end
  if facts.absent > 0 then
    notify("left out %s whose images are not in %s now", text.count(facts.absent, "answer"), pool.path)
  end
  return list
end

---@param list mn.Label[]
---@return string
local function as_csv(list)
  local lines = { tables.line { "file", "label" } }
  for index, label in ipairs(list) do
    lines[index + 1] = tables.line { label.file, label.label }
  end
  return table.concat(lines)
end

---@param pool mn.Pool
---@param list mn.Label[]
---@param path any
function labels.write(pool, list, path)
  if type(path) ~= "string" or not path:find("[^/]") then
    fail("labels are saved under a name such as labels.csv, labels.json or sorted/")
  elseif not list[1] then
    fail("%s has no labels yet", pool.path)
  elseif path == "-" then
    io.stdout:write(as_csv(list))
    return
  elseif lfs.symlinkattributes((path:gsub("/+$", ""))) then
    fail("%s exists already; choose another name. Nothing was changed.", path)
  end
  local extension = path:lower():match("[^/]%.(%a%w*)$")
  if extension == "csv" then
    files.save(path, as_csv(list))
  elseif extension == "json" then
    require "meniscus.labels.label_studio".write(pool, list, path)
  elseif extension then
    fail("labels are saved as .csv, as .json or in a folder; for a folder, write %s/", path)
  else
    require "meniscus.labels.folders".write(pool, list, path)
  end
end

return labels
