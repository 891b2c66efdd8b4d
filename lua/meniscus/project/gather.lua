---Joins a project's stored answers with its pool as it is now.
local Answers = require "meniscus.learning.answers"
local agree = require "meniscus.pool.agree"
local given_labels = require "meniscus.pool.given"
local import = require "meniscus.project.import"
local text = require "meniscus.text"

---A row of a table changes when a feature is added or recomputed, so there a name in the `file` column counts too.
---@param pool mn.Pool
---@param answer { item: string, file: string }
---@return integer?
local function item_of(pool, answer)
  return pool.native:find(answer.item) or pool.table and pool.table.names and pool:find(answer.file, { hint = false })
end

---The answers about images that are in the pool. A table's `label` column counts until it is overruled.
---@param store mn.Store
---@param pool mn.Pool
---@return mn.Answers
---@return table counts `cant_tell`, `bad_images` and `absent`
local function gather(store, pool)
  local answers, counts, absent, withheld = Answers.new(), {}, 0, {}
  for _, image in ipairs(store:drawn()) do
    local item = pool.native:find(image.item) or image.of_pool == 1 and item_of(pool, image)
    if item and not withheld[item] then
      withheld[item], answers.withheld[#answers.withheld + 1] = true, item
    end
    withheld[image.item] = true
  end
  local stored, items, latest = store:answers(), {}, {}
  for index, answer in ipairs(stored) do
    items[index] = not withheld[answer.item] and item_of(pool, answer) or false
    latest[items[index]] = index
  end

  local function add(item, kind, class)
    if kind ~= "withdrawn" and not withheld[item] then
      counts[kind] = (counts[kind] or 0) + 1
      answers:add(item, kind == "training" and class or nil)
    end
  end
  for index, answer in ipairs(stored) do
    if not items[index] then
      absent = absent + (answer.kind ~= "withdrawn" and not withheld[answer.item] and 1 or 0)
    elseif latest[items[index]] == index then
      add(items[index], answer.kind, answer.class)
    end
  end
  local successors = store:successors()
  for _, assignment in ipairs(pool.table and agree(given_labels(pool)) or {}) do
    if not latest[assignment.item] then
      local renamed = next(successors) and successors[text.key(assignment.label)]
      add(assignment.item, import.meaning(renamed and renamed.name or assignment.label))
    end
  end
  return answers, { cant_tell = counts.cant_tell or 0, bad_images = counts.bad_image or 0, absent = absent }
end

return gather
