local fail = require "meniscus.fail"
local indices = require "meniscus.indices"
local kept = require "meniscus.pool.kept_table"
local lfs = require "lfs"
local native = require "meniscus.native.pool"
local tensor = require "meniscus.tensor"

---A table of features as a pool.
local tables = {}

local MOST_FEATURES = 20000 -- as many as a CSV may have columns
local MOST_BLOCKS = 64
local LARGEST_VALUE = 1e15
local CHUNK_VALUES = 1 << 20

-- A smaller file is simply read into memory each time.
local LARGE_BYTES = 1 << 22

-- Narrower than this, columns are taken to be measurements, each with a meaning of its own.
local NARROWEST_EMBEDDING = 128

---@param source string|mn.Tensor
---@return boolean
local function is_npy(source)
  return type(source) == "string" and source:lower():find("%.npy$") ~= nil
end

---@param names string[]
---@param place fun(row: integer): string
local function check_names(names, place)
  for row, name in ipairs(names) do
    if name == "" or name:find("[\r\n]") then
      fail('%s: the "file" cell must hold a name, on one line', place(row))
    end
  end
end

---@param read mn.FeatureTable
---@param rows mn.Indices
---@return mn.Tensor
local function rows_of(read, rows)
  if read.rows then
    return read.rows:take(rows)
  end
  return (native.npy_rows(read.file, read.within and read.within:take(rows) or rows))
end

---@param source string|mn.Tensor
---@param large boolean leaves the rows in a `.npy` file, if they can be read one by one
---@return mn.FeatureTable
---@return integer[] shape
local function open(source, large)
  if type(source) == "string" and source:lower():find("%.npz$") then
    fail("%s is an archive of arrays; save the features alone with numpy.save, as .npy", source)
  elseif type(source) == "string" and not is_npy(source) then
    local read = require "meniscus.tables.features"(source, true)
    return read, read.rows:shape()
  elseif large then
    local by_rows, none, total = pcall(native.npy_rows, source, {})
    if by_rows then
      return { file = source }, { total, none:size(2) }
    end
  end
  local rows = type(source) == "string" and tensor.load(source) or tensor(source --[[@as table]])
  return { rows = rows }, rows:shape()
end

---Checks and hashes every row.
---@param source string|mn.Tensor
---@param name string
---@param large boolean
---@return mn.FeatureTable
local function examine(source, name, large)
  local read, shape = open(source, large)
  if #shape ~= 2 or shape[1] == 0 or shape[2] == 0 or shape[2] > MOST_FEATURES then
    local found = table.concat(shape, " x ")
    fail("%s is %s, but a pool needs a row for each item, of 1 to %d features", name, found, MOST_FEATURES)
  end
  local function place(row)
    return read.line_of and ("%s line %d"):format(name, read.line_of(row)) or ("%s row %d"):format(name, row)
  end
  local digests, chunk = {}, CHUNK_VALUES // shape[2]
  for first = 1, shape[1], chunk do
    local rows <close> = rows_of(read, indices.range(first, math.min(first + chunk - 1, shape[1])))
    local sound = rows:max(2):maximum(-rows:min(2)):le(LARGEST_VALUE)
    if not sound:all() then
      fail("%s: a feature is NaN, infinite or beyond %g", place(first - 1 + sound:argmin()), LARGEST_VALUE)
    end
    digests[#digests + 1] = native.digests(rows)
  end
  check_names(read.names or {}, place)
  read.digests, read.width, read.line_of = table.concat(digests), shape[2], nil
  return read
end

---@param source string|mn.Tensor
---@param labels? string[] in place of a `label` column
---@return mn.FeatureTable
---@return mn.native.Pool
function tables.read(source, labels)
  local name = type(source) == "string" and source or "the matrix"
  local large = name == source and (lfs.attributes(name, "size") or 0) >= LARGE_BYTES
  local place = large and kept.place(name) or nil
  local read = place and kept.load(place, name)
  if not read then
    read = examine(source, name, large)
    if place and place == kept.place(name) then
      pcall(kept.save, place, read) -- a cache that cannot be written costs only time
    end
  end
  if place then
    require "meniscus.disk.cache".trim_now_and_then()
  end
  if is_npy(source) then
    require "meniscus.pool.sidecar".apply(read, name)
  end

  local pool = native.of_table(read.digests, read.names)
  if labels and #labels ~= pool:entry_count() then
    fail("%s has %d rows, but there are %d labels", name, pool:entry_count(), #labels)
  end
  read.labels, read.digests = labels or read.labels, nil
  return read, pool
end

---Rows that are read from a file are checked against their hashes.
---@param pool mn.Pool
---@param items mn.Indices|integer[]
---@return mn.Tensor
function tables.features(pool, items)
  local read = pool.table --[[@as mn.FeatureTable]]
  local entries = pool.native:first_entries(items)
  if read.rows then
    return rows_of(read, entries)
  end
  local readable, rows = pcall(rows_of, read, entries)
  if readable and pool.native:has_digests(items, native.digests(rows)) then
    return rows
  end
  os.remove(read.place or "")
  -- It may be only the cache's copy that is damaged.
  local again = read.file ~= pool.path and examine(pool.path, pool.path, false)
  again = again and read.within and tables.part(again, read.within) or again
  if not again or not pool.native:has_digests(items, native.digests(rows_of(again, entries))) then
    return fail("%s", readable and pool.path .. " has changed since it was read; run the command again" or rows)
  end
  read.rows = again.rows
  return rows_of(read, entries)
end

---@param read mn.FeatureTable
---@param rows mn.Indices
---@return mn.FeatureTable
function tables.part(read, rows)
  local part = { rows = read.rows and read.rows:take(rows), columns = read.columns, width = read.width }
  part.file, part.place, part.within = read.file, read.place, read.within and read.within:take(rows) or rows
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
  blocks[1] = blocks[1] or { name = "feature", width = read.width }
  for index, block in ipairs(blocks) do
    block.kind = index > 1 and block.name == "size" and block.width == 2 and "size"
      or block.width >= NARROWEST_EMBEDDING and block.name ~= "marks" and "embedding"
      or blocks[1].kind == "embedding" and "aspect"
      or "measures"
  end
  return blocks
end

return tables
