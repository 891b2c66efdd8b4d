local csv = require "meniscus.host.csv"
local fail = require "meniscus.fail"
local files = require "meniscus.host.files"
local lfs = require "lfs"
local sidecar = require "meniscus.pool.sidecar"
local tables = require "meniscus.tables"

---@param pool mn.Pool
---@param path string
local function save_csv(pool, path)
  local old <close> = io.open(path, "rb")
  local start = old and lfs.attributes(path, "mode") == "file" and old:read(80)
  if start and not start:find("^file,[^,]+:1,") then
    fail("%s exists and is not a table that embed wrote; choose another name. Nothing was changed.", path)
  end
  local output <close> = files.create(path)
  output:write("file," .. tables.line(sidecar.headings(pool:blocks())))
  for names, items in pool:chunks() do
    output:write(csv.format(tables.EXACT_DIGITS, names, pool:features(items)))
  end
  output:commit()
end

return save_csv
