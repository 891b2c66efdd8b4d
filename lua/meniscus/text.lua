local unicode = require "meniscus.host.unicode"

---Small jobs on text that people write or read.
---@class mn.text
local text = {}

local NO_BREAK_SPACE = "\u{A0}"

---Without the spaces around it, and with each run of spaces inside as one.
---@param words string
---@return string
function text.tidy(words)
  return (words:gsub(NO_BREAK_SPACE, " "):gsub("[ \t\r\n]+", " "):gsub("^ ", ""):gsub(" $", ""))
end

---The form in which two spellings of one name are equal. pandas writes the class 1 as 1.0.
---@param words string
---@return string
function text.key(words)
  if words:find("^[0-9A-Za-z/._-]*$") and not words:find("%.0+$") then
    return words:lower() -- the same, several times as fast, for most names
  end
  return (text.tidy(unicode.fold(words)):gsub("^(%-?%d+)%.0+$", "%1"))
end

---The same for a path, which may be from Windows, where "Copy as path" puts it in quotes.
---@param path string
---@return string
function text.path_key(path)
  return (text.key(path):gsub('^"(.+)"$', "%1"):gsub("\\", "/"):gsub("/+", "/"):gsub("^%./", ""))
end

---The bytes that a file goes by on disk, from its name in a pool, where those that are not UTF-8 are spelt out.
---@param name string
---@return string
function text.unspell(name)
  return (name:gsub("\\x(%x%x)", function(digits)
    local byte = tonumber(digits, 16)
    return (byte >= 0x80 or digits == "5C") and string.char(byte)
  end))
end

---A file's name or other bytes as UTF-8, which JSON needs: if they are not, all but ASCII is replaced.
---@param bytes string
---@return string
function text.valid(bytes)
  return utf8.len(bytes) and bytes or (bytes:gsub("[\x80-\xff]", "\u{FFFD}"))
end

---A count with its noun, as in "1 image" and "2 classes".
---@param count integer
---@param noun string
---@return string
function text.count(count, noun)
  return ("%d %s%s"):format(count, noun, count == 1 and "" or noun:find("[sx]$") and "es" or "s")
end

---A word as a shell must be given it.
---@param word string
---@return string
function text.shell_word(word)
  return word:find("^[%w_./+,:=@-]+$") and word or "'" .. word:gsub("'", [['\'']]) .. "'"
end

---Rows of cells as aligned lines. Control characters are replaced, so that no name can steer the terminal.
---@param rows string[][]
---@param alignment string "l" or "r" for each column; the last letter serves any further ones
---@return string
function text.columns(rows, alignment)
  local widths, lines = {}, {}
  for _, row in ipairs(rows) do
    for column, cell in ipairs(row) do
      widths[column] = math.max(widths[column] or 0, unicode.width((cell:gsub("%c", "?"))))
    end
  end
  for index, row in ipairs(rows) do
    local cells = {}
    for column, cell in ipairs(row) do
      local shown, letter = cell:gsub("%c", "?"), math.min(column, #alignment)
      local padding = (" "):rep(widths[column] - unicode.width(shown))
      cells[column] = alignment:sub(letter, letter) == "r" and padding .. shown or shown .. padding
    end
    lines[index] = table.concat(cells, "  "):gsub(" +$", "")
  end
  return table.concat(lines, "\n")
end

return text
