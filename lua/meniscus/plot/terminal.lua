-- Pictures in the terminal.
local fail = require "meniscus.fail"
local picture = require "meniscus.host.picture"
local process = require "meniscus.host.process"
local spelling = require "meniscus.spelling"

local terminal = {}

local CHOICES = { "kitty", "iterm2", "sixel", "blocks", "none" }

local function chosen_protocol()
  local wish = (os.getenv("MENISCUS_GRAPHICS") or ""):lower()
  for _, choice in ipairs(CHOICES) do
    if wish == choice then
      return choice
    end
  end
  local name = os.getenv("TERM") or ""
  if wish ~= "" then
    fail('MENISCUS_GRAPHICS cannot be "%s"%s', wish, spelling.hint(wish, CHOICES))
  elseif name == "dumb" then
    return "none"
  end
  -- A multiplexer inherits the variables of the terminal around it, but does not pass pictures on.
  local multiplexed = (os.getenv("TMUX") or "") ~= "" or name:find("^tmux") or name:find("^screen")
  return multiplexed and "blocks" or picture.protocol()
end

---Draws a canvas as large as suits the window, or prints the description where no picture can show.
---@param canvas mn.host.Canvas
---@param size { width: integer, height: integer }
---@param description string
function terminal.show(canvas, size, description)
  local protocol = process.is_terminal(io.stdout) and chosen_protocol() or "none"
  local output = description
  if protocol ~= "none" then
    local columns, rows, cell_width, cell_height = picture.window()
    columns, rows = math.min(columns - 1, 1000, 4000 // cell_width), math.min(rows - 2, 1000, 4000 // cell_height)
    -- With real pixels, the figure's text comes out about as large as the terminal's. Blocks need all the room.
    local natural = protocol == "blocks" and cell_height / 4 or cell_height / 16
    local scale = math.min(natural, columns * cell_width / size.width, rows * cell_height / size.height)
    local function cells(length, cell)
      return math.max(math.ceil(length * scale / cell - 1e-6), 1)
    end
    columns, rows = cells(size.width, cell_width), cells(size.height, cell_height)
    output = picture.encode(canvas, protocol, columns, rows, cell_width, cell_height)
  end
  io.stdout:write(output, "\n"):flush()
end

return terminal
