---@meta meniscus.view

---Views: all that happens to an image between its file and an encoder.
---@class mn.view
---@field LONGEST_CROP integer the most pixels on a side of a crop that follows the objects
local view = {}

---An intensity scale for each sample format, the steps that pick out what matters, and resizing.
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

---Lengths are in the image's own pixels. `false` removes a step.
---@class mn.ViewSteps
---@field region? integer[]|false the part to look at: left, top, width and height
---@field mask? mn.Image|false hides what is black in it
---@field background? mn.Image|false is subtracted
---@field flatten? boolean even out the light
---@field polarity? "dark"|"bright"|"auto"|false whether objects are darker than their background
---@field threshold? number|false the contrast, from 0 to 1, that an object must reach
---@field rig? integer|false erase what is attached to the edge and at least this wide
---@field silhouette? boolean show the objects as white on black, with their holes filled
---@field follow? integer[]|false the width and height of a crop that follows the objects

---A copy of the view with some steps changed.
---```lua
---local frame = mn.droplets.draw({ back_pressure = -4.5, dwell_voltage = 50, dwell_time = 30 }, mn.random(1))
---mn.view.new():with { rig = 50, silhouette = true, follow = { 120, 260 } }:render(frame):save("liquid.png")
---```
---@param options mn.ViewSteps
---@return mn.View
function View:with(options) end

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
---@param width? integer that of what the view sees, unless given
---@param height? integer
---@return mn.Image
function View:render(image, width, height) end

---The foreground of what the view sees, with its holes filled: 255 on objects and 0 elsewhere.
---The light, the threshold and the polarity are found from the image unless the view fixes them.
---@param image mn.Image
---@return mn.Image mask shrunk to about half a megapixel at most, unless the view follows objects
function View:silhouette(image) end

---How plainly an image shows objects. Contrast is the share of the light that is taken away.
---@class mn.ViewFacts
---@field polarity "dark"|"bright"
---@field contrast number of the strongest object
---@field noise number the background's standard deviation, as a contrast
---@field rig number the share of the region that was erased as rig
---@field area number the pixels of the region that the mask leaves

---The same foreground at full resolution, where it lies in the whole image. These are the objects that `mn.cut` cuts.
---@param image mn.Image
---@param least_area? integer leave out objects of fewer pixels
---@return mn.Image mask
---@return mn.ViewFacts
function View:objects(image, least_area) end

---Releases the view now, without waiting for the collector.
function View:free() end

return view
