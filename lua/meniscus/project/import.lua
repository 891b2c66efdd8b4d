---Takes labels into a project: all of them, or on any fault none.
local agree = require "meniscus.labels.agree"
local fail = require "meniscus.fail"
local lists = require "meniscus.lists"
local notify = require "meniscus.notify"
local text = require "meniscus.text"

local import = {}

import.LONGEST_CLASS = 200

-- Answers that are not classes. A bare "bad" or "none" is a class like any other.
---@type table<string, mn.AnswerKind>
local SPECIAL = {
  ["?"] = "cant_tell",
  ["can't tell"] = "cant_tell",
  ["can’t tell"] = "cant_tell",
  ["cant tell"] = "cant_tell",
  ["cannot tell"] = "cant_tell",
  ["bad image"] = "bad_image",
  ["no label"] = "withdrawn",
}

---What an import did.
---@class mn.Taught
---@field new integer images that had no answer
---@field changed integer images that had another
---@field unchanged integer images that had this one
---@field classes string[] those that had no label before, among which a misspelling shows
---@field conflicts string[][] the names of each image that was given different labels, and so got none

---@param label string
---@return mn.AnswerKind
---@return string? class
function import.meaning(label)
  local kind = SPECIAL[text.key(label)]
  return kind or "training", not kind and label or nil
end

---@param labels any a CSV's path, or labels by image name
---@return mn.LabelRow[]
function import.rows(labels)
  if type(labels) == "string" then
    return require "meniscus.tables.labels"(labels)
  elseif type(labels) ~= "table" then
    fail("labels are a CSV's path or a table such as { [name] = class }, not a %s", type(labels))
  end
  local rows = {}
  for file, label in pairs(labels) do
    if type(label) ~= "string" and not math.tointeger(label) then
      fail("the label of %s must be a class's name, not a %s. Nothing was changed.", tostring(file), type(label))
    end
    rows[#rows + 1] = { file = tostring(file), label = tostring(label) }
  end
  table.sort(rows, function(a, b)
    return a.file < b.file
  end)
  return rows
end

---@param label string
---@return boolean
function import.is_label(label)
  return (utf8.len(label) or math.huge) <= import.LONGEST_CLASS and not text.tidy(label):find("%c")
end

---@param row { file: string, label: string }
---@return string label
function import.checked(row)
  if text.tidy(row.label):find("%c") then
    fail("the label of %s holds a control character. Nothing was changed.", row.file)
  elseif not import.is_label(row.label) then
    fail("the label of %s is not text of up to %d characters. Nothing was changed.", row.file, import.LONGEST_CLASS)
  end
  return row.label
end

---@param row mn.LabelRow
function import.mention_repeat(row)
  local place = row.place and row.place .. ": " or ""
  notify("%s%s is listed again with another label, and the later one counts", place, row.file)
end

---@param pool mn.Pool
---@param rows mn.LabelRow[]
---@return mn.Assignment[]
function import.resolve(pool, rows)
  local left_out, assignments, by_file = {}, {}, {}
  for _, problem in ipairs(pool:problems()) do
    left_out[problem.name:match("[^/]*$")] = true
  end
  for _, row in ipairs(rows) do
    local place, labelled = row.place and row.place .. ": " or "", text.tidy(row.label) ~= ""
    local unreadable = left_out[row.file:match("^.*[/\\](.*)") or row.file]
    local item, problem = pool:find(row.file, { hint = not unreadable })
    if unreadable and not item then
      notify("%s%s cannot be read, so its label was not taken", place, row.file)
    elseif not item and (labelled or row.file ~= "") then
      fail("%s%s. Nothing was changed.", place, row.file == "" and "the label has no file" or problem)
    elseif labelled and not by_file[row.file] then
      by_file[row.file] = { item = item, file = row.file, label = row.label }
      assignments[#assignments + 1] = by_file[row.file]
    elseif labelled and text.key(row.label) ~= text.key(by_file[row.file].label) then
      import.mention_repeat(row)
      by_file[row.file].label = row.label
    end
  end
  return assignments
end

---Names each new class that differs only in punctuation from an earlier one, or from an answer that is no class.
---@param before string[] the classes
---@param after string[]
local function mention_twins(before, after)
  local function loose(name)
    return (text.key(name):gsub("[ _.,;:!'\"*-]", ""))
  end
  local known, first = lists.set(before), {}
  for _, names in ipairs { { "can't tell", "bad image", "no label" }, before, after } do
    for _, name in ipairs(names) do
      local twin = names == after and not known[name] and name:find("%a") and first[loose(name)]
      if twin then
        notify('"%s" is a new class (did you mean "%s"?)', name, twin)
      end
      first[loose(name)] = first[loose(name)] or name
    end
  end
end

---@param store mn.Store
---@param pool mn.Pool
---@param assignments mn.Assignment[]
---@param author string
---@return mn.Taught
function import.record(store, pool, assignments, author)
  local agreed, conflicts = agree(assignments)
  local items, answers, drawn = lists.field(agreed, "item"), {}, lists.set(lists.field(store:drawn(), "item"))
  local ids, names = pool:ids(items), pool:names(items)
  for index, assignment in ipairs(agreed) do
    local kind, class = import.meaning(import.checked(assignment))
    local answer = { item = ids[index], file = names[index], kind = kind, class = class }
    answers[#answers + 1] = not drawn[answer.item] and answer or nil
  end
  if #answers < #agreed then
    local words = "passed over %s that an audit keeps out of training. An audit's answers go to: "
    notify(words .. "meniscus audit POOL --answers FILE", text.count(#agreed - #answers, "image"))
  end
  local before = store:class_names()
  local taught = store:record(answers, author) --[[@as mn.Taught]]
  local after = store:class_names()
  if #after > #before then
    mention_twins(before, after)
  end
  taught.conflicts = conflicts
  return taught
end

return import
