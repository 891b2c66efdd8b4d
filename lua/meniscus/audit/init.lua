---A project's audits. Nothing here needs more than the store, so the page's server can use all of it.
local draws = require "meniscus.project.draws"
local fail = require "meniscus.fail"
local files = require "meniscus.host.files"
local import = require "meniscus.project.import"
local lists = require "meniscus.lists"
local pools = require "meniscus.pool"
local spelling = require "meniscus.spelling"
local text = require "meniscus.text"

---A random sample of images, kept out of training, on which one model is judged.
---@class mn.Audit
---@field id integer 1 for a project's first
---@field model string the hash of the model that it judges; it is stale once the project's model has another
---@field source? string the folder or table that it was drawn from, unless that is the pool
---@field time string when it was drawn, in UTC
---@field author string who drew it
---@field contents string a digest of the images that it was drawn from
---@field classes string[] those that the model knew
---@field project string the folder that holds its answers
---@field package store mn.Store
---@field package pool? mn.Pool the project's
local Audit = {}
Audit.__index = Audit

local audits = {}

---@param store mn.Store
---@param pool? mn.Pool lets answers name its images in any way that labels may
---@return mn.Audit[] audits oldest first
function audits.all(store, pool)
  local rows = draws.audits(store)
  for _, row in ipairs(rows) do
    setmetatable(row, Audit)
    row.store, row.pool, row.project = store, pool, store.folder
  end
  return rows
end

---@param store mn.Store
---@param pool? mn.Pool
---@return mn.Audit?
function audits.latest(store, pool)
  return table.remove(audits.all(store, pool))
end

---A camera may use the same names every day, so the list of another folder's images could pass for the pool's labels.
---@param store mn.Store
---@param rows mn.LabelRow[] about to be taught
function audits.refuse_list(store, rows)
  local function names(list)
    return table.concat(lists.keys(lists.set(lists.field(list, "file"))), "\n")
  end
  local audit = audits.latest(store)
  local given = audit and audit.source and rows[1] and names(rows)
  if audit and given and (given == names(audit:images()) or given == names(audit:pending())) then
    fail("this is audit %d's list of images in %s. Nothing was changed. Hand it in with:\n"
      .. "  meniscus audit POOL --answers FILE", audit.id, audit.source)
  end
end

---Every drawn image, with its prediction and its answer.
---@return mn.AuditImage[]
function Audit:images()
  return draws.images(self.store, self.id)
end

---The images that have no answer yet, in random order and without their predictions.
---@return { item: string, file: string }[] images each one's hash and name
function Audit:pending()
  local pending, pool = {}, not self.source and self.pool or nil
  for _, image in ipairs(self:images()) do
    local item = pool and pool:find_id(image.item) -- it may have been renamed since
    local file = pool and item and pool:names({ item })[1] or image.file
    pending[#pending + 1] = not image.kind and { item = image.item, file = file } or nil
  end
  return pending
end

---The list's own names need no images, which may be gone by now. Any other is looked up where they were drawn.
---@param self mn.Audit
---@return fun(row: mn.LabelRow): mn.AuditImage
local function finder(self)
  local images, known, source = self:images(), {}, not self.source and self.pool or nil
  for _, image in ipairs(images) do
    known[image.file], known[image.item] = image, image
  end
  local function look_up(name)
    source = source or self.source and files.resolve(self.source) and pools.open(self.source, { encode = false }) or nil
    local item = source and source:find(name, { hint = false })
    return source and item and known[source:ids({ item })[1]]
  end
  return function(row)
    return known[row.file] or look_up(row.file) or fail('%saudit %d did not ask about "%s"%s. Nothing was changed.',
      row.place and row.place .. ": " or "", self.id, row.file, spelling.hint(row.file, lists.field(images, "file")))
  end
end

---Records what the drawn images really show: all of the answers, or on any fault none.
---Besides a class, a label may be "can't tell" (or "?"), "bad image", or "no label" to withdraw one.
---@param labels string|table<string, string> a CSV with the columns file and label, or labels by image name or hash
---@param author? string by default, whoever drew the audit
---@return mn.Taught
function Audit:answer(labels, author)
  local find, answers, places = finder(self), {}, {}
  for _, row in ipairs(import.rows(labels)) do
    if text.tidy(row.label) ~= "" then
      local image, kind, class = find(row), import.meaning(import.checked(row))
      local place = places[image] or #answers + 1
      if places[image] and text.key(answers[place].label) ~= text.key(row.label) then
        import.mention_repeat(row)
      end
      kind, places[image] = class and "audit" or kind, place
      answers[place] = { item = image.item, file = image.file, kind = kind, class = class, label = row.label }
    end
  end
  return self.store:record(answers, author or self.author) --[[@as mn.Taught]]
end

---Where the model that it judges is kept, as `meniscus export` would have saved it.
---@return string path
function Audit:model_file()
  return ("%s/audit-%d.safetensors"):format(self.project, self.id)
end

---Accuracy, recall and precision from the answers so far.
---@param model? string the hash of the project's present model, to say whether the audit is stale
---@return mn.AuditResult
function Audit:result(model)
  return require "meniscus.audit.result".of(self, model, self.store:successors())
end

---@return string
function Audit:__tostring()
  return tostring(self:result())
end

return audits
