local fail = require "meniscus.fail"
local json = require "meniscus.host.json"
local native = require "meniscus.native.model"
local new_predictions = require "meniscus.model.predictions"
local options = require "meniscus.options"
local pools = require "meniscus.pool"
local text = require "meniscus.text"
local views = require "meniscus.view"

---Trained classifiers, which need no project.
---@class mn.model
local models = {}

---Everything that maps an image to an answer.
---@class mn.Model
---@field classes string[]
---@field package native mn.native.Model
---@field package encoder? string|mn.Encoder
local Model = {}
Model.__index = Model

---@param core mn.native.Model
---@param encoder? string|mn.Encoder
---@return mn.Model
local function wrap(core, encoder)
  return setmetatable({ native = core, classes = json.decode(core:text("classes") or "[]"), encoder = encoder }, Model)
end

---@class mn.ModelOptions
---@field encoder? string a folder with a copy of the model's encoder, for a machine with no network

---Loads an exported model.
---```lua
---mn.droplets.write("frames", { count = 20 })
---local project = mn.open("frames", { encoder = "shape" })
---project:teach_from_folders()
---project:export("model.safetensors")
---print(mn.model.load("model.safetensors"):predict("frames"))
---```
---@param path string
---@param given? mn.ModelOptions
---@return mn.Model
function models.load(path, given)
  return wrap(native.load(path), options.check(given, { "encoder" }).encoder)
end

---@private
---@param classifier mn.Classifier
---@param pool mn.Pool that it was fitted on
---@param no_event? string
---@return mn.Model
function models.of(classifier, pool, no_event)
  local encoder, texts = pool.encoder, { no_event = no_event, group = pool.grouping.pattern }
  if encoder then
    texts.encoder, texts.encoder_weights, texts.precision = encoder:name(), encoder:weights(), encoder:precision()
    texts.view = pool.view:text()
    local gcn = encoder:gcn()
    if gcn then
      texts["gcn.first"], texts["gcn.second"] = table.unpack(gcn:layers())
    end
  else
    texts.columns = pool.table.columns and json.encode(pool.table.columns)
  end
  return wrap(classifier:model(texts), encoder)
end

---@param self mn.Model
---@return mn.Encoder
---@return mn.View
local function image_reader(self)
  local name, weights = self.native:text("encoder"), self.native:text("encoder_weights")
  if not name then
    fail("this model was made from a table of features, so it reads .csv and .npy files, not images")
  elseif type(self.encoder) ~= "userdata" then
    local precision = self.native:text("precision")
    local source = self.encoder --[[@as string?]] or self.native:gcn() or name
    local encoder = require "meniscus.encoder".open(source, { precision = precision })
    if encoder:weights() ~= weights then
      fail("%s has other weights than the model's encoder, %s (%.12s)", encoder:name(), name, weights)
    end
    self.encoder = encoder
  end
  return self.encoder --[[@as mn.Encoder]], views.new(self.native:text("view"))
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

---Classifies a folder of images, one image, or a table of features.
---@param source string|mn.Tensor|mn.Pool
---@return mn.Predictions
function Model:predict(source)
  local pool = pool_of(self, source)
  local columns = columns_in(self, pool)
  return new_predictions(pool, self.classes, self.native:text("no_event"), function(items)
    local features = pool:features(items)
    return self.native:predict(columns and features:take(columns, 2) or features)
  end)
end

---Classifies one image that is already in memory.
---@param image mn.Image
---@return string class
---@return number confidence
function Model:classify(image)
  local encoder, view = image_reader(self)
  local probabilities = self.native:predict(encoder:encode(image, view):reshape(1, -1))
  return self.classes[probabilities:argmax()], probabilities:max()
end

---Saves the model as one safetensors file.
---@param path string
function Model:save(path)
  if pools.is_table(path) then
    fail("%s is the name of a table; give the model one such as model.safetensors", path)
  end
  self.native:save(path)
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

return models
