---@meta

---Turns sentences into vectors. `mn.encoder.text("siglip" | "bert" | hub name | folder)` opens one.
---@class mn.TextEncoder
local TextEncoder = {}

---@class mn.EmbedOptions
---@field words? string[] for BERT, a word or phrase of each sentence: the vector is the mean over its word pieces

---A vector for each sentence, not scaled to unit length. SigLIP's are compared, by cosine, with the first block of
---`mn.encoder.open("siglip")`.
---@param sentences string[]
---@param options? mn.EmbedOptions
---@return mn.Tensor vectors a row for each sentence
function TextEncoder:embed(sentences, options) end

---The numbers that the model knows a sentence's tokens by.
---@param sentence string
---@return integer[]
function TextEncoder:tokens(sentence) end

---SigLIP's scale and bias: scale × cosine + bias is the log odds that a sentence describes an image.
---@return number scale
---@return number bias
function TextEncoder:logit() end

---The length of a vector.
---@return integer
function TextEncoder:width() end

---The name that opens this encoder again.
---@return string
function TextEncoder:name() end

---The SHA-256 of the weights.
---@return string
function TextEncoder:weights() end
