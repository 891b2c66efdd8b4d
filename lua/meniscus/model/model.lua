local crops = require "meniscus.cut.folder"
local descriptions = require "meniscus.describe.descriptions"
local fail = require "meniscus.fail"
local json = require "meniscus.host.json"
local new_predictions = require "meniscus.model.predictions"
local new_reasons = require "meniscus.model.reasons"
local notify = require "meniscus.notify"
local option = require "meniscus.options"
local pools = require "meniscus.pool"
local spare = require "meniscus.disk.spare"
local spelling = require "meniscus.spelling"
local tensor = require "meniscus.tensor"
local text = require "meniscus.text"
local views = require "meniscus.view"

---Everything that maps an image to an answer.
---@class mn.Model
---@field classes string[]
---@field package native mn.native.Model
---@field package encoder? string|mn.Encoder
---@field package language_encoder? string|mn.Encoder
local Model = {}
Model.__index = Model

---@param core mn.native.Model
---@param encoder? string|mn.Encoder
---@param language_encoder? string|mn.Encoder
---@return mn.Model
local function new_model(core, encoder, language_encoder)
  local self = { native = core, encoder = encoder, language_encoder = language_encoder }
  self.classes = json.decode(core:text("classes") or "[]")
  return setmetatable(self, Model)
end

---@param self mn.Model
---@param source any what `mn.encoder.open` takes
---@param prefix string of the texts that name the encoder
---@return mn.Encoder
local function open_encoder(self, source, prefix)
  local name, weights = self.native:text(prefix .. "encoder"), self.native:text(prefix .. "encoder_weights")
  local precision = self.native:text(prefix .. "precision")
  local holder = not source and self.native:holder()
  if not holder and not source then
    require "meniscus.encoder".download(name, "export the model again with --with-encoder, where there is a network")
  end
  local encoder = holder and require "meniscus.native.encoder".open(name or "", precision or "", holder)
    or require "meniscus.encoder".open(source or name, { precision = precision })
  if encoder:weights() ~= weights then
    fail("%s has other weights than the model's encoder, %s (%.12s)", holder or encoder:name(), name, weights)
  end
  return encoder
end

---@param self mn.Model
---@return mn.Encoder? encoder only for images with descriptions
local function language_encoder(self)
  if self.native:text("prior_encoder") and type(self.language_encoder) ~= "userdata" then
    self.language_encoder = open_encoder(self, self.language_encoder, "prior_")
  end
  return self.native:text("prior_encoder") and self.language_encoder --[[@as mn.Encoder]]
end

---@param self mn.Model
---@return mn.Encoder
---@return mn.View
local function image_reader(self)
  if not self.native:text("encoder") then
    fail("this model was made from a table of features, so it reads .csv and .npy files, not images")
  elseif type(self.encoder) ~= "userdata" then
    self.encoder = open_encoder(self, self.encoder or self.native:gcn(), "")
  end
  return self.encoder --[[@as mn.Encoder]], views.new(self.native:text("view"))
end

---What makes the model's features from an image. The encoders are loaded once.
---@return mn.View view
---@return mn.Encoder encoder
---@return mn.Encoder? language_encoder if it has descriptions
function Model:readers()
  local encoder, view = image_reader(self)
  return view, encoder, language_encoder(self)
end

---Where the model's features are in a table, which may have its columns in another order.
---@param self mn.Model
---@param pool mn.Pool
---@return integer[]?
local function columns_in(self, pool)
  local wanted, given = self.native:text("columns"), pool.table and pool.table.columns
  if not wanted or not given or wanted == json.encode(given) then
    return nil
  end
  local places, columns = {}, {}
  for place, heading in ipairs(given) do
    local key = text.key(heading)
    places[key] = places[key] and fail('%s has two columns "%s"', pool.path, heading) or place
  end
  for index, heading in ipairs(json.decode(wanted)) do
    columns[index] = places[text.key(heading)] or fail('%s lacks the column "%s"', pool.path, heading)
  end
  return columns
end

---A pool of images is opened again unless it has been encoded just as the model expects.
---@param self mn.Model
---@param source any
---@return mn.Pool
local function pool_of(self, source)
  local pool = type(source) == "table" and source.native and source
  if pool and pool.table then
    return pool
  elseif not pool and (type(source) ~= "string" or pools.is_table(source)) then
    return pools.open(source)
  end
  local encoder, view = image_reader(self)
  if pool and pool.encoder and pool.encoder:recipe() == encoder:recipe() and pool.view:text() == view:text() then
    return pool
  end
  local opened = pools.open(pool and pool.path or source, { encoder = encoder, view = view })
  opened.grouping = pool and pool.grouping or { pattern = self.native:text("group") }
  return opened
end

