---Carries labels over a second cut. They follow a crop's content, which another margin or scale changes, so here they
---go by the object instead: the one of about the same area, in the same place of the same parent.
---A parent is known by its content, since a camera gives tomorrow's frames the same names.
local Store = require "meniscus.project.store"
local indices = require "meniscus.indices"
local location = require "meniscus.project.location"
local native = require "meniscus.native.pool"

local labels = {}

---@param path string
---@return table<string, string> ids by file name
local function ids_in(path)
  local pool, ids = native.open(path), {}
  local entries = indices.range(pool:entry_count())
  local hashes = pool:ids(pool:items(entries))
  for entry, name in ipairs(pool:names(entries)) do
    ids[name] = hashes[entry]
  end
  return ids
end

---Call it before the old crops go.
---@param path string
---@param objects table[] as the earlier cut listed them
---@return { object: table, answer: mn.StoredAnswer }[]
function labels.take(path, objects)
  local project, held = objects[1] and location.existing(path), {}
  if project then
    local ids, answers = ids_in(path), {}
    for _, answer in ipairs(Store.open(project):answers()) do
      answers[answer.item] = answer.kind ~= "withdrawn" and answer or nil
    end
    for _, object in ipairs(objects) do
      local answer = answers[ids[object.file]]
      held[#held + 1] = answer and { object = object, answer = answer }
    end
  end
  return held
end

---@param old table
---@param candidates table[]
---@return table?
local function successor(old, candidates)
  local best, least = nil, old.area / math.pi + 1
  for _, new in ipairs(candidates) do
    local distance = (new.x - old.x) ^ 2 + (new.y - old.y) ^ 2
    if distance < least and new.area < 2 * old.area and old.area < 2 * new.area then
      best, least = new, distance
    end
  end
  return best
end

---@param path string
---@param held { object: table, answer: mn.StoredAnswer }[]
---@param objects table[] as the new cut lists them
---@return integer kept
function labels.restore(path, held, objects)
  if not held[1] then
    return 0
  end
  local ids, by_parent, answers = ids_in(path), {}, {}
  for _, object in ipairs(objects) do
    by_parent[object.parent_id] = by_parent[object.parent_id] or {}
    table.insert(by_parent[object.parent_id], object)
  end
  local present = {}
  for name, id in pairs(ids) do
    present[id] = name
  end
  local unchanged = 0
  for _, old in ipairs(held) do
    local new = not present[old.answer.item] and successor(old.object, by_parent[old.object.parent_id] or {})
    unchanged = unchanged + (present[old.answer.item] and 1 or 0)
    if new then
      old.answer.item, old.answer.file = ids[new.file], new.file
      answers[#answers + 1] = old.answer
    end
  end
  Store.open(location.choose(path)):record(answers, "meniscus cut")
  return unchanged + #answers
end

return labels
