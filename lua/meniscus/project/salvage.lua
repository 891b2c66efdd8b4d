---Reads rows straight from an SQLite file's pages (sqlite.org/fileformat2.html). SQLite itself gives up on a whole
---table, or the whole file, when one page that leads to it is damaged.

local PAGE_BYTES, TABLE_LEAF, LEAF_HEADER_BYTES = 4096, 13, 8
local INTEGER_BYTES = { 1, 2, 3, 4, 6, 8 } -- by type
local ZERO, ONE, EMPTY_TEXT = 8, 9, 13 -- types

---@class mn.SalvagedRow
---@field id integer
---@field n integer how many columns it has
---@field [integer] any

---@param page string
---@param at integer
---@return integer value
---@return integer after
local function varint(page, at)
  local value = 0
  repeat
    local byte = assert(page:byte(at))
    value, at = value << 7 | byte & 0x7F, at + 1
  until byte < 0x80
  return value, at
end

---Raises an error unless the row is whole, on this page, and made of integers and UTF-8.
---@param page string
---@param place integer among the page's cells
---@return mn.SalvagedRow
local function read_row(page, place)
  local size, at = varint(page, string.unpack(">I2", page, LEAF_HEADER_BYTES + 2 * place - 1) + 1)
  local id, start = varint(page, at)
  local header_size, types_at = varint(page, start)
  local row, values_at = { id = id, n = 0 }, start + header_size
  while types_at < start + header_size do
    local kind, value
    kind, types_at = varint(page, types_at)
    if INTEGER_BYTES[kind] then
      value, values_at = string.unpack(">i" .. INTEGER_BYTES[kind], page, values_at)
    elseif kind == ZERO or kind == ONE then
      value = kind - ZERO
    elseif kind ~= 0 then
      assert(kind >= EMPTY_TEXT and kind % 2 == 1)
      value, values_at = string.unpack("c" .. (kind - EMPTY_TEXT) // 2, page, values_at)
      assert(utf8.len(value) and not value:find("\0"))
    end
    row.n = row.n + 1
    row[row.n] = value
  end
  assert(values_at == start + size)
  return row
end

---Visits every row that is still whole, without saying which table it is from.
---@param path string
---@param visit fun(row: mn.SalvagedRow)
local function salvage(path, visit)
  local file <close> = assert(io.open(path, "rb"))
  for page in file:lines(PAGE_BYTES) do
    local is_leaf = #page > LEAF_HEADER_BYTES and page:byte() == TABLE_LEAF
    for place = 1, is_leaf and math.min(string.unpack(">I2", page, 4), PAGE_BYTES // 2) or 0 do
      local whole, row = pcall(read_row, page, place)
      if whole then
        visit(row)
      end
    end
  end
end

return salvage
