local fail = require "meniscus.fail"
local tensor = require "meniscus.tensor"

---A table of features as a pool.
local tables = {}

local MOST_FEATURES = 16384
local MOST_BLOCKS = 64
local LARGEST_VALUE = 1e15

-- Narrower than this, columns are taken to be measurements, each with a meaning of its own.
local NARROWEST_EMBEDDING = 128

---@param names string[]
---@param place fun(row: integer): string
local function check_names(names, place)
  for row, name in ipairs(names) do
    if name == "" or name:find("[\r\n]") then
      fail('%s: the "file" cell must hold a name, on one line', place(row))
    end
  end
end

---@param source string|mn.Tensor
---@param labels? string[] in place of a `label` column
---@return mn.FeatureTable
function tables.read(source, labels)
  local name = type(source) == "string" and source or "the matrix"
  local read ---@type mn.FeatureTable
  if type(source) ~= "string" then
    read = { rows = tensor(source --[[@as table]]) }
  elseif source:lower():find("%.npy$") then
    read = { rows = tensor.load(source) }
  else
    read = require "meniscus.tables.features"(source, true)
  end

  local shape = read.rows:shape()
  if #shape ~= 2 or shape[1] == 0 or shape[2] == 0 or shape[2] > MOST_FEATURES then
    local found = table.concat(shape, " x ")
    fail("%s is %s, but a pool needs a row for each item, of 1 to %d features", name, found, MOST_FEATURES)
  end
  local function place(row)
    return read.line_of and ("%s line %d"):format(name, read.line_of(row)) or ("%s row %d"):format(name, row)
  end
  local sound = read.rows:max(2):maximum(-read.rows:min(2)):le(LARGEST_VALUE)
  if not sound:all() then
    fail("%s: a feature is NaN, infinite or beyond %g", place(sound:argmin()), LARGEST_VALUE)
  end
  check_names(read.names or {}, place)
  if labels and #labels ~= shape[1] then
    fail("%s has %d rows, but there are %d labels", name, shape[1], #labels)
  end
  read.labels, read.line_of = labels or read.labels, nil
  return read
end

---@param read mn.FeatureTable
---@param rows mn.Indices
---@return mn.FeatureTable
function tables.part(read, rows)
  local part = { rows = read.rows:take(rows), columns = read.columns }
  for _, column in ipairs { "names", "labels", "groups" } do
    part[column] = read[column] and rows:lookup(read[column])
  end
  return part
end

---Headings such as `cls6:1`, which `embed` writes, divide a table into blocks. Any other table is one block.
---@param read mn.FeatureTable
---@return mn.FeatureBlock[]
function tables.blocks(read)
  local blocks = {}
  for _, heading in ipairs(read.columns or {}) do
    local name, last = heading:match("^(.+):%d+$"), blocks[#blocks]
    if not name or #blocks == MOST_BLOCKS then
      blocks = {}
      break
    elseif last and last.name == name then
      last.width = last.width + 1
    else
      blocks[#blocks + 1] = { name = name, width = 1 }
    end
  end
  blocks[1] = blocks[1] or { name = "feature", width = read.rows:size(2) }
  for index, block in ipairs(blocks) do
    block.kind = index > 1 and block.name == "size" and block.width == 2 and "size"
      or block.width >= NARROWEST_EMBEDDING and "embedding"
      or "measures"
  end
  return blocks
end

return tables
