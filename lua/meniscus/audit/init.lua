---A project's audits. Nothing here needs more than the store, so the page's server can use all of it.
local draws = require "meniscus.project.draws"
local fail = require "meniscus.fail"
local import = require "meniscus.project.import"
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
local Audit = {}
Audit.__index = Audit

local audits = {}

---@param store mn.Store
---@return mn.Audit[] audits oldest first
function audits.all(store)
  local rows = draws.audits(store)
  for _, row in ipairs(rows) do
    setmetatable(row, Audit)
    row.store, row.project = store, store.folder
  end
  return rows
end

---@param store mn.Store
---@return mn.Audit?
function audits.latest(store)
  return table.remove(audits.all(store))
end

---Every drawn image, with its prediction and its answer.
---@return mn.AuditImage[]
function Audit:images()
  return draws.images(self.store, self.id)
end

---The images that have no answer yet, in random order and without their predictions.
---@return { item: string, file: string }[] images each one's hash and name
function Audit:pending()
  local pending = {}
  for _, image in ipairs(self:images()) do
    pending[#pending + 1] = not image.kind and { item = image.item, file = image.file } or nil
  end
  return pending
end

---Records what the drawn images really show: all of the answers, or on any fault none.
---Besides a class, a label may be "can't tell" (or "?"), "bad image", or "no label" to withdraw one.
---@param labels string|table<string, string> a CSV with the columns file and label, or labels by image name or hash
---@param author? string by default, whoever drew the audit
---@return mn.Taught
function Audit:answer(labels, author)
  local by_name, by_key, names, answers = {}, {}, {}, {}
  for index, image in ipairs(self:images()) do
    by_name[image.file], by_name[image.item], names[index] = image, image, image.file
    local key = text.path_key(image.file)
    by_key[key] = by_key[key] == nil and image
  end
  for _, row in ipairs(import.rows(labels)) do
    if text.tidy(row.label) ~= "" then
      local image = by_name[row.file] or by_key[text.path_key(row.file)]
      if not image then
        local place, hint = row.place and row.place .. ": " or "", spelling.hint(row.file, names)
        fail('%saudit %d did not ask about "%s"%s. Nothing was changed.', place, self.id, row.file, hint)
      end
      local kind, class = import.meaning(import.checked(row))
      answers[#answers + 1] = { item = image.item, file = image.file, kind = class and "audit" or kind, class = class }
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
