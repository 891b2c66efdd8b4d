---@meta meniscus.shadowgraph

---Draws a jet of liquid from its geometry. `mn.droplets` works that out from process settings.
---@class mn.shadowgraph
local shadowgraph = {}

---A jet that leaves a nozzle at the top of the frame. Lengths are in pixels, and what is left out is 0.
---@class mn.DropletScene
---@field width integer
---@field height integer
---@field nozzle_x number the middle of the orifice
---@field nozzle_y number
---@field nozzle_radius? number
---@field orifice_radius number
---@field length number from the orifice to the middle of the head
---@field tilt? number pixels to the right for each pixel down
---@field head_radius number
---@field ligament_radius number
---@field ripple? number the ligament's swelling, as a share of its radius
---@field ripple_phase? number in radians
---@field exit_gap? number the length of a break at the nozzle
---@field middle_gap? number the length of a break within the ligament
---@field front_gap? number the length of a break at the head
---@field middle? number where the middle break lies, as a share of the ligament's length
---@field exit_necking? number how far the ligament has thinned at the nozzle, if it holds there, from 0 to 1
---@field front_necking? number the same at the head
---@field light number the brightness in the middle of the frame, from 0 to 1
---@field slope_x? number the share by which the light changes from left to right
---@field slope_y? number the same from top to bottom
---@field vignette? number the share of the light that the corners lose
---@field shade? number the share of the light that a soft, round shadow takes at its middle
---@field shade_x? number
---@field shade_y? number
---@field shade_radius? number
---@field blur number a standard deviation
---@field noise? number a standard deviation of brightness

---Draws a scene as an 8-bit grey image. Only the noise is random.
---@param scene mn.DropletScene
---@param random mn.Random
---@return mn.Image
function shadowgraph.draw(scene, random) end

return shadowgraph
