local canvases = require "meniscus.host.canvas"
local csv = require "meniscus.host.csv"
local descriptions = require "meniscus.describe.descriptions"
local fail = require "meniscus.fail"
local files = require "meniscus.host.files"
local folder = require "meniscus.cut.folder"
local folders = require "meniscus.folders"
local import = require "meniscus.project.import"
local keep_apart = require "meniscus.disk.keep_apart"
local notify = require "meniscus.notify"
local option = require "meniscus.options"
local style = require "meniscus.plot.style"
local tables = require "meniscus.tables"
local tensor = require "meniscus.tensor"
local text = require "meniscus.text"

---The classified objects of each image that `mn.cut` cut. It prints as a summary by class.
---@class mn.ParentCounts
---@field parents string[] with those that have no object
---@field classes string[]
---@field counts mn.Tensor a row for each parent and a column for each class
---@field fractions mn.Tensor the same for the share of the parent's area
---@field package crops string
---@field package record mn.CutRecord
---@field package colours integer[][] for each parent, those of its objects
local ParentCounts = {}
ParentCounts.__index = ParentCounts

local UNCLASSIFIED, DIGITS = 0x999999, 7

---@param predictions mn.Predictions for a folder of crops
---@param labels mn.Label[]
---@return table<string, integer|false> classes by the crop's name; false for a bad image
local function classes_of_crops(predictions, labels)
  local pool, find, given, found = predictions.pool, descriptions.finder(predictions.classes), {}, {}
  for _, label in ipairs(labels) do
    local item, kind = pool:find_id(label.id), import.meaning(label.label)
    if item and kind ~= "cant_tell" then
      given[item] = kind == "training" and find(label.label)
    end
  end
  for names, items in pool:chunks() do
    for index, name in ipairs(names) do
      found[name] = given[items[index]] == nil and predictions.labels[items[index]] or given[items[index]]
    end
  end
  return found
end

---@param predictions mn.Predictions for a folder of crops
---@param labels mn.Label[]
---@return mn.ParentCounts
local function by_parent(predictions, labels)
  local record, classes = folder.read(predictions.pool.path), predictions.classes
  local class_of = classes_of_crops(predictions, labels)
  local parents, rows, searched, colours = {}, {}, {}, {}
  for row, parent in ipairs(record.parents) do
    parents[row], rows[parent.parent], searched[row], colours[row] = parent.parent, row, parent.searched, {}
  end
  local counts, areas, missing = tensor.zeros(#parents, #classes), tensor.zeros(#parents, #classes), 0
  for _, object in ipairs(record.objects) do
    local row = rows[object.parent] or fail("%s lacks the parent %s", folder.PARENTS, object.parent)
    local class = class_of[object.file]
    colours[row][tonumber(object.file:match("(%d+)%.png$")) or 0] = class and style.colour(class)
    if class then
      counts:set(row, class, counts:get(row, class) + 1)
      areas:set(row, class, areas:get(row, class) + object.area)
    end
    missing = missing + (class and 0 or 1)
  end
  if missing > 0 then
    local words = '%s in %s had a "bad image" or no crop that could be read, and went uncounted'
    notify(words, text.count(missing, "object"), folder.OBJECTS)
  end
  local fractions = areas / tensor(searched):maximum(1):reshape(-1, 1)
  local self = { parents = parents, classes = classes, counts = counts, fractions = fractions }
  self.crops, self.record, self.colours = predictions.pool.path, record, colours
  return setmetatable(self, ParentCounts)
end

---Writes CSV with the columns parent, label, count and area_fraction: a line for each parent and class.
---@param file file* such as `io.stdout`
---@param options? mn.WriteOptions
function ParentCounts:write(file, options)
  options = option.check(options, { "header", "prefix" })
  file:write(options.header == false and "" or tables.line { "parent", "label", "count", "area_fraction" })
  for row, parent in ipairs(self.parents) do
    local names = {}
    for class = 1, #self.classes do
      names[class] = (options.prefix or "") .. parent
    end
    file:write(csv.format(DIGITS, names, self.classes, self.counts[row], self.fractions[row]))
  end
end

---@param classes string[]
---@param path string
local function draw_key(classes, path)
  local pitch, width = 20, 0
  local ruler = canvases.new(1, 1)
  for _, class in ipairs(classes) do
    width = math.max(width, math.ceil(ruler:measure(class, style.LABEL)))
  end
  local canvas = canvases.new(width + 2 * pitch, (#classes + 1) * pitch)
  for index, class in ipairs(classes) do
    canvas:rectangle(8, index * pitch - 6, 20, index * pitch + 6, { fill = style.colour(index) })
    canvas:text(class, style.LABEL, 26, index * pitch)
  end
  files.save(path, canvas:encode("png"))
end

---Saves each parent as `NAME.png`, with its objects outlined in the colours of their classes, which `key.png` names.
---@param path string a folder
function ParentCounts:outline(path)
  local view = require "meniscus.view".new(self.record.view)
  local plain = require "meniscus.viewing".scales_of(view)
  local pool = require "meniscus.pool".open(self.record.source, { view = view, encode = false })
  keep_apart(path, self.record.source)
  keep_apart(path, self.crops)
  draw_key(self.classes, folders.make(path) .. "/key.png")
  for row, parent in ipairs(self.parents) do
    local item = pool:find(parent, { hint = false })
    if not item or pool:ids({ item })[1] ~= self.record.ids[parent] then
      fail("%s has changed or left %s since it was cut; cut the images again", parent, self.record.source)
    end
    local picture <close> = pool:image(parent)
    local mask <close>, colours = view:objects(picture, self.record.least_area), {}
    local found = #mask:measure().area
    for object = 1, math.max(found, 1) do
      colours[object] = self.colours[row][object] or UNCLASSIFIED
    end
    local file = ("%s/%s.png"):format(path, parent:gsub("#", "_"))
    folders.make(file:match("^.*/"))
    local width, height = picture:size()
    plain:render(picture, width, height):outline(mask, colours):save(file)
  end
end

---@return string
function ParentCounts:__tostring()
  local rows, counts, fractions = { { "class", "objects", "mean area" } }, self.counts:sum(1), self.fractions:mean(1)
  for class, name in ipairs(self.classes) do
    rows[class + 1] = { name, ("%.0f"):format(counts[class]), ("%.3g%%"):format(100 * fractions[class]) }
  end
  return text.count(#self.parents, "parent") .. "\n" .. text.columns(rows, "lr")
end

return by_parent
