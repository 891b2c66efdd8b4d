-- NumPy's files: whole, row by row, and as a pool.
local mn = require "meniscus"
local native = require "meniscus.native.pool"
local support = require "support"

local path = support.folder() .. "/rows.npy"

local function header(kind, order, shape)
  return ("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n"):format(kind, order, shape)
end

local HEADERS = {
  header("<f4", "False", "3, 2"),
  header(">f8", "True", "2, 3, 2"),
  header("<f2", "False", "4L, 1L"),
  header(">i2", "True", "2, 2"),
  header("<u8", "False", "5,"),
  header("|b1", "False", ""),
}

-- The file for a header, with as many bytes of data as it promises, if they are few.
local function file_of(text, version)
  local size = tonumber(text:match("[<>|=]%a(%d)")) or 0
  for length in (text:match("%b()") or ""):gmatch("%d+") do
    size = size * (tonumber(length) + 0.0)
  end
  local data = ("\1\0\60?"):rep(1 << 14):sub(1, size <= 1 << 16 and size or 0)
  return "\x93NUMPY" .. string.pack(version == 1 and "<BBs2" or "<BBs4", version, 0, text) .. data
end

local function read(bytes)
  local whole = mn.tensor.load(support.write(path, bytes))
  local _ = tostring(whole)
  local by_rows, last = pcall(native.npy_rows, path, { #whole })
  assert(not by_rows or tostring(last) == tostring(whole:take { #whole }), "a row differs when it is read alone")
  if #whole:shape() == 2 then
    mn.pool.open(path):features()
  end
end

local files = {}
for index, text in ipairs(HEADERS) do
  files[index] = file_of(text, index % 3 + 1)
end

return {
  file = { seeds = files, read = read },
  header = {
    seeds = HEADERS,
    read = function(text)
      read(file_of(text, 2))
    end,
  },
}
