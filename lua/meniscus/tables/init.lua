local csv = require "meniscus.host.csv"
local fail = require "meniscus.fail"
local files = require "meniscus.host.files"

---Writes CSV, and gives `mn.tensor` its CSV form.
---@class mn.tables
local tables = {}

---Enough for a float to read back as itself.
tables.EXACT_DIGITS = 9

---One line of CSV.
---@param cells (string|integer)[]
---@return string
function tables.line(cells)
  local columns = {}
  for index, cell in ipairs(cells) do
    columns[index] = csv.format(1, { tostring(cell) }):sub(1, -2)
  end
  return table.concat(columns, ",") .. "\n"
end

---@param path string
---@return mn.Tensor
function tables.load_tensor(path)
  return require "meniscus.tables.features"(path).rows
end

---@param tensor mn.Tensor
---@param path string
function tables.save_tensor(tensor, path)
  if #tensor:shape() > 2 then
    fail("CSV holds a vector or a matrix; save a tensor of more axes as .npy")
  end
  files.save(path, csv.format(tables.EXACT_DIGITS, tensor))
end

return tables
