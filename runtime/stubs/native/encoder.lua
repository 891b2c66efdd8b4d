---@meta meniscus.native.encoder

---Turns images into features.
---@class mn.Encoder
local Encoder = {}

---A run of features that belong together.
---@class mn.FeatureBlock
---@field name string
---@field width integer
---@field kind "embedding"|"measures"|"aspect"|"size"
---@field of_objects? boolean the images are crops, so their size is that of their objects

---The features of one image, block after block.
---@param image mn.Image
---@param view? mn.View what happens between the file and the encoder
---@return mn.Tensor features
function Encoder:encode(image, view) end

---An image's features, and then the same without each of its parts in turn. `model:evidence` rests on it.
---@param image mn.Image
---@param view mn.View
---@return mn.Tensor features
---@return mn.Tensor boxes the left, top, width and height and share of the credit: of all that is seen, then by part
function Encoder:dissect(image, view) end

---The blocks that the features fall into. The last holds the logarithms of the image's short and long sides.
---@return mn.FeatureBlock[]
function Encoder:blocks() end

---The name that opens this encoder again. A folder's is its absolute path.
---@return string
function Encoder:name() end

---The SHA-256 of the weights, or "" if there are none.
---@return string
function Encoder:weights() end

---A copy of the encoder's network, if it is a GCN.
---@return mn.Gcn?
function Encoder:gcn() end

---The precision that the encoder computes in.
---@return "float32"|"int8"
function Encoder:precision() end

---A short text that changes whenever the features would.
---@return string
function Encoder:recipe() end

---Frees the encoder's memory now.
function Encoder:free() end

---The core's encoders. `mn.encoder` adds defaults and downloads.
---@class mn.native.encoder
local encoder = {}

---Opens an encoder whose files are at hand.
---@param name string|mn.Gcn
---@param precision string
---@param holder? string an exported model that holds the encoder
---@return mn.Encoder
function encoder.open(name, precision, holder) end

---Where the files of a model of this name belong.
---@param name string
---@return string path
function encoder.folder(name) end

---Raises if a `config.json` describes a model that cannot be run.
---@param path string
---@param for_text? boolean rather than for images
---@return string type
function encoder.check_config(path, for_text) end

return encoder
