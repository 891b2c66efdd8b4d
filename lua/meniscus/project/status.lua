local descriptions = require "meniscus.describe.descriptions"
local text = require "meniscus.text"

---What is labelled in a project, and what to do next. It is plain data, and prints as a summary.
---@class mn.Status
---@field pool string
---@field project string the folder that holds its labels
---@field encoder? string for images
---@field images integer distinct images or rows
---@field copies integer further files or rows that repeat one of them
---@field left_out { name: string, message: string }[] files that cannot be read
---@field labelled integer
---@field classes { name: string, labels: integer }[] the largest first
---@field described? { name: string, labels: integer }[] the classes that have a description
---@field cant_tell integer
---@field bad_images integer
---@field absent integer answers about images that are no longer in the pool; they count again if those return
---@field advice string
local Status = {}
Status.__index = Status

-- With fewer than this in a class, or in all, more labels nearly always help.
local FEW_IN_CLASS, FEW_IN_ALL = 3, 30

---@param self mn.Status
---@return string
local function advise(self)
  local pool, smallest = text.shell_word(self.pool), self.classes[#self.classes]
  local label = ("\n  meniscus next %s -n 5\n  meniscus teach %s labels.csv"):format(pool, pool)
  local use = ("\n  meniscus predict %s >predictions.csv\n  meniscus export %s model.safetensors"):format(pool, pool)
  if self.labelled + self.cant_tell + self.bad_images == self.images then
    return self.labelled > 0 and "Every image has an answer. Use the classifier:" .. use
      or "No image has a class. Give some one:\n  meniscus teach " .. pool .. " labels.csv"
  elseif self.described and self.described[#self.described].labels == 0 and (self.encoder or #self.classes > 1) then
    return ("Predict from the descriptions:\n  meniscus predict %s --explain\n"):format(pool)
      .. "Or look for a first example of each class, which helps a lot:" .. label
  elseif self.labelled == 0 then
    return "Ask for the first images, and write their classes in a CSV with the columns file,label:" .. label
  elseif #self.classes == 1 then
    return "Only one class is known. The next images are chosen to find others:" .. label
  elseif smallest.labels < FEW_IN_CLASS then
    return ('"%s" has only %s. Label more:%s'):format(smallest.name, text.count(smallest.labels, "label"), label)
  elseif self.labelled < FEW_IN_ALL then
    return ("A classifier improves quickly up to %d labels or so. Label more:%s"):format(FEW_IN_ALL, label)
  end
  return ("Use the classifier:%s\nOr improve it:%s"):format(use, label)
end

---@param pool mn.Pool
---@param answers mn.Answers
---@param facts table the fields that the answers do not give
---@param described? mn.Descriptions
---@return mn.Status
local function new_status(pool, answers, facts, described)
  local classes = {}
  for class, name in ipairs(answers.classes) do
    classes[class] = { name = name, labels = 0 }
  end
  for _, class in ipairs(answers.labels) do
    classes[class].labels = classes[class].labels + 1
  end
  if described then
    local names, by_class = descriptions.join(described, answers.classes)
    facts.described = {}
    for class, name in ipairs(names) do
      facts.described[#facts.described + 1] = by_class[class] and (classes[class] or { name = name, labels = 0 })
    end
  end
  table.sort(classes, function(a, b)
    return a.labels > b.labels or a.labels == b.labels and a.name < b.name
  end)

  local self = setmetatable(facts, Status)
  self.pool, self.images, self.copies = pool.path, #pool, pool.native:entry_count() - #pool
  self.left_out, self.labelled, self.classes = pool:problems(), #answers.items, classes
  self.advice = advise(self)
  return self
end

---@return string
function Status:__tostring()
  local facts = { text.count(self.images, self.encoder and "image" or "row"), self.labelled .. " labelled" }
  local function mention(count, words)
    facts[#facts + 1] = count > 0 and ("%d %s"):format(count, words) or nil
  end
  mention(self.cant_tell, 'marked "can\'t tell"')
  mention(self.bad_images, 'marked "bad image"')
  mention(self.copies, "more that repeat another")
  mention(#self.left_out, "left out as unreadable")
  mention(self.absent, "answered but no longer here")

  local parts, rows = { ("%s: %s"):format(self.pool, table.concat(facts, ", ")) }, { { "class", "labels" } }
  local places = {}
  for index, class in ipairs(self.classes) do
    rows[index + 1] = { class.name, tostring(class.labels) }
    places[class.name] = index + 1
  end
  for _, class in ipairs(self.described or {}) do
    rows[places[class.name] or #rows + 1] = { class.name, tostring(class.labels), "described" }
  end
  parts[#parts + 1] = #rows > 1 and text.columns(rows, "lrl") or nil
  parts[#parts + 1] = self.advice
  return table.concat(parts, "\n\n")
end

return new_status
