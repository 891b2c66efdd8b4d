local fail = require "meniscus.fail"
local hub = require "meniscus.encoder.hub"
local lfs = require "lfs"
local native = require "meniscus.native.encoder"
local option = require "meniscus.options"

---Encoders turn an image into features, or a sentence into a vector.
---@class mn.encoder
---@field DEFAULT string the encoder that is used unless another is named
---@field NAMES string[] the short names of the encoders of images
local encoder = {
  DEFAULT = "facebook/dinov2-small",
  NAMES = { "dinov2-small", "dinov2-base", "dinov2-large", "siglip", "resnet-50", "shape", "gcn", "gcn-geometry" },
}

---@class mn.EncoderOptions
---@field precision? "fastest"|"float32"|"int8" `MENISCUS_PRECISION` unless given, else the fastest that runs correctly

local BUILT_IN = { shape = true, gcn = true, ["gcn-geometry"] = true }
local SHORT_NAMES = {
  bert = "google-bert/bert-base-uncased",
  siglip = "google/siglip-base-patch16-224",
  ["resnet-50"] = "microsoft/resnet-50",
}

local function is_folder(name)
  return lfs.attributes(name, "mode") == "directory"
end

local function is_from_hub(name)
  return type(name) == "string" and not BUILT_IN[name] and not is_folder(name)
end

local function full_name(name)
  if name == nil then
    return encoder.DEFAULT
  elseif type(name) ~= "string" then
    fail("an encoder's name must be a string, not a %s", type(name))
  elseif is_folder(name) then
    return name
  end
  return SHORT_NAMES[name] or name:match("^dinov2%-%l+$") and "facebook/" .. name or name
end

local function precision_of(options)
  local precision = option.check(options, { "precision" }).precision
    or (os.getenv("MENISCUS_PRECISION") or ""):match(".+")
    or "fastest"
  native.open("shape", precision) -- refuses a misspelt one before any download
  return precision
end

---Whether an encoder can be opened without a download.
---@param name? string as for `mn.encoder.open` or `mn.encoder.text`
---@return boolean
function encoder.is_ready(name)
  name = full_name(name)
  return not is_from_hub(name) or hub.is_complete(native.folder(name))
end

---Downloads the weights of an encoder of images, unless this machine has them or it needs none.
---@param name? string as for `mn.encoder.open`
---@param alternative? string what the error advises if that fails, besides bringing the files by hand
function encoder.download(name, alternative)
  name = full_name(name)
  if is_from_hub(name) then
    hub.fetch(name, native.folder(name), native.check_config, alternative)
  end
end

---Opens an encoder, first downloading its weights if this machine lacks them. The other short names are "siglip",
---"resnet-50", and three that need no download: "shape", "gcn" and "gcn-geometry".
---```lua
---local encoder = mn.encoder.open("shape")
---print(encoder, encoder:blocks()[1].width)
---```
---@param name? string|mn.Gcn "dinov2-small" unless given, a name on the hub, or a model's folder
---@param options? mn.EncoderOptions
---@return mn.Encoder
function encoder.open(name, options)
  if type(name) ~= "userdata" then
    name = full_name(name)
  end
  local precision = precision_of(options)
  if type(name) == "string" then
    encoder.download(name, name == encoder.DEFAULT and "use --encoder shape, which needs no download" or nil)
  end
  local opened = native.open(name --[[@as string|mn.Gcn]], precision)
  if is_from_hub(name) then
    ---@cast name string
    hub.check(name, native.folder(name), opened:weights())
  end
  return opened
end

---Opens an encoder of sentences, first downloading its weights if this machine lacks them.
---@param name? string "siglip" unless given; "bert", a hub's name or a model's folder
---@param options? mn.EncoderOptions text is never computed in int8, which here means the fastest
---@return mn.TextEncoder
function encoder.text(name, options)
  name = full_name(name or "siglip")
  if not (name:find("/") or is_folder(name)) then
    fail('unknown text encoder "%s": give "siglip", "bert", a name on the hub or a model\'s folder', name)
  end
  local precision, folder = precision_of(options), native.folder(name)
  if is_from_hub(name) then
    hub.fetch(name, folder, function(path)
      return native.check_config(path, true)
    end)
  end
  return require "meniscus.encoder.text"(name, folder, precision)
end

return encoder
