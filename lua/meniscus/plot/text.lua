-- Users' text, made safe to draw and fitted to the room that it has.
local canvas = require "meniscus.host.canvas"

local text = {}

local ruler = canvas.new(1, 1)

-- More characters than any figure has room for.
local LONGEST = 600

---One line of valid UTF-8: control characters become spaces, and stray bytes become U+FFFD.
---@param value any
---@return string
function text.clean(value)
  local raw, characters, at = tostring(value), {}, 1
  while at <= #raw and #characters < LONGEST do
    local valid = utf8.len(raw, at, at)
    local code = valid and utf8.codepoint(raw, at) or 0xfffd
    at = at + (valid and #utf8.char(code) or 1)
    if code < 0x20 or code >= 0x7f and code < 0xa0 then
      code = 0x20
    elseif code & 0xfffe == 0xfffe or code >= 0xfdd0 and code <= 0xfdef then
      code = 0xfffd -- cairo refuses Unicode's noncharacters
    end
    characters[#characters + 1] = utf8.char(code)
  end
  return table.concat(characters)
end

---@param lines string[] clean
---@param font mn.host.Font
---@return number width of the widest
function text.width(lines, font)
  local width = 0
  for _, line in ipairs(lines) do
    width = math.max(width, ruler:measure(line, font))
  end
  return width
end

---@param lines string[]
---@param font mn.host.Font
---@return number
function text.height(lines, font)
  return #lines * font.size * 1.25
end

-- Leaves out the middle, since the names of files and classes tend to differ at their ends.
local function shortened(line, font, width)
  local short, kept = line, utf8.len(line) or 0
  while kept > 0 and ruler:measure(short, font) > width do
    kept = math.max(math.min(kept - 1, math.floor(kept * width / ruler:measure(short, font)) + 1), 0)
    local tail = kept > 1 and line:sub(utf8.offset(line, -(kept // 2))) or ""
    short = line:sub(1, utf8.offset(line, kept - kept // 2 + 1) - 1) .. "…" .. tail
  end
  return short
end

---Breaks a text into lines after spaces, underscores and slashes, and shortens what still does not fit.
---@param value any nil gives no lines
---@param font mn.host.Font
---@param width number
---@param most integer lines
---@return string[] lines
---@return boolean whole whether nothing was left out
function text.wrap(value, font, width, most)
  local lines, whole = {}, true
  for word in text.clean(value == nil and "" or value):gmatch("[ _/]*[^ _/]*[ _/]*") do
    local joined = #lines > 0 and lines[#lines] .. word
    if joined and (#lines >= most or ruler:measure(joined:match("^(.-) *$"), font) <= width) then
      lines[#lines] = joined
    elseif word ~= "" then
      lines[#lines + 1] = word
    end
  end
  for i, line in ipairs(lines) do
    local trimmed = line:match("^(.-) *$")
    lines[i] = shortened(trimmed, font, width)
    whole = whole and lines[i] == trimmed
  end
  return lines, whole
end

---Draws lines whose middle is at `y`, or at `x` if they are upright.
---@param target mn.host.Canvas
---@param lines string[]
---@param font mn.host.Font
---@param x number
---@param y number
---@param align number 0 starts each line at the point, 0.5 centres it there, 1 ends it there
---@param degrees? number anticlockwise
function text.draw(target, lines, font, x, y, align, degrees)
  local angle = math.rad(degrees or 0)
  for i, line in ipairs(lines) do
    local offset = (i - (#lines + 1) / 2) * text.height({ line }, font)
    target:text(line, font, x + offset * math.sin(angle), y + offset * math.cos(angle), align, degrees)
  end
end

return text
