local audited = require "meniscus.project.audited"
local audits = require "meniscus.audit"
local descriptions = require "meniscus.describe.descriptions"
local encoders = require "meniscus.encoder"
local gather = require "meniscus.project.gather"
local indices = require "meniscus.indices"
local location = require "meniscus.project.location"
local text = require "meniscus.text"

---What is labelled in a project, and what to do next. It is plain data, and prints as a summary.
---@class mn.Status
---@field pool string
---@field project string the folder that holds its labels
---@field encoder? string for images
---@field tuned boolean whether the encoder has learnt from the labels
---@field classifier string
---@field images integer distinct images or rows
---@field copies integer further files or rows that repeat one of them
---@field left_out { name: string, message: string }[] files that cannot be read
---@field labelled integer
---@field classes { name: string, labels: integer }[] the largest first
---@field described? { name: string, labels: integer }[] the classes that have a description
---@field cant_tell integer
---@field bad_images integer
---@field absent integer answers about images that are no longer in the pool; they count again if those return
---@field withheld integer images that audits keep out of training
---@field unencoded? integer how many images lack features, if they are too many to encode unasked
---@field outlook? mn.Outlook once there are two classes, and features
---@field audit? mn.AuditResult the last audit's
---@field advice string
local Status = {}
Status.__index = Status

-- A few new images take a second or two, and a damaged one never gets features.
local MOST_TO_ENCODE = 24
local MOST_WEAK = 8

