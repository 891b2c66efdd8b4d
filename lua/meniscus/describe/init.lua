---Turns an ontology into a project's descriptions.
local agree = require "meniscus.labels.agree"
local descriptions = require "meniscus.describe.descriptions"
local fail = require "meniscus.fail"
local given_labels = require "meniscus.labels.given"
local indices = require "meniscus.indices"
local json = require "meniscus.host.json"
local language = require "meniscus.describe.language"
local lists = require "meniscus.lists"
local notify = require "meniscus.notify"
local pools = require "meniscus.pool"
local spelling = require "meniscus.spelling"
local text = require "meniscus.text"

---Another process's examples, by the described class that each belongs to.
---@param seen mn.Pool
---@param described mn.Descriptions
---@return table<integer, integer[]> items
local function sort_examples(seen, described)
  local names, members = lists.field(described.classes, "name"), {}
  local find = descriptions.finder(names)
  for _, example in ipairs((agree(given_labels(seen)))) do
    local class = find(example.label)
      or fail('the ontology lacks "%s" of %s%s', example.label, seen.path, spelling.hint(example.label, names))
    members[class] = members[class] or {}
    table.insert(members[class], example.item)
  end
  return members
end

---@param pool mn.Pool
---@return string?
local function layout_of(pool)
  return pool.table and json.encode { pool.table.width, pool.table.columns }
end

---Only each class's mean is kept, so the other process's images are not needed again.
---@param described mn.Descriptions
---@param pool mn.Pool
---@param path string
local function add_seen(described, pool, path)
  local seen = pools.open(path, { encoder = not pool.table and language.encoder(described, pool) or nil })
  if layout_of(seen) ~= layout_of(pool) then
    local as_table = 'a table with the columns of the pool in their order, and its classes in one named "label"'
    fail("%s must be %s", path, pool.table and as_table or "a folder of images, as the pool is")
  end
  local members, count = sort_examples(seen, described), 0
  for index, class in ipairs(described.classes) do
    if members[index] then
      local features = seen:features(indices(members[index]))
      features = pool.table and features or features:slice(2, 1, seen:blocks()[1].width):normalise()
      class.seen, count = features:mean(1):totable(), count + 1
    end
  end
  if count < 2 then
    fail("%s needs examples of two classes or more, in a subfolder for each or under a table's `label`", path)
  end
  for _, class in ipairs(count < #described.classes and described.classes or {}) do
    class.borrowed = class.seen and true
  end
  notify("learnt from %s in %s", text.count(count, "class"), path)
end

---@param pool mn.Pool
---@param source string|mn.Ontology
---@param options mn.DescribeOptions
---@return mn.Descriptions
local function describe(pool, source, options)
  for _, name in ipairs { "about", "seen", "language_encoder" } do
    local value = options[name]
    if value ~= nil and (type(value) ~= "string" or not utf8.len(value) or text.tidy(value) == "") then
      fail("`%s` must be some UTF-8 text", name)
    end
  end
  if pool.table and (options.about or options.language_encoder) then
    fail("%s is a table of features, so it needs no phrase about its images and no language encoder", pool.path)
  end
  local ontology = type(source) == "string" and require "meniscus.ontology".load(source) or source
  if type(ontology) ~= "table" or not ontology.leaves then
    fail("descriptions are an ontology or its path, not a %s", type(source))
  end

  local described = descriptions.of(ontology --[[@as mn.Ontology]], not pool.table, options.seen ~= nil)
  if not pool.table then
    described.about = options.about and text.tidy(options.about)
    described.encoder = require "meniscus.encoder".text(options.language_encoder):name()
    -- The slow work is done now, so that a fault shows here and later commands are quick.
    language.vectors(described)
    language.embedder(pool:encode(), language.encoder(described, pool))
  end
  if options.seen then
    add_seen(described, pool, options.seen)
  end
  return described
end

return describe
