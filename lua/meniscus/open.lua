local Learner = require "meniscus.learning.learner"
local Store = require "meniscus.project.store"
local descriptions = require "meniscus.describe.descriptions"
local fail = require "meniscus.fail"
local gather = require "meniscus.project.gather"
local given_labels = require "meniscus.labels.given"
local import = require "meniscus.project.import"
local indices = require "meniscus.indices"
local json = require "meniscus.host.json"
local location = require "meniscus.project.location"
local new_round = require "meniscus.learning.round"
local notify = require "meniscus.notify"
local option = require "meniscus.options"
local random = require "meniscus.random"
local settings = require "meniscus.project.settings"
local strategies = require "meniscus.learning.strategy"
local text = require "meniscus.text"
local workers = require "meniscus.host.workers"

---A pool with the labels that it has been taught. Every call sees labels that other processes have added.
---@class mn.Project
---@field pool mn.Pool as it was when the project was opened
---@field package store mn.Store
---@field package author string
---@field package kept? mn.Learner
local Project = {}
Project.__index = Project

---@class mn.ProjectOptions
---@field encoder? string a hub's name, a folder, "shape", "gcn" or "gcn-geometry"; remembered
---@field classifier? "ridge"|"mlp" kernel ridge regression by default; remembered
---@field precision? "fastest"|"float32"|"int8" remembered
---@field white? number the value that counts as white in 16-bit and float images; remembered
---@field group? string a pattern in the paths such as "run_{run}/", a CSV of file and group, or "none"; remembered
---@field no_event? string the class of frames in which nothing happens, for outcomes by run; remembered
---@field project? string a folder to keep the labels in, instead of the pool's own
---@field author? string who gives the labels; the user's login name by default

local KEYS = { "encoder", "classifier", "precision", "white", "group", "no_event", "project", "author" }

---Opens the project of a folder of images or a table of features, making it if there is none.
---```lua
---mn.droplets.write("frames", { count = 40 })
---local project = mn.open("frames", { encoder = "shape" })
---for _, name in ipairs(project:next(10)) do
---  project:teach { [name] = name:match("^[^/]+") }
---end
---print(project:predict())
---```
---@param path string
---@param options? mn.ProjectOptions
---@return mn.Project
local function open(path, options)
  options = option.check(options, KEYS)
  if type(path) ~= "string" then
    fail("a pool is the path of a folder or a table, not a %s", type(path))
  end
  local pool = settings.peek(path, options)
  local store = options.project and Store.open(options.project) or Store.open(location.choose(path))
  settings.keep(store, pool, options)
  local author = options.author or os.getenv("USER") or os.getenv("LOGNAME") or "unknown"
  return setmetatable({ pool = pool, store = store, author = author }, Project)
end

