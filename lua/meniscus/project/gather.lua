---Joins a project's stored answers with its pool as it is now.
local Answers = require "meniscus.learning.answers"
local agree = require "meniscus.labels.agree"
local given_labels = require "meniscus.labels.given"
local import = require "meniscus.project.import"
local text = require "meniscus.text"

---A row of a table changes when a feature is added or recomputed, so there a name in the `file` column counts too.
---@param pool mn.Pool
---@param answer { item: string, file: string }
---@return integer?
local function item_of(pool, answer)
  return pool:find_id(answer.item) or pool.table and pool.table.names and pool:find(answer.file, { hint = false })
end

---What has been read of a store for one pool. The log only grows, so a later call reads just its end.
---@class mn.LogReading
---@field store mn.Store
---@field outline string what it holds for: the pool's size and the classes' names
---@field last_id integer
---@field log { hash: string, item: integer?, kind: mn.AnswerKind, class: string?, overruled: boolean? }[]
---@field latest table<integer|string, table> the log's last entry for each item, and for each hash that is no item's
---@field given { item: integer, kind: mn.AnswerKind, class: string? }[] from a table's `label` column

---@type table<mn.Pool, mn.LogReading>
local readings = setmetatable({}, { __mode = "k" })

---@param store mn.Store
---@param pool mn.Pool
---@return table[]
local function given_in(store, pool)
  local given, successors = {}, store:successors()
  for index, assignment in ipairs(pool.table and agree(given_labels(pool)) or {}) do
    local renamed = next(successors) and successors[text.key(assignment.label)]
    local kind, class = import.meaning(renamed and renamed.name or assignment.label)
    given[index] = { item = assignment.item, kind = kind, class = class }
  end
  return given
end

---@param store mn.Store
---@param pool mn.Pool
---@param withheld table the hashes of audits' rows, which may have the names of this table's own
---@return mn.LogReading
local function read_on(store, pool, withheld)
  local names = store.database:query("SELECT group_concat(quote(name)) AS names FROM class")[1].names
  local outline, reading = ("%d %s"):format(#pool, names), readings[pool]
  if not reading or reading.store ~= store or reading.outline ~= outline then
    reading = { store = store, outline = outline, last_id = 0, log = {}, latest = {}, given = given_in(store, pool) }
  end
  readings[pool] = nil -- in case of Ctrl-C
  local log, latest = reading.log, reading.latest
  for _, answer in ipairs(store:answers(reading.last_id)) do
    local item = not withheld[answer.item] and item_of(pool, answer) or nil
    local entry = { hash = answer.item, item = item, kind = answer.kind, class = answer.class }
    local subject = entry.item or entry.hash
    if latest[subject] then
      latest[subject].overruled = true
    end
    log[#log + 1], latest[subject], reading.last_id = entry, entry, answer.id
  end
  readings[pool] = reading
  return reading
end

---The answers about images that are in the pool. A table's `label` column counts until it is overruled.
---@param store mn.Store
---@param pool mn.Pool
---@return mn.Answers
---@return table counts `cant_tell`, `bad_images` and `absent`
local function gather(store, pool)
  local answers, counts, withheld = Answers.new(), {}, {}
  for _, image in ipairs(store:drawn()) do
    local item = pool:find_id(image.item) or image.of_pool == 1 and item_of(pool, image)
    if item and not withheld[item] then
      withheld[item], answers.withheld[#answers.withheld + 1] = true, item
    end
    withheld[image.item] = true
  end

  local function add(entry)
    if entry.kind ~= "withdrawn" and not withheld[entry.item] and not withheld[entry.hash] then
      local kind = entry.item and entry.kind or "absent"
      counts[kind] = (counts[kind] or 0) + 1
      if entry.item then
        answers:add(entry.item, kind == "training" and entry.class or nil)
      end
    end
  end
  local reading = read_on(store, pool, withheld)
  for _, entry in ipairs(reading.log) do
    if not entry.overruled then
      add(entry)
    end
  end
  for _, entry in ipairs(reading.given) do
    if not reading.latest[entry.item] then
      add(entry)
    end
  end
  return answers, { cant_tell = counts.cant_tell or 0, bad_images = counts.bad_image or 0, absent = counts.absent or 0 }
end

return gather
