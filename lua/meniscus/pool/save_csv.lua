local csv = require "meniscus.host.csv"
local files = require "meniscus.host.files"
local tables = require "meniscus.tables"

---@param pool mn.Pool
---@return string[]
local function headings_of(pool)
  local headings = { "file" }
  for _, block in ipairs(pool:blocks()) do
    for column = 1, block.width do
      headings[#headings + 1] = ("%s:%d"):format(block.name, column)
    end
  end
  return headings
end

---@param pool mn.Pool
---@param path string
local function save_csv(pool, path)
  local output <close> = files.create(path)
  output:write(tables.line(headings_of(pool)))
  for names, items in pool:chunks() do
    output:write(csv.format(tables.EXACT_DIGITS, names, pool:features(items)))
  end
  output:commit()
end

return save_csv
