---Checks that this machine gives right answers, and says what to do if not. It never uses the network.
local cache = require "meniscus.disk.cache"
local fail = require "meniscus.fail"
local files = require "meniscus.host.files"
local mn = require "meniscus"
local process = require "meniscus.host.process"
local trace = require "meniscus.trace"

---@class mn.Diagnosis
---@field name string
---@field ok boolean
---@field detail string

---@param folder string
---@param variable string that moves it
---@return string
local function writable(folder, variable)
  local made = pcall(mn.folders.make, folder)
  if not made or not files.is_writable(folder) then
    fail("%s cannot be written; set %s to a folder that can", folder, variable)
  end
  return folder
end

---Some builds of OpenBLAS are silently wrong on processors that are newer than they are.
---@return string
local function linear_algebra()
  local matrix = mn.random(1):normal(200, 200)
  local positive = matrix:matmul(matrix, { transpose = "left" }) / 200 + mn.tensor.identity(200)
  local by_rows = (matrix * matrix[1]):sum(2)
  local right = matrix:matmul(matrix:transpose())[1]:allclose(by_rows, 1e-3, 1e-3)
    and positive:matmul(positive:inverse { assume = "positive" }):allclose(mn.tensor.identity(200), 1e-3, 1e-3)
  return right and "OpenBLAS multiplies and solves correctly"
    or fail("OpenBLAS gives wrong results here; update it, or set OPENBLAS_CORETYPE=Haswell")
end

---@return string
local function encoder()
  if not mn.encoder.is_ready() then
    return ("%s is not here yet; its first use downloads 88 MB"):format(mn.encoder.DEFAULT)
  end
  local frame = mn.image.from_tensor(mn.random(1):uniform(24, 24) * 255, "u8")
  local fast, exact = mn.encoder.open(), mn.encoder.open(nil, { precision = "float32" })
  local agreement = fast:encode(frame):normalise():dot(exact:encode(frame):normalise())
  if agreement < 0.98 then
    fail("%s disagrees with float32 (cosine %.3f); set MENISCUS_PRECISION=float32", fast:precision(), agreement)
  end
  local start = process.clock()
  fast:encode(frame)
  local milliseconds = 1000 * (process.clock() - start)
  return ("%s in %s, %.0f ms an image on each core"):format(fast:name(), fast:precision(), milliseconds)
end

local CHECKS = {
  {
    "program",
    function()
      return ("Meniscus %s, %s, %d threads"):format(process.version(), _VERSION, process.threads())
    end,
  },
  {
    "cache",
    function()
      local folder, _, bytes = writable(mn.folders.cache(), "MENISCUS_CACHE"), cache.contents()
      return ("%s holds %.2f GB, of %g that MENISCUS_CACHE_GB allows"):format(folder, bytes / 1e9, cache.limit() / 1e9)
    end,
  },
  {
    "models",
    function()
      return mn.encoder.is_ready() and mn.folders.models() or writable(mn.folders.models(), "MENISCUS_MODELS")
    end,
  },
  { "arithmetic", linear_algebra },
  { "encoder", encoder },
}

---@return mn.Diagnosis[]
local function doctor()
  local diagnoses = {}
  for index, check in ipairs(CHECKS) do
    local ok, detail = xpcall(check[2], trace.locate)
    diagnoses[index] = { name = check[1], ok = ok, detail = detail }
  end
  return diagnoses
end

return doctor
