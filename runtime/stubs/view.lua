---@meta meniscus.view

---Views: all that happens to an image between its file and an encoder.
---@class mn.view
local view = {}

---An intensity scale for each sample format, and resizing.
---@class mn.View
local View = {}

---Makes a view with no scales fixed, or the one that `view:text()` described.
---```lua
---local view = mn.view.new()
---view:set_scale("u16", 0, 4095)
---print(mn.view.new(view:text()):scale("u16"))
---```
---@param text? string
---@return mn.View
function view.new(text) end

---The view as JSON, which is the same for equal views.
---@return string
function View:text() end

---Fixes the values that count as black and as white in images of one sample format.
---@param format "u16"|"float"
---@param black number
---@param white number
function View:set_scale(format, black, white) end

---Fixes a format's scale, unless it has one, to a usual range that holds `low` to `high`.
---@param format mn.SampleFormat
---@param low number
---@param high number
function View:cover(format, low, high) end

---The values that count as black and as white, or nothing if each image still gets a scale of its own.
---@param format mn.SampleFormat
---@return number? black
---@return number? white
function View:scale(format) end

---What an encoder sees of an image: a tensor of 3 × height × width, from 0 to 1.
---```lua
---local image = mn.image.from_tensor(mn.tensor.zeros(30, 40), "u16")
---print(mn.view.new():apply(image, 4, 3))
---```
---@param image mn.Image
---@param width integer
---@param height integer
---@return mn.Tensor
function View:apply(image, width, height) end

---What an encoder sees of an image, as an 8-bit image for showing or saving.
---@param image mn.Image
---@param width integer
---@param height integer
---@return mn.Image
function View:render(image, width, height) end

---The foreground of what the view sees, with its holes filled: 255 on objects and 0 elsewhere.
---The light, the threshold and the polarity are found from the image unless the view fixes them.
---@param image mn.Image
---@return mn.Image mask of at most about half a megapixel
function View:silhouette(image) end

---Releases the view now, without waiting for the collector.
function View:free() end

return view
