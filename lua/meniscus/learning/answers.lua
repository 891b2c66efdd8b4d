local fail = require "meniscus.fail"
local text = require "meniscus.text"

---What has been said about a pool's items, in order. A learner knows nothing else.
---@class mn.Answers
---@field items integer[] the labelled items
---@field labels integer[] their classes
---@field classes string[] in the order in which they first came up
---@field skipped integer[] items that were asked about but got no class
---@field withheld integer[] items of an audit: never asked about, and of no effect on the classifier
---@field private numbers table<string, integer>
local Answers = {}
Answers.__index = Answers

Answers.MOST_CLASSES = 1000

---@return mn.Answers
function Answers.new()
  return setmetatable({ items = {}, labels = {}, classes = {}, skipped = {}, withheld = {}, numbers = {} }, Answers)
end

---@param item integer one that has no answer yet
---@param class? string
function Answers:add(item, class)
  if not class then
    self.skipped[#self.skipped + 1] = item
    return
  end
  local number = self.numbers[class] or self.numbers[text.key(class)]
  if not number then
    number = #self.classes + 1
    if number > Answers.MOST_CLASSES then
      fail("there are more than %d classes, which is the limit", Answers.MOST_CLASSES)
    end
    self.classes[number], self.numbers[text.key(class)] = text.tidy(class), number
  end
  self.numbers[class] = number
  self.items[#self.items + 1], self.labels[#self.labels + 1] = item, number
end

---@return mn.Answers
function Answers:copy()
  local copy = Answers.new()
  for field, values in pairs(self) do
    for key, value in pairs(values) do
      copy[field][key] = value
    end
  end
  return copy
end

---@return integer
function Answers:count()
  return #self.items + #self.skipped
end

return Answers
