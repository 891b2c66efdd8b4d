---Adds, renames and merges a project's classes. No answer is rewritten, and each change is logged with the old name.
local Answers = require "meniscus.learning.answers"
local descriptions = require "meniscus.describe.descriptions"
local fail = require "meniscus.fail"
local gather = require "meniscus.project.gather"
local import = require "meniscus.project.import"
local lists = require "meniscus.lists"
local spelling = require "meniscus.spelling"
local text = require "meniscus.text"

local classes = {}

---@param store mn.Store
---@return { from: string, to: string }[] renamed each name that was given up, in order, and its class's present one
function classes.renamed(store)
  return store.database:query([[
    SELECT old_name AS "from", name AS "to"
    FROM class_change JOIN class ON class.id = class_change.class ORDER BY class_change.id]])
end

---@param store mn.Store
---@param name string
---@return { id: integer, name: string }?
local function find(store, name)
  return store.database:query("SELECT id, name FROM class WHERE key = ?", text.key(name))[1]
end

---@param name any
---@return string
local function checked(name)
  if type(name) ~= "string" or not import.is_label(name) or text.tidy(name) == "" then
    fail("a class's name is text of 1 to %d characters. Nothing was changed.", import.LONGEST_CLASS)
  elseif import.meaning(name) ~= "training" then
    fail('"%s" is an answer of its own, and cannot be a class. Nothing was changed.', name)
  end
  return text.tidy(name)
end

---Makes a class unless there is one of that name. A former name is free to be taken.
---@param store mn.Store
---@param name string
function classes.add(store, name)
  name = checked(name)
  store:for_writing():transaction(function()
    store.database:query("INSERT OR IGNORE INTO class (name, key) VALUES (?, ?)", name, text.key(name))
    if #store:class_names() > Answers.MOST_CLASSES then
      fail("there are %d classes already, which is the limit", Answers.MOST_CLASSES)
    end
  end)
end

---Makes the classes that so far are only described, or only in a table's `label` column.
---@param store mn.Store
---@param pool mn.Pool
function classes.complete(store, pool)
  store:for_writing():transaction(function()
    for _, name in ipairs(pool.table and gather(store, pool).classes or {}) do
      store:class_id(name)
    end
    local described = descriptions.load(store)
    for _, name in ipairs(described and descriptions.join(described, store:class_names()) or {}) do
      store:class_id(name)
    end
  end)
end

---A merged class hands its description on, unless the other has its own.
---@param store mn.Store
---@param old string
---@param new string
local function carry_settings(store, old, new)
  if text.key(store:setting("no event") or "no event") == text.key(old) then
    store:set("no event", new)
  end
  local described = descriptions.load(store)
  local place_of = descriptions.finder(lists.field(described and described.classes or {}, "name"))
  local from, to = place_of(old), place_of(new)
  if described and from then
    described.classes[from].name = new
    if to and to ~= from then
      table.remove(described.classes, from)
    end
    descriptions.save(store, described)
  end
end

---@param store mn.Store
---@param name any
---@return { id: integer, name: string }
local function existing(store, name)
  name = checked(name)
  return find(store, name) or fail('there is no class "%s"%s', name, spelling.hint(name, store:class_names()))
end

---The classes that were merged into this one bear its name too, so that an answer's class is one join away.
---@param store mn.Store
---@param class { id: integer, name: string }
---@param name string
---@param author string
local function give_name(store, class, name, author)
  store.database:query("UPDATE class SET name = ?1 WHERE id = ?2 OR merged_into = ?2", name, class.id)
  local sql = "INSERT INTO class_change (class, old_name, old_key, new_name, author) VALUES (?, ?, ?, ?, ?)"
  store.database:query(sql, class.id, class.name, text.key(class.name), name, author)
  carry_settings(store, class.name, name)
end

---@param store mn.Store
---@param pool mn.Pool
---@param from string
---@param to string
---@param author string
function classes.rename(store, pool, from, to, author)
  to = checked(to)
  store:for_writing():transaction(function()
    classes.complete(store, pool)
    local class, other = existing(store, from), find(store, to)
    if other and other.id ~= class.id then
      fail('there is a class "%s" already; merge the two if they are one. Nothing was changed.', other.name)
    end
    give_name(store, class, to, author)
    store.database:query("UPDATE class SET key = ? WHERE id = ?", text.key(to), class.id)
  end)
end

---@param store mn.Store
---@param pool mn.Pool
---@param from string
---@param into string
---@param author string
function classes.merge(store, pool, from, into, author)
  store:for_writing():transaction(function()
    classes.complete(store, pool)
    local class, other = existing(store, from), existing(store, into)
    if class.id == other.id then
      fail('"%s" cannot be merged into itself', class.name)
    end
    give_name(store, class, other.name, author)
    local sql = "UPDATE class SET key = NULL, merged_into = ?1 WHERE id = ?2 OR merged_into = ?2"
    store.database:query(sql, other.id, class.id)
  end)
end

return classes
