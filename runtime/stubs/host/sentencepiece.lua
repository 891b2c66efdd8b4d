---@meta meniscus.host.sentencepiece

---A SentencePiece model.
---@class mn.host.Pieces
local Pieces = {}

---The tokens of a text, as the model numbers them.
---@param text string
---@return integer[]
function Pieces:encode(text) end

---The token of one piece, or the token for anything unknown.
---@param piece string
---@return integer
function Pieces:token(piece) end

---Frees the model's memory now.
function Pieces:free() end

---Google's SentencePiece.
---@class mn.host.sentencepiece
local sentencepiece = {}

---@param path string
---@return mn.host.Pieces
function sentencepiece.open(path) end

return sentencepiece
