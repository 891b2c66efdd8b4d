local csv = require "meniscus.host.csv"
local files = require "meniscus.host.files"
local sidecar = require "meniscus.pool.sidecar"
local spare = require "meniscus.disk.spare"
local tables = require "meniscus.tables"

---@param pool mn.Pool
---@param path string
local function save_csv(pool, path)
  spare(path, "file,[^,]+:1,", "a table that embed wrote")
  local output <close> = files.create(path)
  output:write("file," .. tables.line(sidecar.headings(pool:blocks())))
  for names, items in pool:chunks() do
    output:write(csv.format(tables.EXACT_DIGITS, names, pool:features(items)))
  end
  output:commit()
end

return save_csv
