---From the answers about a sample that was drawn by predicted class, to figures for all that it was drawn from.
local interval = require "meniscus.audit.interval"
local lists = require "meniscus.lists"

---@class mn.AuditedClass
---@field name string
---@field found integer how many of the drawn images are of this class
---@field recall? mn.Proportion the share of its images that the model finds; nothing if none was drawn
---@field precision? mn.Proportion the share of the model's answers for it that are right

---@class mn.AuditFigures
---@field accuracy? mn.Proportion nothing until an image has been given a class
---@field in_these_groups? mn.Proportion the accuracy, with an interval that makes no claim about other groups
---@field in_new_groups? mn.Proportion the accuracy among images whose group has no training label
---@field at_worst? mn.Proportion the accuracy if each image that nobody could tell is a mistake
---@field population integer how many images the sample stands for
---@field classes mn.AuditedClass[] by name
---@field confusion number[][] estimated numbers of images: a row for each true class, and a column for each predicted

---@class mn.Stratum
---@field predicted string
---@field population integer
---@field answered integer

---@param images mn.AuditImage[]
---@return mn.Stratum[] strata
---@return table<integer, mn.Stratum> by_number
---@return integer population
local function stratify(images)
  local strata, by_number, population = {}, {}, 0
  for _, image in ipairs(images) do
    local stratum = by_number[image.stratum]
    if not stratum then
      stratum = { predicted = image.predicted, population = image.population, answered = 0 }
      strata[#strata + 1], by_number[image.stratum] = stratum, stratum
      population = population + image.population
    end
    stratum.answered = stratum.answered + (image.kind and 1 or 0)
  end
  return strata, by_number, population
end

---The most that one unseen image of some strata could stand for. A stratum with no answer yet is unseen as a whole.
---@param strata mn.Stratum[]
---@param class? string only the strata of this prediction, or with `others` only the rest
---@param others? boolean
---@return number
local function heaviest(strata, class, others)
  local weight, unanswered = 0, 0
  for _, stratum in ipairs(strata) do
    if not class or (stratum.predicted == class) == not others then
      weight = math.max(weight, stratum.answered > 0 and stratum.population / stratum.answered or 0)
      unanswered = unanswered + (stratum.answered == 0 and stratum.population or 0)
    end
  end
  return weight + unanswered
end

---@param images mn.AuditImage[]
---@return string[] names in order
---@return table<string, integer> numbers
local function classes_of(images)
  local numbers = {}
  for _, image in ipairs(images) do
    numbers[image.predicted], numbers[image.class or image.predicted] = 0, 0
  end
  local names = lists.keys(numbers)
  for number, name in ipairs(names) do
    numbers[name] = number
  end
  return names, numbers
end

---@param images mn.AuditImage[]
---@return mn.AuditFigures
local function measure(images)
  local strata, by_number, population = stratify(images)
  local names, numbers = classes_of(images)
  local by_truth, by_prediction, confusion = {}, {}, {}
  for row = 1, #names do
    by_truth[row], by_prediction[row], confusion[row] = {}, {}, {}
    for column = 1, #names do
      confusion[row][column] = 0
    end
  end

  local all, ungrouped, of_new_groups, told_or_not = {}, {}, {}, {}
  for _, image in ipairs(images) do
    local weight = image.population / by_number[image.stratum].answered
    local trial = { weight = weight, success = image.class == image.predicted, group = image.group }
    if image.class then
      local row, column = numbers[image.class], numbers[image.predicted]
      confusion[row][column] = confusion[row][column] + weight
      table.insert(by_truth[row], trial)
      table.insert(by_prediction[column], trial)
      all[#all + 1], ungrouped[#all + 1] = trial, { weight = weight, success = trial.success }
      of_new_groups[#of_new_groups + 1] = image.group_trained == 0 and trial or nil
    end
    told_or_not[#told_or_not + 1] = (image.class or image.kind == "cant_tell") and trial or nil
  end

  local classes = {}
  for number, name in ipairs(names) do
    local own = heaviest(strata, name)
    classes[number] = {
      name = name,
      found = #by_truth[number],
      recall = interval(by_truth[number], own, heaviest(strata, name, true)),
      precision = interval(by_prediction[number], own, own),
    }
  end
  local unseen = heaviest(strata)
  return {
    accuracy = interval(all, unseen, unseen),
    in_these_groups = interval(ungrouped, unseen, unseen),
    in_new_groups = interval(of_new_groups, unseen, unseen),
    at_worst = interval(told_or_not, unseen, unseen),
    population = population,
    classes = classes,
    confusion = confusion,
  }
end

return measure
