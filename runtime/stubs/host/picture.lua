---@meta meniscus.host.picture

---Pictures in the terminal, through chafa.
---@class mn.host.picture
local picture = {}

---The best protocol that the terminal named by the environment is known to have.
---@return "kitty"|"iterm2"|"sixel"|"blocks"
function picture.protocol() end

---The size of the window on standard output, with usual values for what it does not tell.
---@return integer columns
---@return integer rows
---@return integer cell_width in pixels
---@return integer cell_height
function picture.window() end

---The escape sequences that draw a canvas in a block of cells.
---@param canvas mn.host.Canvas
---@param protocol string as from `picture.protocol`
---@param columns integer
---@param rows integer
---@param cell_width integer
---@param cell_height integer
---@return string
function picture.encode(canvas, protocol, columns, rows, cell_width, cell_height) end

return picture