---@param self mn.Model
---@param names any
---@return mn.Tensor mask 1 for each class that is named
local function mask_of(self, names)
  if type(names) ~= "table" or not names[1] then
    fail("`only` must be a list of classes")
  end
  local mask, find = tensor.zeros(#self.classes), descriptions.finder(self.classes)
  for _, name in ipairs(names) do
    name = tostring(name)
    mask[find(name) or fail('there is no class "%s"%s', name, spelling.hint(name, self.classes))] = 1
  end
  return mask
end

---@class mn.PredictOptions
---@field only? string[] chooses among these classes alone

---Classifies a folder of images, one image, or a table of features.
---@param source string|mn.Tensor|mn.Pool
---@param options? mn.PredictOptions
---@return mn.Predictions
function Model:predict(source, options)
  local only = option.check(options, { "only" }).only
  local mask, pool = only and mask_of(self, only), pool_of(self, source)
  local columns, second = columns_in(self, pool), language_encoder(self)
  if second and pool.table then
    fail("this model's descriptions read images, and %s is a table of features", pool.path)
  end
  local learnt = self.native:text("unit")
  local unit = learnt and crops.unit(pool.path)
  if unit and unit ~= learnt then
    local words = "the model learnt sizes in %s, but those of %s are in %s, so its answers may be wrong. "
    notify(words .. "Cut both with --um-per-px, or neither.", learnt, pool.path, unit)
  end
  local embed = second and require "meniscus.describe.language".embedder(pool, second)
  local function features_of(items)
    local features = pool:features(items)
    return embed and tensor.concat({ features, embed(items) }, 2) or columns and features:take(columns, 2) or features
  end

  local predictions = new_predictions(pool, self.classes, self.native:text("no_event"), function(items)
    local probabilities, novelty = self.native:predict(features_of(items))
    local kept = mask and probabilities:maximum(1e-37) * mask
    return kept and kept / kept:sum(2, true) * probabilities:sum(2, true) or probabilities, novelty
  end)
  local described = self.native:text("descriptions")
  if described then
    predictions.reasons = new_reasons(json.decode(described), predictions.labels, function(items)
      return self.native:explain(features_of(items))
    end)
  end
  return predictions
end

---Follows a folder, and classifies each image once, when it is finished. Nothing is added to the cache.
---A loop `for predictions in model:watch(folder) do` goes on until it is left.
---```lua
---mn.droplets.write("frames", { count = 12 })
---local project = mn.open("frames", { encoder = "shape" })
---project:teach_from_folders()
---for predictions in project:model():watch("frames", { interval = 0.1, patience = 1 }) do
---  predictions:write(io.stdout)
---  break
---end
---```
---@param folder string
---@param options? mn.WatchOptions
---@return mn.Watch
function Model:watch(folder, options)
  -- So that a fault shows now, and not when the first image comes.
  self:readers()
  local _ = type(options) == "table" and options.only and mask_of(self, options.only)
  return require "meniscus.watch"(self, folder, options)
end

---Classifies one image that is already in memory.
---@param image mn.Image
---@return string class
---@return number confidence
---@return number novelty above 1, the image is unlike those that the model learnt from
function Model:classify(image)
  local encoder, view = image_reader(self)
  local second = language_encoder(self)
  local features = tensor.concat { encoder:encode(image, view), second and second:encode(image, view) }
  local probabilities, novelty = self.native:predict(features:reshape(1, -1))
  return self.classes[probabilities:argmax()], probabilities:max(), novelty:max()
end

---@class mn.EvidenceOptions
---@field class? string by default, the one that is predicted

---Where in an image the evidence for its class lies. Only models on DINOv2, the default encoder, can tell.
---@param image mn.Image|string or its file
---@param options? mn.EvidenceOptions
---@return mn.Evidence
function Model:evidence(image, options)
  local class = option.check(options, { "class" }).class
  local chosen = class and mask_of(self, { class }):argmax()
  local encoder, view = image_reader(self)
  image = type(image) == "string" and require "meniscus.image".read(image) or image --[[@as mn.Image]]
  local features, boxes = encoder:dissect(image, view)
  local second = language_encoder(self)
  if second then
    features = tensor.concat({ features, tensor.ones(#features):outer(second:encode(image, view)) }, 2)
  end
  local chances = self.native:predict(features, true):maximum(1e-37):transpose()
  chosen = chosen or chances:transpose()[1]:argmax()
  local others = tensor.range(#chances):ne(chosen):reshape(-1, 1)
  local odds = chances[chosen]:log() - (chances * others):sum(1):maximum(1e-37):log()
  return require "meniscus.model.evidence"(image, self.classes[chosen], odds, boxes)
end

---Saves each image of a pool as `NAME.png`, with the evidence for its class laid over it.
---@param pool mn.Pool
---@param path string a folder
function Model:save_evidence(pool, path)
  image_reader(self)
  require "meniscus.disk.keep_apart"(path, pool.path)
  for item = 1, #pool do
    local image <close> = pool:image(item)
    local overlay <close> = self:evidence(image):overlay()
    local file = ("%s/%s.png"):format(path, pool:names({ item })[1]:gsub("#", "_"))
    require "meniscus.folders".make(file:match("^.*/"))
    overlay:save(file)
  end
end

---@class mn.ExportOptions
---@field with_encoder? boolean puts the encoder's weights in the file too, for a machine with no network

---Saves the model as one safetensors file. It replaces an earlier model, but no other kind of file.
---@param path string
---@param options? mn.ExportOptions
function Model:save(path, options)
  local with_encoder = option.check(options, { "with_encoder" }).with_encoder
  if type(path) ~= "string" or pools.is_table(path) then
    fail("a model needs a file name such as model.safetensors, not %s", tostring(path))
  end
  spare(path, "....\0\0\0\0{", "a model") -- safetensors: the length of its header, and then that JSON
  if not with_encoder or not self.native:text("encoder") then
    self.native:save(path)
  elseif self.native:holder() then
    self.native:save_with_encoders(path)
  else
    local second = language_encoder(self)
    self.native:save_with_encoders(path, image_reader(self):name(), second and second:name())
  end
end

---A SHA-256 that changes whenever the model does.
---@return string
function Model:hash()
  return self.native:hash()
end

---@return string
function Model:__tostring()
  local reads, classes = self.native:text("encoder") or "a table of features", text.count(#self.classes, "class")
  return ("a model on %s, for %s: %s"):format(reads, classes, table.concat(self.classes, ", "))
end

return new_model
