---@meta meniscus.image

---Images: reading them from files, and turning them into tensors and back.
---@class mn.image
local image = {}

---How an image's samples are stored: 8 bits, 16 bits, or floats.
---@alias mn.SampleFormat "u8"|"u16"|"float"

---Upright and opaque pixels, with the values that their file gave them.
---@class mn.Image
local Image = {}

---Reads a PNG, JPEG, TIFF, BMP, PBM, PGM or PPM file, whatever its name.
---```lua
---mn.image.from_tensor(mn.tensor.zeros(30, 40), "u8"):save("black.png")
---print(mn.image.read("black.png"))
---```
---@param path string
---@param page? integer of a multi-page TIFF; 1 unless given
---@return mn.Image
function image.read(path, page) end

---The number of images in a file, which is 1 for all but a multi-page TIFF.
---@param path string
---@return integer
function image.pages(path) end

---Whether a file is meant as an image, by its extension or else by its first bytes. It may still be damaged.
---@param path string
---@return boolean
function image.is_meant(path) end

---Makes an image from a tensor of height × width, or of height × width × 3 for colour.
---Values keep their meaning: "u8" rounds and clamps them to 0..255, and "u16" to 0..65535.
---@param tensor mn.Tensor
---@param format? mn.SampleFormat "float" unless given
---@return mn.Image
function image.from_tensor(tensor, format) end

---The samples as a tensor of height × width, or of height × width × 3 for colour.
---@return mn.Tensor
function Image:to_tensor() end

---The width and height in pixels, and the number of channels.
---@return integer width
---@return integer height
---@return integer channels 1 for grey, 3 for colour
function Image:size() end

---How the samples are stored.
---@return mn.SampleFormat
function Image:format() end

---The least and the greatest sample.
---@return number low
---@return number high
function Image:range() end

---Writes a PNG file with the same samples. An image of floats must go through `view:render` first.
---@param path string
function Image:save(path) end

---Releases the pixels now, without waiting for the collector.
function Image:free() end

return image
