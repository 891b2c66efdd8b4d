local fail = require "meniscus.fail"
local hub = require "meniscus.hub"
local lfs = require "lfs"
local native = require "meniscus.native.encoder"
local options = require "meniscus.options"

---Encoders turn an image into features: a pretrained DINOv2 network, `shape`, which measures silhouettes, or a GCN.
---@class mn.encoder
---@field DEFAULT string the encoder that is used unless another is named
local encoder = { DEFAULT = "facebook/dinov2-small" }

---@class mn.EncoderOptions
---@field precision? "fastest"|"float32"|"int8" `MENISCUS_PRECISION` unless given, else the fastest that runs correctly

local BUILT_IN = { shape = true, gcn = true, ["gcn-geometry"] = true }

local function is_folder(name)
  return lfs.attributes(name, "mode") == "directory"
end

local function full_name(name)
  if name == nil then
    return encoder.DEFAULT
  elseif type(name) ~= "string" then
    fail("an encoder's name must be a string, not a %s", type(name))
  end
  return name:match("^dinov2%-%l+$") and not is_folder(name) and "facebook/" .. name or name
end

---Whether an encoder can be opened without a download.
---@param name? string as for `mn.encoder.open`
---@return boolean
function encoder.is_ready(name)
  name = full_name(name)
  return BUILT_IN[name] or is_folder(name) or hub.is_complete(native.folder(name))
end

---Opens an encoder, first downloading its weights if this machine lacks them.
---```lua
---local encoder = mn.encoder.open("shape")
---print(encoder, encoder:blocks()[1].width)
---```
---@param name? string|mn.Gcn "shape", "gcn", "gcn-geometry", a hub's name or a model's folder; DINOv2-small unless given
---@param settings? mn.EncoderOptions
---@return mn.Encoder
function encoder.open(name, settings)
  name = type(name) == "userdata" and name or full_name(name)
  local precision = options.check(settings, { "precision" }).precision
    or (os.getenv("MENISCUS_PRECISION") or ""):match(".+")
    or "fastest"
  if type(name) == "string" and not encoder.is_ready(name) then
    native.open("shape", precision) -- refuses a misspelt precision before the wait
    hub.fetch(name, native.folder(name), native.check_config)
  end
  return native.open(name, precision)
end

return encoder
