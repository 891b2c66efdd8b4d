local csv = require "meniscus.host.csv"
local fail = require "meniscus.fail"
local files = require "meniscus.host.files"
local indices = require "meniscus.indices"
local lists = require "meniscus.lists"
local option = require "meniscus.options"
local tables = require "meniscus.tables"
local tensor = require "meniscus.tensor"
local text = require "meniscus.text"

---A model's answers for a pool, by item.
---@class mn.Predictions
---@field pool mn.Pool
---@field classes string[]
---@field labels mn.Indices each item's likeliest class
---@field confidence mn.Tensor the chance that each label is right
---@field novelty mn.Tensor above 1 for an item that is unlike those that the model learnt from
---@field probabilities mn.Tensor a row for each item and a column for each class
---@field reasons? mn.Reasons what the answers rest on, if the model has descriptions
---@field package no_event? string
local Predictions = {}
Predictions.__index = Predictions

local CHUNK = 4096
local CONFIDENCE_DIGITS = 4

---@param pool mn.Pool
---@param classes string[]
---@param no_event? string
---@param predict fun(items: mn.Indices): mn.Tensor, mn.Tensor gives probabilities and novelty
---@return mn.Predictions
local function new_predictions(pool, classes, no_event, predict)
  local chunks, novelty = {}, {}
  for items in lists.chunks(#pool, CHUNK) do
    chunks[#chunks + 1], novelty[#chunks + 1] = predict(items)
  end
  local probabilities = tensor.concat(chunks)
  return setmetatable({
    pool = pool,
    classes = classes,
    no_event = no_event,
    labels = probabilities:argmax(2),
    confidence = probabilities:max(2),
    novelty = tensor.concat(novelty):reshape(-1),
    probabilities = probabilities,
  }, Predictions)
end

---The answer for one image.
---@param name string
---@return string class
---@return number confidence
---@return number novelty
function Predictions:of(name)
  local item, problem = self.pool:find(name)
  return self.classes[self.labels[item or fail("%s", problem)]], self.confidence[item], self.novelty[item]
end

---One outcome for each run: each video or stack, and for loose frames each group, or else each folder.
---@param no_event? string the class to leave out; by default the project's, or one that is called "no event"
---@return mn.RunOutcome[]
function Predictions:by_run(no_event)
  return require "meniscus.model.runs".outcomes(self, no_event or self.no_event)
end

---For a folder that `mn.cut` made: the count and area fraction of each class in each parent image.
---@param labels? mn.Label[] from `project:labels()`; they count instead of their crops' predictions
---@return mn.ParentCounts
function Predictions:by_parent(labels)
  return require "meniscus.cut.by_parent"(self, labels or {})
end

---@class mn.WriteOptions
---@field header? boolean false leaves it out
---@field prefix? string goes before each name
---@field explain? boolean adds the column because, with the attributes that spoke for each answer

---Writes CSV with the columns file, label, confidence, novelty and unfamiliar: a line for each name, copies too.
---The last is "yes" where novelty is above 1. With descriptions there is also basis: "labels", "ranking" or "no match".
---@param file file* such as `io.stdout`
---@param options? mn.WriteOptions
function Predictions:write(file, options)
  options = option.check(options, { "header", "prefix", "explain" })
  local reasons = self.reasons
  if options.explain and not reasons then
    fail("only descriptions can explain an answer, and there are none. Add them with: meniscus describe")
  end
  local header = { "file", "label", "confidence", "novelty", "unfamiliar", reasons and "basis" }
  header[#header + 1] = options.explain and "because" or nil
  file:write(options.header == false and "" or tables.line(header))
  for names, items in self.pool:chunks() do
    for index = 1, options.prefix and #names or 0 do
      names[index] = options.prefix .. names[index]
    end
    local labels = self.labels:take(items):lookup(self.classes)
    local more = reasons and { reasons:basis(items), options.explain and reasons:because(items) or nil } or {}
    local confidence, novelty = self.confidence[items], self.novelty[items]
    local flags = indices((novelty:gt(1) + 1):totable()):lookup { "no", "yes" }
    file:write(csv.format(CONFIDENCE_DIGITS, names, labels, confidence, novelty, flags, table.unpack(more)))
  end
end

---Saves that CSV as a file.
---@param path string
function Predictions:save(path)
  local output <close> = files.create(path)
  self:write(output --[[@as file*]])
  output:commit()
end

---@return string
function Predictions:__tostring()
  local members = self.labels:one_hot(#self.classes)
  local counts, confidence = members:sum(1), self.confidence:matmul(members)
  local rows = { { "class", "predicted", "mean confidence" } }
  for _, class in ipairs(counts:argsort(1, true)) do
    local mean = counts[class] > 0 and ("%.2f"):format(confidence[class] / counts[class]) or ""
    rows[#rows + 1] = { self.classes[class], ("%.0f"):format(counts[class]), mean }
  end
  local caveats = self.reasons and self.reasons:caveats() or {}
  local unfamiliar = #self.novelty:gt(1):nonzero()
  caveats[#caveats + 1] = unfamiliar > 0 and ("%d unlike anything that the model learnt from"):format(unfamiliar) or nil
  return table.concat({ tostring(self.pool), text.columns(rows, "lr"), table.unpack(caveats) }, "\n")
end

return new_predictions
