local indices = require "meniscus.indices"
local lists = require "meniscus.lists"
local tensor = require "meniscus.tensor"
local text = require "meniscus.text"

---The text "descriptions" of a model.
---@class mn.ModelDescriptions
---@field labelled integer the first so many classes have labels
---@field attributes string[]
---@field of_class integer[][] each class's attributes

---What the answers of a model with descriptions rest on.
---@class mn.Reasons
---@field package bases mn.Indices
---@field package described mn.ModelDescriptions
---@field package labels mn.Indices
---@field package explain fun(items: mn.Indices): mn.Tensor
local Reasons = {}
Reasons.__index = Reasons

-- As the C library's mn_basis.
local BASES = { "labels", "ranking", "no match" }

local CHUNK = 4096
local MOST_NAMED = 3

---@param described mn.ModelDescriptions
---@param labels mn.Indices
---@param explain fun(items: mn.Indices): mn.Tensor the native model's
---@return mn.Reasons
local function new_reasons(described, labels, explain)
  local matches = {}
  for items in lists.chunks(#labels, CHUNK) do
    matches[#matches + 1] = explain(items):slice(2, 1, 1)
  end
  local basis = 1 + labels:totensor():gt(described.labelled) * (1 + tensor.concat(matches):reshape(-1):lt(0))
  local bases = basis:reshape(-1, 1):eq({ 1, 2, 3 }):argmax(2)
  return setmetatable({ bases = bases, described = described, labels = labels, explain = explain }, Reasons)
end

---For each item, "labels" if its class has some; else "ranking", or "no match" if no description fits the image.
---@param items mn.Indices|integer[]
---@return string[]
function Reasons:basis(items)
  return self.bases:take(items):lookup(BASES)
end

---For each item, the attributes of its class that show more in it than in the pool, strongest first.
---@param items mn.Indices|integer[]
---@return string[] reasons with "; " between the names
function Reasons:because(items)
  local names = { "", table.unpack(self.described.attributes) }
  local owned = tensor.zeros(#self.described.of_class, #names)
  for class, attributes in ipairs(self.described.of_class) do
    for _, attribute in ipairs(attributes) do
      owned:set(class, attribute + 1, 1)
    end
  end
  local count = math.min(MOST_NAMED, #names)
  local strengths, columns = (self.explain(indices(items)) * owned:take(self.labels:take(items))):top(count)
  local named, shown, reasons = columns:lookup(names), strengths:gt(0):sum(2):totable(), {}
  for row, length in ipairs(shown) do
    reasons[row] = table.concat(named, "; ", (row - 1) * count + 1, (row - 1) * count + math.floor(length))
  end
  return reasons
end

---What a reader of these answers must know.
---@return string[]
function Reasons:caveats()
  local counts, caveats = self.bases:counts(#BASES), {}
  if self.described.labelled == 0 then
    caveats[1] = "there are no labels yet, so confidence is a ranking and not a probability. Descriptions cannot tell "
      .. "how common each class is: if nearly all images are of one class, many of them get another's name."
  elseif counts[1] < #self.labels then
    caveats[1] = ("%s a class with no label yet; there, confidence is a ranking and not a probability"):format(
      text.count(#self.labels - math.floor(counts[1]), "answer") .. " named"
    )
  end
  if counts[3] > 0 then
    local images = text.count(math.floor(counts[3]), "image")
    caveats[#caveats + 1] = images .. ' matched no description; "no match" marks a class that is only the nearest'
  end
  return caveats
end

return new_reasons
