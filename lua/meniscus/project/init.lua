local choose = require "meniscus.project.choose"
local descriptions = require "meniscus.describe.descriptions"
local fitting = require "meniscus.project.fitting"
local gather = require "meniscus.project.gather"
local import = require "meniscus.project.import"
local labels = require "meniscus.labels"
local option = require "meniscus.options"
local settings = require "meniscus.project.settings"
local strategies = require "meniscus.learning.strategy"
local text = require "meniscus.text"
local tuning = require "meniscus.project.tuning"

---A pool with the labels that it has been taught. Every call sees labels that other processes have added.
---@class mn.Project
---@field pool mn.Pool as it was when the project was opened
---@field author string who gives the labels
---@field package store mn.Store
local Project = {}
Project.__index = Project

---@param store mn.Store
---@param pool mn.Pool
---@param author string
---@return mn.Project
local function new_project(store, pool, author)
  return setmetatable({ pool = pool, store = store, author = author }, Project)
end

---@param self mn.Project
---@param assignments mn.Assignment[]
---@return mn.Taught
local function record(self, assignments)
  local before = {}
  for _, class in ipairs(gather(self.store, self.pool).classes) do
    before[text.key(class)] = true
  end
  local taught = import.record(self.store, self.pool, assignments, self.author)
  taught.classes = {}
  for _, class in ipairs(gather(self.store, self.pool).classes) do
    taught.classes[#taught.classes + 1] = not before[text.key(class)] and class or nil
  end
  return taught
end

---The folder that holds its labels.
---@return string
function Project:folder()
  return self.store.folder
end

---Changes what the model sees of each image, or only shows it. Every label is kept.
---```lua
---mn.droplets.write("frames", { count = 6 })
---local shown = mn.open("frames"):view { auto = true }
---print(shown)
---shown:sheet():save("before-and-after.png")
---```
---@param changes? mn.ViewOptions
---@return mn.Viewing
function Project:view(changes)
  local pool, notes = settings.change_view(self.store, self.pool, changes or {})
  self.pool = pool
  return require "meniscus.viewing".report(pool, notes, self.store.folder)
end

---What a strategy would be given now, for inspection. `project.pool:names(round.items)` names its images.
---@return mn.Round
function Project:round()
  return choose.round(fitting.learner(self.store, self.pool))
end

---The best images to label now. The answer stays the same until a label arrives or the pool changes.
---@param count? integer 1 by default; there are fewer if the unanswered images run out
---@param strategy? mn.Strategy
---@return string[] names
function Project:next(count, strategy)
  count = option.count("the number of images", count or 1)
  return self.pool:names(choose.next(self.store, self.pool, count, strategies.load(strategy)))
end

---Records labels: all of them, or on any fault none. They are on disk when this returns.
---Besides a class, a label may be "can't tell" (or "?"), "bad image", or "no label" to withdraw one.
---@param source string|table<string, string> labels by image name; or the path of a CSV with the columns file and
---label, of Label Studio's JSON, or of a folder with copies of the images in a subfolder for each class
---@return mn.Taught
function Project:teach(source)
  return record(self, labels.read(self.pool, source, self.store))
end

---The answers about the pool's images, without those that an audit drew. The classes come first, oldest first.
---@return mn.Label[]
function Project:labels()
  return labels.list(self.store, self.pool)
end

---Saves the labels in a form that `teach` reads. It never replaces a file or a folder.
---```lua
---mn.droplets.write("frames", { count = 8 })
---local project = mn.open("frames")
---project:teach_from_folders()
---print(#project:export_labels("labels.json"), project:teach("labels.json").unchanged)
---```
---@param path string a `.csv`, a `.json` for Label Studio, or a folder, which gets a subfolder for each class
---@return mn.Label[]
function Project:export_labels(path)
  local list = self:labels()
  labels.write(self.pool, list, path)
  return list
end

---Labels each image with the name of the pool's subfolder that it is in.
---@return mn.Taught
function Project:teach_from_folders()
  return record(self, labels.of_subfolders(self.pool))
end

---Gives a class another name, which its description and the "no event" setting follow.
---The record keeps the old name, and a label that still uses it means the renamed class.
---```lua
---mn.droplets.write("frames", { count = 20 })
---local project = mn.open("frames", { encoder = "shape" })
---project:teach_from_folders()
---project:rename_class("exit", "leaving")
---project:merge_classes("hybrid", "leaving")
---print(project:status())
---```
---@param from string
---@param to string
function Project:rename_class(from, to)
  require "meniscus.project.classes".rename(self.store, self.pool, from, to, self.author)
end

---Makes one class part of another. Its description goes along if the other has none.
---@param from string
---@param into string
function Project:merge_classes(from, into)
  require "meniscus.project.classes".merge(self.store, self.pool, from, into, self.author)
end

---Serves the labelling page on this computer, until Ctrl-C. Its address is printed.
---@param options? mn.LabelOptions
function Project:label(options)
  local view = self.store:setting("view")
  require "meniscus.page"(self.store, self.pool, self.author, option.check(options, { "port", "open", "audit" }))
  if self.store:setting("view") ~= view then
    self.pool = settings.reopen(self.store, self.pool)
  end
end

---The same project with only some of its images, so that it can be used before the rest are encoded.
---@param items mn.Indices|integer[]
---@return mn.Project
function Project:within(items)
  return new_project(self.store, self.pool:part(items), self.author)
end

---@class mn.DescribeOptions
---@field about? string what all of the images show, such as "a grey steel surface"
---@field seen? string another process's labelled images or rows, to learn from; they join neither pool nor classes
---@field language_encoder? string a SigLIP model on the hub or in a folder; "siglip" by default

---Describes the classes, so that those with no label can be predicted too. It replaces any earlier descriptions.
---Images are read by a vision-language model. A table needs attributes, and labels for two or more described classes.
---```lua
---local classes, corners = { "speck", "dot", "smear", "blot" }, mn.tensor { { 0, 0 }, { 0, 9 }, { 9, 0 }, { 9, 9 } }
---local rows = (mn.random(1):normal(10, 4, 2) + corners):reshape(-1, 2)
---rows:save("rows.npy")
---local project, ontology = mn.open("rows.npy"), mn.ontology.new()
---for index, class in ipairs(classes) do
---  ontology:add_class(class):add_attribute(class, "large", index > 2):add_attribute(class, "round", index % 2 == 0)
---end
---project:describe(ontology)
---project:teach { ["1"] = "speck", ["2"] = "dot", ["3"] = "smear" }
---print(project:predict():of("4")) -- a blot, though none has a label
---```
---@param ontology string|mn.Ontology an ontology, or whatever `mn.ontology.load` takes
---@param options? mn.DescribeOptions
function Project:describe(ontology, options)
  options = option.check(options, { "about", "seen", "language_encoder" })
  descriptions.save(self.store, require "meniscus.describe"(self.pool, ontology, options))
end

---Goes back to labels alone.
function Project:remove_descriptions()
  descriptions.save(self.store, nil)
end

---The classifier that the labels so far give, with the descriptions if there are any.
---After an audit it is the audited one, until a label or a setting changes.
---@return mn.Model
function Project:model()
  return fitting.model(self.store, self.pool)
end

---@class mn.ProjectTuneOptions
---@field undo? boolean goes back to the untuned weights instead
---@field iterations? integer 1,000 by default

---Tunes the project's GCN on its labels, starting from the untuned weights, and uses it from now on.
---```lua
---mn.droplets.write("frames", { count = 12 })
---local project = mn.open("frames", { encoder = "gcn" })
---project:teach_from_folders()
---print(project:tune { iterations = 10 })
---```
---@param options? mn.ProjectTuneOptions
---@return number? weighted_f1 on the few labels that chose the weights, so it is optimistic
function Project:tune(options)
  options = option.check(options, { "undo", "iterations" })
  local score
  if options.undo then
    tuning.forget(self.store)
  else
    score = tuning.tune(self.store, self.pool, options.iterations)
  end
  self.pool = settings.reopen(self.store, self.pool)
  return score
end

---Classifies the pool, or other images.
---@param source? string|mn.Tensor|mn.Pool a folder, an image or a table of features
---@param options? mn.PredictOptions
---@return mn.Predictions
function Project:predict(source, options)
  return self:model():predict(source or self.pool, options)
end

---What each item shows: its label if it has one, and else its prediction.
---Bad images, those that nobody could tell and frames with no event have nothing.
---@return table<integer, string> classes by item
---@return table<integer, boolean> labelled
function Project:outcomes()
  return require "meniscus.project.outcomes"(self.store, self.pool)
end

---Saves the classifier as one file, which `mn.model.load` and `meniscus predict` read without the project.
---@param path string
---@param options? mn.ExportOptions
---@return mn.Model
function Project:export(path, options)
  local model = self:model()
  model:save(path, options)
  return model
end

---Whether more labels are likely to help, and which classes are weak.
---@return mn.Outlook
function Project:outlook()
  return require "meniscus.learning.outlook"(fitting.learner(self.store, self.pool))
end

---The labels that are likeliest to be wrong, judging by the others.
---@param count? integer 10 by default
---@return mn.Suspect[]
function Project:review(count)
  count = option.count("the number of labels", count or 10)
  local learner, answers = fitting.learner(self.store, self.pool)
  local suspects = require "meniscus.learning.review"(learner, answers, count)
  for _, suspect in ipairs(suspects) do
    suspect.name = self.pool:names({ suspect.item })[1]
  end
  return suspects
end

---Groups of images that look like each other and like no labelled one. Each may be a class that has no label yet.
---@return string[][] groups of names
function Project:unfamiliar()
  local groups = {}
  local found = require "meniscus.learning.unfamiliar"(fitting.learner(self.store, self.pool))
  for index, items in ipairs(found) do
    groups[index] = self.pool:names(items)
  end
  return groups
end

---Draws a random sample on which to judge the present model, and keeps it out of training for good.
---Until a label or a setting changes this gives the same audit, which a larger `count` extends.
---```lua
---mn.droplets.write("frames", { count = 60 })
---local project = mn.open("frames", { encoder = "shape" })
---for _, name in ipairs(project:next(20)) do
---  project:teach { [name] = name:match("^[^/]+") }
---end
---local audit = project:audit { count = 30 }
---for _, image in ipairs(audit:pending()) do
---  audit:answer { [image.file] = image.file:match("^[^/]+") }
---end
---print(audit:result())
---```
---@param options? mn.AuditOptions
---@return mn.Audit
function Project:audit(options)
  options = option.check(options, { "count", "images", "group" })
  return require "meniscus.audit.draw"(self.store, self.pool, self:model(), options, self.author)
end

---The audits so far, oldest first.
---@return mn.Audit[]
function Project:audits()
  return require "meniscus.audit".all(self.store, self.pool)
end

---@class mn.StatusOptions
---@field counts_only? boolean leaves out all that needs the classifier

---What is labelled, whether more labels would help, what the last audit found, and what to do next.
---It starts no long encoding: while many images lack features, it gives the counts alone.
---@param options? mn.StatusOptions
---@return mn.Status
function Project:status(options)
  return require "meniscus.project.status"(self, self.store, option.check(options, { "counts_only" }).counts_only)
end

---Writes one HTML page for a quality record: the data, the labels, the model, its audit, and a place to sign.
---@param path string an earlier report is replaced, but no other kind of file
function Project:report(path)
  require "meniscus.report.record"(self, self.store, path)
end

---A two-dimensional map of the pool, or of a sample of a large one, coloured by predicted class.
---Labelled images stand out.
---@return mn.Figure
function Project:map()
  local round = self:round()
  local known = #round.classes > 0
  return require "meniscus.plot".map(round.features, {
    classes = known and round.predicted or nil,
    names = known and round.classes or nil,
    marked = known and round.labelled or nil,
    title = self.pool.path,
  })
end

---@return string
function Project:__tostring()
  local answers = gather(self.store, self.pool)
  return ("%s, %d labelled in %s"):format(tostring(self.pool), #answers.items, text.count(#answers.classes, "class"))
end

return new_project
