---@meta meniscus.native.text_encoder

---A network that turns tokens into vectors.
---@class mn.native.TextTower
local TextTower = {}

---@class mn.native.TextFacts
---@field name string
---@field type "bert"|"siglip"
---@field weights string
---@field precision "float32"|"bfloat16"|"int16"
---@field width integer
---@field longest integer the most tokens in a sentence
---@field scale number of the logit, or 0
---@field bias number

---@return mn.native.TextFacts
function TextTower:facts() end

---A row for each sentence: the mean over a span of its tokens.
---@param sentences integer[][]
---@param firsts integer[] where each span starts
---@param lasts integer[] and ends
---@return mn.Tensor
function TextTower:embed(sentences, firsts, lasts) end

---Frees the network's memory now.
function TextTower:free() end

---The core's text encoders. `mn.encoder.text` adds tokenizers and downloads.
---@class mn.native.text_encoder
local text_encoder = {}

---@param name string
---@param precision string
---@return mn.native.TextTower
function text_encoder.open(name, precision) end

return text_encoder
