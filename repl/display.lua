local editor = require "repl.editor"
local peek = require "meniscus.help.peek"
local process = require "meniscus.host.process"
local style = require "meniscus.help.style"
local syntax = require "repl.syntax"
local unicode = require "meniscus.host.unicode"

---Shows values short and aligned.
local display = {}

local MOST_ENTRIES = { 50, 12, 6 } -- at each depth; deeper tables are only counted
local MOST_LINES = 4 -- of an object inside a table; a longer one shows only its first
local MOST_ROWS, MOST_CHOICES, WIDEST_CELL, LONGEST_STRING = 20, 200, 40, 200

---@param text string
---@param width integer
---@param is_right? boolean
---@return string
local function pad(text, width, is_right)
  local spaces = (" "):rep(width - unicode.width(text))
  return is_right and spaces .. text or text .. spaces
end

---@param texts string[]
---@return integer
local function widest(texts)
  local width = 0
  for _, text in ipairs(texts) do
    width = math.max(width, unicode.width(text))
  end
  return width
end

---@param text string
---@param width integer
---@return string
local function clip(text, width)
  text = text:match("^[^\n]*")
  if unicode.width(text) <= width then
    return text
  end
  local kept = text:sub(1, (utf8.len(text) and utf8.offset(text, width) or width) - 1)
  return kept .. "…"
end

---@param text string
---@return string
local function quote(text)
  local escaped = text:gsub(utf8.len(text) and '[%c"\\]' or '[%c"\\\128-\255]', function(byte)
    return "\\" .. (({ ["\n"] = "n", ["\t"] = "t" })[byte] or byte:match("%p") or ("x%02X"):format(byte:byte()))
  end)
  return '"' .. escaped .. '"'
end

---@param value any
---@return boolean
local function is_plain_table(value)
  return type(value) == "table" and not peek.metafield(value, "__tostring")
end

