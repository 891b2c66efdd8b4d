---Labels as Label Studio's tasks, with a `Choices` control.
local fail = require "meniscus.fail"
local files = require "meniscus.host.files"
local import = require "meniscus.project.import"
local json = require "meniscus.host.json"
local lfs = require "lfs"
local lists = require "meniscus.lists"
local new_locator = require "meniscus.labels.addresses"
local notify = require "meniscus.notify"
local text = require "meniscus.text"
local text_file = require "meniscus.disk.text_file"

local studio = {}

local MOST_MEGABYTES = 512
local SHOWN = { png = true, jpg = true, jpeg = true, bmp = true }

-- The names in Label Studio's template for classifying images, and a field of ours, which it hands back.
local IMAGE, CONTROL, ID = "image", "choice", "meniscus_id"

-- What JSON-MIN puts beside a task's data and its answers.
local BOOKKEEPING = lists.set(ID .. " id annotator annotation_id created_at updated_at lead_time agreement state")

---The members of a JSON list, of which `ipairs` would stop at the first null.
---@param list any
---@param kind string those of other types are left out
---@return any[]
local function members(list, kind)
  local found, last = {}, 0
  for key in pairs(type(list) == "table" and list or {}) do
    last = math.max(last, math.type(key) and key or 0)
  end
  for index = 1, last do
    found[#found + 1] = type(list[index]) == kind and list[index] or nil
  end
  return found
end

---@param path string
---@return table[] tasks
local function read_tasks(path)
  local bytes = text_file.read(path, MOST_MEGABYTES, "JSON; export JSON-MIN, or a part at a time")
  local sound, tasks = pcall(json.decode, text_file.check(bytes, path))
  if not sound then
    fail("%s: %s", path, tasks)
  end
  return type(tasks) == "table" and tasks.data and { tasks } or members(tasks, "table")
end

---@param data table
---@return string? field the one that holds the image's address
local function image_field(data)
  local found = {}
  for field, value in pairs(data) do
    local is_address = type(value) == "string" and (value:find("^/data/") or value:find("^%a[%w+]*://"))
    found[#found + 1] = is_address and field or nil
  end
  return type(data[IMAGE]) == "string" and IMAGE or #found == 1 and found[1] or nil
end

---What a task of the full export was given. An annotation that is marked as ground truth overrules the others.
---@param task table
---@return table<string, string[]> choices by control
local function choices_of(task)
  local given, truth = {}, {}
  for _, annotation in ipairs(members(task.annotations or task.completions, "table")) do
    if annotation.was_cancelled ~= true then
      table.insert(annotation.ground_truth == true and truth or given, annotation)
    end
  end
  local choices = {}
  for _, annotation in ipairs(truth[1] and truth or given) do
    for _, result in ipairs(members(annotation.result, "table")) do
      local control = tostring(result.from_name)
      for _, choice in ipairs(members(type(result.value) == "table" and result.value.choices, "string")) do
        choices[control] = choices[control] or {}
        table.insert(choices[control], choice)
      end
    end
  end
  return choices
end

---The same for a record of JSON-MIN, in which a control cannot be told from a field of the data.
---@param record table
---@return table<string, string[]>
local function short_choices_of(record)
  local choices, image = {}, image_field(record)
  for field, value in pairs(record) do
    local chosen = type(value) == "table" and members(value.choices, "string") or { type(value) == "string" and value }
    if chosen[1] and type(field) == "string" and field ~= image and not BOOKKEEPING[field] then
      choices[field] = chosen
    end
  end
  return choices
end

---@param path string
---@param answers table<string, string[]>[] each task's choices
---@return string control the one that gives the classes
local function choose_control(path, answers)
  local known, names = {}, {}
  for _, choices in ipairs(answers) do
    for control in pairs(choices) do
      names[#names + 1], known[control] = not known[control] and control or nil, true
    end
  end
  table.sort(names)
  if not names[1] then
    fail("%s has no annotations with choices, as in a JSON or JSON-MIN export from Label Studio", path)
  elseif names[2] and not known[CONTROL] then
    local words = '%s has answers under several names (%s); change the one with the classes to "%s"'
    fail(words, path, table.concat(names, ", "), CONTROL)
  end
  return known[CONTROL] and CONTROL or names[1]
end

---@param pool mn.Pool
---@param path string
---@return mn.Assignment[] assignments several for an image whose annotations differ
function studio.read(pool, path)
  local tasks, answers, assignments, locate = read_tasks(path), {}, {}, new_locator(pool)
  for index, task in ipairs(tasks) do
    answers[index] = type(task.data) == "table" and choices_of(task)
      or (task.annotation_id or task.annotator) and short_choices_of(task)
      or {}
  end
  local control, unanswered = choose_control(path, answers), 0
  for index, task in ipairs(tasks) do
    local data, place = type(task.data) == "table" and task.data or task, ("%s task %d"):format(path, index)
    local choices = answers[index][control] or {}
    unanswered = unanswered + (choices[1] and 0 or 1)
    for _, label in ipairs(choices) do
      local id = type(data[ID]) == "string" and data[ID]:match("^" .. ("[%da-f]"):rep(64) .. "$")
      local item = id and pool:find_id(id)
      local name = item and pool:names({ item })[1]
        or locate(data[image_field(data) or fail('%s has no field "%s". Nothing was changed.', place, IMAGE)])
      assignments[#assignments + 1] = import.resolve(pool, { { file = name, label = label, place = place } })[1]
    end
  end
  if unanswered > 0 then
    notify('passed over %s with no choice under "%s"', text.count(unanswered, "task"), control)
  end
  return assignments
end

---The images' addresses suit a Label Studio whose document root is the folder above the pool.
---@param pool mn.Pool
---@param labels mn.Label[]
---@param path string
function studio.write(pool, labels, path)
  local folder = lfs.attributes(pool.path, "mode") == "directory" and files.resolve(pool.path):match("[^/]*$") .. "/"
  local tasks, unshown = {}, 0
  for index, label in ipairs(labels) do
    local address = ((folder or "") .. text.unspell(label.file)):gsub("[^%w/._~-]", function(byte)
      return ("%%%02X"):format(byte:byte())
    end)
    local result = { from_name = CONTROL, to_name = IMAGE, type = "choices", value = { choices = { label.label } } }
    tasks[index] = {
      data = { [IMAGE] = "/data/local-files/?d=" .. address, [ID] = label.id },
      annotations = { { result = { result } } },
    }
    unshown = unshown + (SHOWN[label.file:lower():match("%.(%l+)$")] and 0 or 1)
  end
  files.save(path, json.encode(tasks, true) .. "\n")
  if unshown > 0 then
    notify("a browser shows only PNG, JPEG and BMP files, so Label Studio will lack %s", text.count(unshown, "picture"))
  end
end

return studio
