-- The trials of audit_bench.py on one labelled set, as JSON. Arguments: its folder, its groups, repeats.
local json = require "meniscus.host.json"
local mn = require "meniscus"
local trials = dofile(debug.getinfo(1, "S").source:match("^@(.*/)") .. "../audit_trials.lua")

local set, grouping, repeats = ...
local MOST_LABELS, TRAINING_SHARE, UNGROUPED_DAY = 150, 0.3, 1500

local project = mn.open(set, { group = grouping })
local pool = project.pool:encode()
local names, groups, group_count = pool:names(), pool:groups()
local training, labels, labelled = mn.random(1):uniform(group_count):lt(TRAINING_SHARE), {}, 0
for item, name in ipairs(names) do
  if training[groups and groups[item] or item] == 1 and labelled < MOST_LABELS then
    labels[name], labelled = name:match("^[^/]+"), labelled + 1
  end
end
project:teach(labels)

local predictions, numbers, by_group = project:predict(), {}, {}
local process = { groups = {}, classes = #predictions.classes }
for number, class in ipairs(predictions.classes) do
  numbers[class] = number
end
for item, name in ipairs(names) do
  local group, class = groups and groups[item] or item, name:match("^[^/]+")
  if not numbers[class] then
    numbers[class], process.classes = process.classes + 1, process.classes + 1
  end
  by_group[group] = by_group[group] or {}
  table.insert(by_group[group], { numbers[class], predictions.labels[item] })
end
for group, images in ipairs(by_group) do
  -- In a set with groups, an image that has none is of an unknown specimen.
  process.groups[#process.groups + 1] = training[group] == 0 and (not groups or #images > 1) and images or nil
end

local cases = {}
local function run_cases()
  local days = groups and { { 3, 100 }, { 8, 30 }, { 8, 100 }, { 20, 100 }, { 20, 300 } }
    or { { nil, 30 }, { nil, 100 }, { nil, 300 } }
  for _, day in ipairs(days) do
    local case = trials.coverage(process, day[1] or UNGROUPED_DAY, day[2], math.tointeger(repeats), mn.random(#cases))
    case.groups, case.count, case.truth = day[1], day[2], trials.truth(process).accuracy
    cases[#cases + 1] = case
  end
end

run_cases()
local accuracy, size = trials.truth(process).accuracy, 0
for _, images in ipairs(process.groups) do
  size = size + #images
end
for _, images in ipairs(mn.random(2):shuffle(process.groups)) do
  for _, image in ipairs(images) do
    if accuracy < 0.99 and image[1] ~= image[2] then
      image[2], accuracy = image[1], accuracy + 1 / size
    end
  end
end
run_cases()
print(json.encode(cases))