---@param value any
---@return string
local function scalar(value)
  if type(value) == "string" then
    local cut = #value > LONGEST_STRING and value:sub(1, LONGEST_STRING):gsub("[\192-\255][\128-\191]*$", "")
    return cut and ("%s… (%d bytes)"):format(quote(cut), #value) or quote(value)
  elseif math.type(value) == "float" then
    return (("%.6g"):format(value):gsub("^%-nan$", "nan"):gsub("^%-?%d+$", "%0.0"))
  end
  local text = type(value) == "function" and "function" or tostring(value)
  return select(2, text:gsub("\n", "")) < MOST_LINES and text or text:match("^[^\n]*") .. " …"
end

---@param a any
---@param b any
---@return boolean
local function in_order(a, b)
  if type(a) ~= type(b) then
    return type(a) < type(b)
  elseif type(a) == "number" or type(a) == "string" then
    return a < b
  end
  return tostring(a) < tostring(b)
end

---@param value table
---@return integer length of the list that it starts with
---@return any[] keys the others, sorted
local function shape(value)
  local length, keys = 0, {}
  while rawget(value, length + 1) ~= nil do
    length = length + 1
  end
  for key in next, value do
    if math.type(key) ~= "integer" or key < 1 or key > length then
      keys[#keys + 1] = key
    end
  end
  table.sort(keys, in_order)
  return length, keys
end

---Texts side by side in equal columns.
---@param texts string[]
---@param width integer
---@param is_right? boolean
---@return string[] lines
local function grid(texts, width, is_right)
  local column, lines = widest(texts), {}
  local across = math.max(1, (width + 1) // (column + 1))
  for i, text in ipairs(texts) do
    local row = (i - 1) // across + 1
    lines[row] = (lines[row] and lines[row] .. " " or "") .. pad(text, column, is_right)
  end
  for i, line in ipairs(lines) do
    lines[i] = line:match("^(.*%S)")
  end
  return lines
end

local render

---The keys of a list of records, if most records have most of them.
---@param list table
---@param rows integer
---@return string[]?
local function columns_of(list, rows)
  local all, cells = {}, 0
  for i = 1, rows do
    if not is_plain_table(list[i]) then
      return nil
    end
    for key in next, list[i] do
      if type(key) ~= "string" then
        return nil
      end
      all[key], cells = true, cells + 1
    end
  end
  local _, keys = shape(all)
  local names = 0 -- what a row is about is usually text, so text comes first
  for i, key in ipairs(keys) do
    if type(rawget(list[1], key)) == "string" then
      names = names + 1
      table.insert(keys, names, table.remove(keys, i))
    end
  end
  return cells * 2 > #keys * rows and keys or nil
end

---@param list table
---@param rows integer
---@param keys string[]
---@param width integer
---@return string[] lines
local function tabulate(list, rows, keys, width)
  local lines = { pad("", #tostring(rows)) }
  for i = 1, rows do
    lines[i + 1] = pad(tostring(i), #lines[1], true)
  end
  for position, key in ipairs(keys) do
    local cells, is_numeric, decimals = { syntax.is_name(key) and key or quote(key) }, true, 0
    for i = 1, rows do
      local value = rawget(list[i], key)
      cells[i + 1] = value == nil and "" or clip(render(value, math.huge, { list, list[i] }), WIDEST_CELL)
      is_numeric = is_numeric and (value == nil or type(value) == "number")
      decimals = math.max(decimals, #(cells[i + 1]:match("%.%d+$") or ""))
    end
    for i = 2, is_numeric and #cells or 0 do -- lines the decimal points up
      cells[i] = cells[i] .. (" "):rep(decimals - #(cells[i]:match("%.%d+$") or ""))
    end
    local column = widest(cells)
    if position > 1 and unicode.width(lines[1]) + 2 + column > width then
      lines[#lines + 1] = "… more columns: " .. table.concat(keys, ", ", position)
      break
    end
    for i, cell in ipairs(cells) do
      lines[i] = lines[i] .. "  " .. pad(cell, column, is_numeric)
    end
  end
  return lines
end

---@param value table
---@param length integer
---@param keys any[]
---@param width number
---@param parents table[] ending with this table
---@return string
local function entries(value, length, keys, width, parents)
  local most, items, names, fields = MOST_ENTRIES[#parents], {}, {}, {}
  local is_numeric = true
  for i = 1, math.min(length, most) do
    items[i], is_numeric = render(value[i], width - 3, parents), is_numeric and type(value[i]) == "number"
  end
  for i = 1, math.min(#keys, most) do
    names[i] = syntax.is_name(keys[i]) and keys[i] or ("[%s]"):format(clip(scalar(keys[i]), WIDEST_CELL))
  end
  local all, name_width = table.move(items, 1, #items, 1, {}), widest(names)
  for i, name in ipairs(names) do
    local text = render(rawget(value, keys[i]), width - name_width - 6, parents)
    all[#all + 1], fields[i] = name .. " = " .. text, pad(name, name_width) .. " = " .. text .. ","
  end
  local left_out = length + #keys - #all
  all[#all + 1] = left_out > 0 and ("… %d more"):format(left_out) or nil
  local line = "{ " .. table.concat(all, ", ") .. " }"
  if unicode.width(line) <= width and not line:find("\n") then
    return line
  end
  local is_flat = true
  for i, item in ipairs(items) do
    items[i], is_flat = item .. ",", is_flat and not item:find("[\n{]")
  end
  local lines = is_flat and grid(items, width - 2, is_numeric) or items
  table.move(fields, 1, #fields, #lines + 1, lines)
  lines[#lines + 1] = left_out > 0 and all[#all] or nil
  return "{\n  " .. table.concat(lines, "\n"):gsub("\n", "\n  ") .. "\n}"
end

---@param value any
---@param width number
---@param parents table[] the tables around it
---@return string
function render(value, width, parents)
  if not is_plain_table(value) then
    return scalar(value)
  elseif next(value) == nil then
    return "{}"
  end
  for _, parent in ipairs(parents) do
    if rawequal(parent, value) then
      return "<cycle>"
    end
  end
  local module = parents[1] and peek.module_name(value)
  if module then
    return ("<module %s>"):format(module)
  end
  local length, keys = shape(value)
  if #parents >= #MOST_ENTRIES then
    return ("{ … %d }"):format(length + #keys)
  end
  local rows = math.min(length, MOST_ROWS, MOST_ENTRIES[#parents + 1])
  local columns = length > 1 and #keys == 0 and #parents < 2 and columns_of(value, rows)
  if columns then
    local lines = tabulate(value, rows, columns, width - 2 * #parents)
    lines[#lines + 1] = length > rows and ("… %d more rows"):format(length - rows) or nil
    local text = table.concat(lines, "\n"):gsub(" +%f[\n\0]", "")
    return parents[1] and "{\n  " .. text:gsub("\n", "\n  ") .. "\n}" or (text:gsub("^[^\n]*", style.strong))
  end
  local inside = table.move(parents, 1, #parents, 1, {})
  inside[#inside + 1] = value
  return entries(value, length, keys, width, inside)
end

---A value as text. By itself, a number has all its digits, and a string that is plain text has no quotes.
---One of the library's modules shows its help.
---@param value any
---@param width? integer the terminal's unless given
---@return string
function display.text(value, width)
  width = (width or editor.columns()) - 1
  local module = type(value) == "table" and peek.module_name(value)
  if module and require "meniscus.help.catalogue".modules[module] then
    return require "meniscus.help".text(value, width)
  end
  local is_text = type(value) == "string" and value:find("%S") and utf8.len(value) and not value:find("[^%C\n\t]")
  if is_text or type(value) ~= "string" and not is_plain_table(value) then
    return tostring(value)
  end
  return render(value, width, {})
end

---How to show a value as more than text, if there is a way.
---@param value any
---@return function?
local function picture_of(value)
  if peek.metafield(value, "__name") == "mn.Image" then
    return require "meniscus".plot.show
  end
  local show = peek.field(value, "show")
  local is_class = type(value) == "table" and rawget(value, "__index")
  return type(show) == "function" and not is_class and not peek.module_name(value) and show or nil
end

---Prints values, on one line if each has only one.
---@param ... any
---@return any ... the same
function display.show(...)
  local texts = {}
  local function flush()
    local line = table.concat(texts, "\t")
    io.stdout:write(line:find("\n") and table.concat(texts, "\n") or line, texts[1] and "\n" or "")
    texts = {}
  end
  for i = 1, select("#", ...) do
    local value = select(i, ...)
    local show = process.is_terminal(io.stdout) and picture_of(value)
    if show then
      flush()
      show(value)
    else
      texts[#texts + 1] = display.text(value)
    end
  end
  flush()
  return ...
end

---Completions, in columns.
---@param choices string[]
---@return string
function display.choices(choices)
  local texts = {}
  for i = 1, math.min(#choices, MOST_CHOICES) do
    texts[i] = choices[i]:gsub("%c", "?") .. " "
  end
  local lines = grid(texts, editor.columns() - 1)
  lines[#lines + 1] = #choices > #texts and ("… %d more"):format(#choices - #texts) or nil
  return table.concat(lines, "\n")
end

return display