---@param self mn.Status
---@return string
local function advise(self)
  local pool, audit = location.words(self.pool, self.project), self.audit
  local function commands(...)
    return (("\n  meniscus " .. table.concat({ ... }, "\n  meniscus ")):gsub("POOL", { POOL = pool }))
  end
  local by_table = commands("next POOL -n 5", "teach POOL labels.csv")
  local label = self.encoder and commands "label POOL" or by_table
  local all_answered = self.labelled + self.cant_tell + self.bad_images + self.withheld == self.images
  local check = commands(all_answered and "audit POOL OTHER-IMAGES >audit.csv" or "audit POOL >audit.csv")

  if audit and audit.stale then
    return "When you have finished labelling, audit the present model on a new sample:" .. check
  elseif audit and audit.answered < audit.asked then
    return "Finish the audit before you label more, which would make it stale:"
      .. commands("audit POOL >rest.csv", "audit POOL --answers rest.csv")
  elseif audit then
    return "If those figures will do, write the record and export the model. More labels would make the audit stale."
      .. commands("status POOL --report record.html", "export POOL model.safetensors")
  elseif all_answered and self.labelled == 0 then
    return "No image has a class. Give some one:" .. commands "teach POOL labels.csv"
  elseif self.described and self.described[#self.described].labels == 0 and (self.encoder or #self.classes > 1) then
    return "Predict from the descriptions:" .. commands "predict POOL --explain"
      .. "\nOr look for a first example of each class, which helps a lot:" .. label
  elseif self.labelled == 0 then
    return (self.encoder and "Start labelling, in your browser:" .. label .. "\nOr ask" or "Ask")
      .. " for the first images, and write their classes in a CSV with the columns file,label:" .. by_table
  elseif #self.classes == 1 and not all_answered then
    return "Only one class is known. The next images are chosen to find others:" .. label
  elseif all_answered or self.outlook and self.outlook.enough then
    return "Measure the classifier on a random sample:" .. check .. "\nOr use it as it is:"
      .. commands("predict POOL >predictions.csv", "export POOL model.safetensors")
  end
  return "Label more:" .. label .. "\nOr measure the classifier as it is:" .. check
end

---@param answers mn.Answers
---@param described? mn.Descriptions
---@return { name: string, labels: integer }[] classes
---@return { name: string, labels: integer }[]? described
local function count_classes(answers, described)
  local classes, with_description = {}, {}
  for class, count in ipairs(indices(answers.labels):counts(#answers.classes):totable()) do
    classes[class] = { name = answers.classes[class], labels = math.tointeger(count) }
  end
  if described then
    local names, by_class = descriptions.join(described, answers.classes)
    for class, name in ipairs(names) do
      with_description[#with_description + 1] = by_class[class] and (classes[class] or { name = name, labels = 0 })
    end
  end
  table.sort(classes, function(a, b)
    return a.labels > b.labels or a.labels == b.labels and a.name < b.name
  end)
  return classes, described and with_description
end

---@param project mn.Project
---@param store mn.Store
---@param counts_only? boolean
---@return mn.Status
local function new_status(project, store, counts_only)
  local pool, described, audit = project.pool, descriptions.load(store), audits.latest(store)
  pool:leave_out_off_scale()
  local answers, self = gather(store, pool)
  self.encoder = not pool.table and (store:setting("encoder") or encoders.DEFAULT) or nil
  local model
  if not counts_only and (#answers.classes > 1 or audit) then
    local ready = pool.table or encoders.is_ready(self.encoder)
    local missing = #pool - (ready and #pool:encoded() or 0)
    if missing > MOST_TO_ENCODE or not ready then
      self.unencoded = missing
    else
      pool:encode() -- which may find that a labelled image cannot be read
      self.outlook = #answers.classes > 1 and project:outlook() or nil
    end
    model = audit and ready and (audited.model(store, pool) and audit.model or "another") or nil
  end

  self.pool, self.project, self.images, self.copies = pool.path, store.folder, #pool, pool:copies()
  self.classifier, self.tuned = store:setting("classifier") or "ridge", pool.tuned or false
  self.left_out, self.labelled, self.withheld = pool:problems(), #answers.items, #answers.withheld
  self.classes, self.described = count_classes(answers, described)
  self.audit = audit and audit:result(model)
  self.advice = advise(self)
  return setmetatable(self, Status)
end

---@param self mn.Status
---@return string?
local function outlook_of(self)
  if self.unencoded then
    local words = "These are the counts alone, since %s not been encoded. `label`, `next` and `predict` do that."
    return words:format(text.count(self.unencoded, "image") .. (self.unencoded == 1 and " has" or " have"))
  end
  local lines = { self.outlook and self.outlook.words }
  for rank, weak in ipairs(self.outlook and self.outlook.weak or {}) do
    lines[math.min(rank, MOST_WEAK + 1) + 1] = rank <= MOST_WEAK and ('  "%s" %s'):format(weak.class, weak.why)
      or ("  and %d more"):format(rank - MOST_WEAK)
  end
  return lines[1] and table.concat(lines, "\n")
end

---@return string
function Status:__tostring()
  local facts = { text.count(self.images, self.encoder and "image" or "row"), self.labelled .. " labelled" }
  local function mention(count, words)
    facts[#facts + 1] = count > 0 and ("%d %s"):format(count, words) or nil
  end
  mention(self.cant_tell, 'marked "can\'t tell"')
  mention(self.bad_images, 'marked "bad image"')
  mention(self.withheld, "drawn for audits")
  mention(self.copies, "more that repeat another")
  mention(#self.left_out, "left out as unreadable")
  mention(self.absent, "answered but no longer here")

  local encoder = self.encoder and ("Encoder: %s%s. "):format(self.encoder, self.tuned and ", tuned" or "") or ""
  local parts = { ("%s: %s\n%sClassifier: %s."):format(self.pool, table.concat(facts, ", "), encoder, self.classifier) }
  local rows, places = { { "class", "labels" } }, {}
  for index, class in ipairs(self.classes) do
    rows[index + 1] = { class.name, tostring(class.labels) }
    places[class.name] = index + 1
  end
  for _, class in ipairs(self.described or {}) do
    rows[places[class.name] or #rows + 1] = { class.name, tostring(class.labels), "described" }
  end
  parts[#parts + 1] = #rows > 1 and text.columns(rows, "lrl") or nil
  parts[#parts + 1] = outlook_of(self)
  parts[#parts + 1] = self.audit and tostring(self.audit)
  if self.audit and self.audit.stale == nil then
    parts[#parts + 1] = "Whether the audit is stale was not checked; `status --report` does that."
  end
  parts[#parts + 1] = self.advice
  return table.concat(parts, "\n\n")
end

return new_status