---@param self mn.Project
---@return mn.Learner
local function learner_of(self)
  local pool = self.pool:encode()
  if not self.kept then
    local space = require "meniscus.learning.kept_space"(pool)
    self.kept = Learner.new(space, pool, indices.range(#pool), self.store:setting("classifier"))
  end
  return self.kept
end

---@param self mn.Project
---@return mn.Prior? prior nothing without descriptions, or while they cannot be used
local function prior_of(self)
  local described = descriptions.load(self.store)
  if not described then
    return nil
  elseif (self.store:setting("classifier") or "ridge") ~= "ridge" then
    fail("descriptions need --classifier ridge; or remove them with `meniscus describe POOL --remove`")
  end
  local learner = learner_of(self)
  return require "meniscus.describe.prior".fit(learner, gather(self.store, self.pool), described, self.pool)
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
  self.pool, self.kept = pool, nil
  return require "meniscus.viewing".report(pool, notes, self.store.folder)
end

---What a strategy would be given now, for inspection. `project.pool:names(round.items)` names its images.
---@return mn.Round
function Project:round()
  local learner = learner_of(self)
  local answers = gather(self.store, self.pool)
  return new_round(learner, answers, random(0, answers:count()))
end

---The best images to label now. The answer stays the same until a label arrives or the pool changes.
---@param count? integer 1 by default; there are fewer if the unanswered images run out
---@param strategy? mn.Strategy
---@return string[] names
function Project:next(count, strategy)
  count, strategy = option.count("the number of images", count or 1), strategies.load(strategy)
  local prior = strategy.name == "default" and prior_of(self)
  local learner, setting = learner_of(self), "strategy " .. strategy.name
  local revision, answers = self.store:revision(), gather(self.store, self.pool)
  local memory = json.decode(self.store:setting(setting) or "{}")
  local picked = prior and prior:first_examples(count) or indices {}
  for _, item in ipairs(picked) do
    answers:add(item)
  end

  -- One round is enough unless more is asked for than its shortlist holds.
  while #picked < count and answers:count() < #self.pool do
    local round = new_round(learner, answers, random(0, answers:count()), strategy.sample)
    local items = strategies.ask(strategy, round, count - #picked, memory, revision)
    if #items == 0 then
      break -- the rest belong to audits
    end
    for _, item in ipairs(items) do
      answers:add(item)
    end
    picked = indices.concat { picked, items }
  end
  local idle = strategy.idle and strategy.idle()
  if idle then
    notify("%s", idle)
  end
  if strategy.learn then
    self.store:set(setting, json.encode(memory))
  end
  return self.pool:names(picked)
end

---Records labels: all of them, or on any fault none. They are on disk when this returns.
---Besides a class, a label may be "can't tell" (or "?"), "bad image", or "no label" to withdraw one.
---@param labels string|table<string, string> labels by image name; or the path of a CSV with the columns file and
---label, of Label Studio's JSON, or of a folder with copies of the images in a subfolder for each class
---@return mn.Taught
function Project:teach(labels)
  return import.record(self.store, self.pool, require "meniscus.labels".read(self.pool, labels), self.author)
end

---The answers about the pool's images, without those that an audit drew. The classes come first, oldest first.
---@return mn.Label[]
function Project:labels()
  return require "meniscus.labels".list(self.store, self.pool)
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
  local labels = self:labels()
  require "meniscus.labels".write(self.pool, labels, path)
  return labels
end

---Labels each image with the name of the pool's subfolder that it is in.
---@return mn.Taught
function Project:teach_from_folders()
  local assignments = not self.pool.table and given_labels(self.pool) or {}
  if not assignments[1] then
    fail("%s has no images in subfolders, whose names would be the classes", self.pool.path)
  end
  return import.record(self.store, self.pool, assignments, self.author)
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
  require "meniscus.page"(self.store, self.pool, self.author, option.check(options, { "port", "open" }))
  if self.store:setting("view") ~= view then
    self.pool, self.kept = settings.peek(self.pool.path, { project = self.store.folder }), nil
  end
end

---The same project with only some of its images, so that it can be used before the rest are encoded.
---@param items mn.Indices|integer[]
---@return mn.Project
function Project:within(items)
  return setmetatable({ pool = self.pool:part(items), store = self.store, author = self.author }, Project)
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
---@return mn.Model
function Project:model()
  local _ <close> = workers.exactly() -- since an audit knows a model by its hash
  local prior = prior_of(self)
  if prior then
    prior:warn()
    ---@diagnostic disable-next-line: invisible
    return require "meniscus.model".of(prior, self.pool, self.store:setting("no event"))
  elseif descriptions.load(self.store) then
    notify("on a table, descriptions are not used until two described classes have labels, or come with --seen")
  end
  if not gather(self.store, self.pool).items[1] then
    local pool = text.shell_word(self.pool.path)
    fail("%s has no labels yet. Start with: meniscus next %s", self.pool.path, pool)
  end
  local learner = learner_of(self)
  local answers = gather(self.store, self.pool)
  if #answers.classes < 2 then
    local class = answers.classes[1] or fail("none of the labelled images in %s can be read", self.pool.path)
    notify('"%s" is the only class so far, so it is the answer for everything', class)
  end
  ---@diagnostic disable-next-line: invisible
  return require "meniscus.model".of(learner:classifier(answers), self.pool, self.store:setting("no event"))
end

---@class mn.TuneOptions
---@field undo? boolean goes back to the untuned weights instead
---@field iterations? integer 1,000 by default

---Tunes the project's GCN on its labels, starting from the untuned weights, and uses it from now on.
---```lua
---mn.droplets.write("frames", { count = 12 })
---local project = mn.open("frames", { encoder = "gcn" })
---project:teach_from_folders()
---print(project:tune { iterations = 10 })
---```
---@param options? mn.TuneOptions
---@return number? weighted_f1 on the few labels that chose the weights, so it is optimistic
function Project:tune(options)
  options = option.check(options, { "undo", "iterations" })
  local tuning, score = require "meniscus.project.tuning", nil
  if options.undo then
    tuning.forget(self.store)
  else
    tuning.check(self.store)
    self.pool:encode() -- which can renumber the items
    score = tuning.tune(self.store, self.pool, gather(self.store, self.pool), options.iterations)
  end
  self.pool, self.kept = settings.peek(self.pool.path, { project = self.store.folder }), nil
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
  local predictions = gather(self.store, self.pool):count() < #self.pool and self:predict()
  local answers, labelled = gather(self.store, self.pool), {}
  local classes = predictions and predictions.labels:lookup(predictions.classes) or {}
  for index, item in ipairs(answers.items) do
    classes[item], labelled[item] = answers.classes[answers.labels[index]], true
  end
  for _, item in ipairs(answers.skipped) do
    classes[item] = nil
  end
  local no_event = self.store:setting("no event")
  for item, class in pairs(no_event and classes or {}) do
    classes[item] = text.key(class) ~= text.key(no_event or "") and class or nil
  end
  return classes, labelled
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
  local learner = learner_of(self)
  return require "meniscus.learning.outlook"(learner, (gather(self.store, self.pool)))
end

---The labels that are likeliest to be wrong, judging by the others.
---@param count? integer 10 by default
---@return mn.Suspect[]
function Project:review(count)
  local learner = learner_of(self)
  count = option.count("the number of labels", count or 10)
  local suspects = require "meniscus.learning.review"(learner, gather(self.store, self.pool), count)
  for _, suspect in ipairs(suspects) do
    suspect.name = self.pool:names({ suspect.item })[1]
  end
  return suspects
end

---Groups of images that look like each other and like no labelled one. Each may be a class that has no label yet.
---@return string[][] groups of names
function Project:strangers()
  local learner, groups = learner_of(self), {}
  for index, items in ipairs(require "meniscus.learning.strangers"(learner, (gather(self.store, self.pool)))) do
    groups[index] = self.pool:names(items)
  end
  return groups
end

---Draws a random sample on which to judge the present model, and keeps it out of training for good.
---While the model stays the same this gives the same audit, which a larger `count` extends.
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
  return require "meniscus.audit".all(self.store)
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

return open
