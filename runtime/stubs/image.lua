---@meta meniscus.image

---Images: reading them, filtering them, and finding and measuring the objects in them.
---A mask is an 8-bit grey image that is 0 on the background. The top left pixel is at 0, 0.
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

---The side of a pixel in micrometres, for a crop that `mn.cut` was given a scale for.
---@return number?
function Image:um_per_px() end

---A rectangle of the image, which must lie within it.
---@param left integer
---@param top integer
---@param width integer
---@param height integer
---@return mn.Image
function Image:crop(left, top, width, height) end

---The image at another size, by antialiased bicubic interpolation.
---@param width integer
---@param height integer
---@return mn.Image
function Image:resize(width, height) end

---The mean of the channels, as an image of floats.
---@return mn.Image
function Image:grey() end

---A filtered copy in the same format. The image's edge is taken to repeat outwards.
---On a mask, "minimum" erodes, "maximum" dilates, "opening" removes small objects and "closing" bridges gaps.
---```lua
---local noisy = mn.image.from_tensor(mn.random(1):uniform(40, 60))
---print(noisy:filter("gaussian", 2):range())
---```
---@param kind "box"|"gaussian"|"median"|"minimum"|"maximum"|"opening"|"closing"
---@param radius number of a square of 2 × radius + 1 pixels a side; for "gaussian", the standard deviation
---@return mn.Image
function Image:filter(kind, radius) end

---The value that best parts the pixels into a dark and a bright group, by Otsu's method.
---@return number
function Image:otsu() end

---@class mn.ThresholdOptions
---@field level? number Otsu's unless given; with a radius, an offset from the local mean, 0 unless given
---@field radius? integer compare each pixel with the mean of the square around it
---@field dark? boolean mark the pixels that are not above the level

---The mask of the pixels above a level.
---@param options? mn.ThresholdOptions
---@return mn.Image mask
function Image:threshold(options) end

---A mask with the background that its objects enclose added to them.
---@return mn.Image mask
function Image:fill_holes() end

---Numbers a mask's objects from 1, in reading order. Pixels that touch at a corner are one object.
---@return mn.Image numbers floats, 0 on the background
function Image:regions() end

---A value for each object, in pixels.
---@class mn.Measures
---@field x mn.Tensor of the centroid
---@field y mn.Tensor
---@field left mn.Tensor of the bounding box
---@field top mn.Tensor
---@field width mn.Tensor
---@field height mn.Tensor
---@field area mn.Tensor
---@field diameter mn.Tensor of the disc with the same area
---@field feret mn.Tensor the greatest distance between two points
---@field perimeter mn.Tensor by Crofton's formula in four directions
---@field major_axis mn.Tensor of the ellipse with the same second moments
---@field minor_axis mn.Tensor
---@field thickness mn.Tensor the diameter of the largest disc inside
---@field eccentricity mn.Tensor of that ellipse
---@field elongation mn.Tensor length over width, from 1
---@field roundness mn.Tensor 4π × area / perimeter², up to 1
---@field solidity mn.Tensor the share of its convex hull that it fills
---@field touches_edge mn.Tensor 1 or 0

---Measures each object of a mask, in the order of `regions`.
---```lua
---local frame = mn.droplets.draw({ back_pressure = -4.5, dwell_voltage = 50, dwell_time = 30 }, mn.random(1))
---local mask = frame:filter("median", 1):threshold { dark = true }:fill_holes()
---print(mask:measure().area)
---frame:outline(mask):save("found.png")
---```
---@return mn.Measures
function Image:measure() end

---A colour copy of an 8-bit image, with a line around each object of a mask.
---@param mask mn.Image
---@param colours? integer[] as 0xRRGGBB, which the objects take in turn
---@return mn.Image
function Image:outline(mask, colours) end

---A number that is the same for images with the same samples, and all but surely differs otherwise.
---@return integer
function Image:checksum() end

---Writes a PNG file with the same samples. An image of floats must go through `view:render` first.
---@param path string
function Image:save(path) end

---Releases the pixels now, without waiting for the collector.
function Image:free() end

return image
