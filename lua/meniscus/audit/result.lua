---What an audit found, and what its figures must be read with.
local measure = require "meniscus.audit.measure"
local spelling = require "meniscus.spelling"
local text = require "meniscus.text"

local results = {}

---An audit's figures. It is plain data, and prints as a summary.
---@class mn.AuditResult: mn.AuditFigures
---@field id integer
---@field model string the hash of the model that it judges
---@field model_file string where that model is kept
---@field stale? boolean whether the project's model is another by now; nothing if that was not checked
---@field source? string what it was drawn from, unless that is the pool
---@field time string when it was drawn, in UTC
---@field asked integer
---@field answered integer
---@field scope string which images the figures are about, in words
---@field caveats string[]
local Result = {}
Result.__index = Result

---An estimate in words. The interval is rounded outwards.
---@param estimate? mn.Proportion
---@return string
function results.percent(estimate)
  if not estimate then
    return "not measured"
  end
  local low, high = math.floor(1000 * estimate.low) / 10, math.ceil(1000 * estimate.high) / 10
  return ("%.1f%% (%.1f to %.1f)"):format(100 * estimate.value, low, high)
end

---@param images mn.AuditImage[]
---@return table<string, integer> counts of each kind of answer, and of `pending`, `flattered` and `groups`
local function tally(images)
  local counts, seen = { pending = 0, audit = 0, cant_tell = 0, bad_image = 0, flattered = 0, groups = 0 }, {}
  for _, image in ipairs(images) do
    counts[image.kind or "pending"] = counts[image.kind or "pending"] + 1
    if image.class then
      counts.flattered = counts.flattered + image.group_trained
      counts.groups, seen[image.group or image] = counts.groups + (seen[image.group or image] and 0 or 1), true
    end
  end
  return counts
end

---@param self mn.AuditResult
---@param audit mn.Audit
---@param counts table<string, integer>
---@param renamed table<string, any>
---@return string[]
local function caveats_of(self, audit, counts, renamed)
  local caveats, known, found, percent = {}, {}, {}, results.percent
  local function note(applies, format, ...)
    caveats[#caveats + 1] = applies and format:format(...) or nil
  end
  note(counts.pending > 0, "The figures are provisional, and too kind if the hard images were left for later.")
  note(counts.cant_tell > 0, "The figures leave out %s that nobody could tell. With those as mistakes, accuracy is %s.",
    text.count(counts.cant_tell, "image"), percent(self.at_worst))
  note(counts.bad_image > 0, "The figures leave out bad images, of which the sample held %d.", counts.bad_image)
  for _, name in ipairs(audit.classes) do
    known[text.key(name)] = true
  end
  for _, class in ipairs(self.classes) do
    found[text.key(class.name)] = true
    local meant = not known[text.key(class.name)] and spelling.nearest(class.name, audit.classes)
    note(class.recall and class.recall.high == 0, 'The model never answered "%s"%s, so each of those is a mistake.',
      class.name, meant and (' (did you mean "%s"?)'):format(meant) or "")
  end
  for _, name in ipairs(audit.classes) do
    local key = text.key(name)
    note(not (found[key] or renamed[key]), 'No image was predicted or found to be "%s", so it is untested.', name)
  end
  note(counts.groups < counts.audit, "The intervals allow for groups other than the %d in the sample. For these alone, "
    .. "accuracy is %s.", counts.groups, percent(self.in_these_groups))
  note(counts.flattered > 0, "%d of the images share a group with a training label, which flatters the model. %s",
    counts.flattered, self.in_new_groups and ("On the others, accuracy is %s."):format(percent(self.in_new_groups))
      or "Audit images of new groups.")
  note(not audit.source, "The pool's hardest images tend to be taken for training. Another day's are a stricter test.")
  return caveats
end

---@param audit mn.Audit
---@param model? string the present model's hash
---@param renamed table<string, any> by the keys of the names that classes have given up
---@return mn.AuditResult
function results.of(audit, model, renamed)
  local images = audit:images()
  local self, counts = setmetatable(measure(images), Result) --[[@as mn.AuditResult]], tally(images)
  self.id, self.model, self.source, self.time = audit.id, audit.model, audit.source, audit.time
  self.stale, self.model_file = model and model ~= audit.model, audit:model_file()
  self.asked, self.answered = #images, #images - counts.pending
  self.scope = ("the %s in %s that had no training answer on %.10s"):format(
    text.count(self.population, "image"), audit.source or "the pool", audit.time)
  self.caveats = self.accuracy and caveats_of(self, audit, counts, renamed) or {}
  return self
end

---@param result mn.AuditResult
---@return string[][] rows a header, and each class's figures in words
function results.by_class(result)
  local rows = { { "class", "found", "recall", "precision" } }
  for index, class in ipairs(result.classes) do
    local recall, precision = results.percent(class.recall), results.percent(class.precision)
    rows[index + 1] = { class.name, tostring(class.found), recall, precision }
  end
  return rows
end

---@return string
function Result:__tostring()
  local lines = {
    ("Audit %d of model %.12s: %d of %d answered"):format(self.id, self.model, self.answered, self.asked),
    ("It is about %s."):format(self.scope),
    self.stale and "STALE: the model has changed since. The one that was audited is " .. self.model_file or nil,
  }
  if self.accuracy then
    lines[#lines + 1] = ("\nAccuracy, with its 95%% interval: %s\n"):format(results.percent(self.accuracy))
    lines[#lines + 1] = text.columns(results.by_class(self), "lr") .. (self.caveats[1] and "\n" or "")
  end
  return table.concat(table.move(self.caveats, 1, #self.caveats, #lines + 1, lines), "\n")
end

return results
