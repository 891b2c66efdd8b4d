local Sheet = require "meniscus.tables.sheet"
local fail = require "meniscus.fail"
local indices = require "meniscus.indices"
local lfs = require "lfs"
local matlab = require "meniscus.host.matlab"
local notify = require "meniscus.notify"
local tensor = require "meniscus.tensor"
local text = require "meniscus.text"

---A zero-shot benchmark. Its three lists of rows have none in common.
---@class mn.Benchmark
---@field features mn.Tensor a row for each image
---@field labels mn.Indices
---@field vectors mn.Tensor a row for each class
---@field classes string[] "class 1" and so on, if the files name none
---@field seen mn.Tensor 1 for each class that is trained on
---@field training mn.Indices
---@field test_seen mn.Indices
---@field test_unseen mn.Indices

local HEADER_BYTES = 128
local IMPOSTORS = {
  { "^version https://git%-lfs", "a Git LFS pointer; fetch the file with git lfs pull" },
  { "^%s*<", "a web page; download the file itself" },
  { "^PK", "a zip archive" },
  { "^\x1f\x8b", "a gzip archive" },
  { "^\x89HDF", "plain HDF5" },
  { "^\x93NUMPY", "a NumPy file" },
  { "^# Created by Octave", "Octave's text format; save it with -v7" },
  { "^$", "empty" },
  { "", "something else, or older than version 5" },
}

---libmatio takes almost any bytes for a file of version 4, and the missing end of a file for zeros.
---@param path string
local function check_file(path)
  local file <close>, problem = io.open(path, "rb")
  local header = (file or fail("cannot open %s", problem)):read(HEADER_BYTES) or ""
  local order = ({ IM = "<", MI = ">" })[header:sub(HEADER_BYTES - 1)]
  for _, impostor in ipairs(order and {} or IMPOSTORS) do
    if header:find(impostor[1]) then
      fail("%s is not a MATLAB file: it is %s", path, impostor[2])
    end
  end
  local size, place = lfs.attributes(path, "size"), HEADER_BYTES
  while file and place < size and string.unpack(order .. "I2", header, HEADER_BYTES - 3) == 0x100 do
    file:seek("set", place + 4)
    place = place + 8 + (place + 8 <= size and string.unpack(order .. "I4", file:read(4)) or 0)
  end
  if place > size then
    fail("%s is cut short: it has %d bytes of at least %d", path, size, place)
  end
end

---@return mn.Tensor?
local function read_matrix(path, name)
  local matrix = matlab.read(path, name)
  if type(matrix) == "table" or matrix and not matrix:isfinite():all() then
    fail("%s: %s must hold finite numbers", path, name)
  end
  return matrix
end

---@return mn.Indices
local function read_positions(path, name, most)
  local values = (read_matrix(path, name) or tensor.zeros(0, 1))
  if not values:eq(values:round():clamp(1, most)):all() then
    fail("%s: %s must hold whole numbers from 1 to %d, but has %g to %g", path, name, most, values:min(), values:max())
  end
  return indices(values:size() > 0 and values:reshape(-1):totable() or {})
end

---The ontology paper keeps its names in a CSV of `gene,sentence`, in the plural and one for both of two variants.
---@return string[]?
local function names_from_genes(folder, count)
  local found = {}
  for name in lfs.dir(folder) do
    found[#found + 1] = name:find("sentences.*%.csv$") and name or nil
  end
  local sheet, names, variants = #found == 1 and Sheet.read(folder .. "/" .. found[1]), {}, {}
  if not sheet or #sheet.cells <= count or sheet:column_of(1, "gene") ~= 1 then
    return nil
  end
  for class = 1, count do
    local name = text.tidy(sheet.cells:row(class + 1)[2] or "class"):gsub("s$", "")
    variants[name] = (variants[name] or 0) + 1
    names[class] = name .. " " .. variants[name]
  end
  return names
end

local function read_names(folder, path, count)
  local given, names = matlab.read(path, "allclasses_names") or names_from_genes(folder, count), {}
  if given and (type(given) ~= "table" or #given ~= count) then
    fail("%s: allclasses_names must be a cell array of %d names, one for each column of att", path, count)
  end
  for class = 1, count do
    names[class] = given and given[class]:gsub("%+", " ") or "class " .. class
  end
  return names
end

---@param folder string
---@param splits string
---@return mn.Benchmark
local function read(folder, splits)
  local images, path = folder .. "/res101.mat", folder .. "/" .. splits
  check_file(path)
  check_file(images)
  local vectors = read_matrix(path, "att") or fail('%s has no variable "att"', path)
  local features = read_matrix(images, "features") or fail('%s has no variable "features"', images)
  local labels = read_positions(images, "labels", #vectors)
  if #labels ~= #features then
    fail("%s has %d labels for %d images; features needs a column for each image", images, #labels, #features)
  end

  local function listed(name)
    return read_positions(path, name, #labels):counts(#labels):gt(0)
  end
  local function mend(mask, words)
    if mask:any() then
      notify("%s: %s " .. words, path, text.count(math.floor(mask:sum()), "image"))
    end
  end
  local training, of_unseen = listed("trainval_loc"), listed("test_unseen_loc")
  training = training:any() and training or listed("train_loc"):maximum(listed("val_loc"))
  local tested = listed("test_seen_loc"):maximum(of_unseen)
  mend(training * tested, "listed for both training and testing will only be tested")
  training = training * (1 - tested)
  local seen = labels:take(training:nonzero()):counts(#vectors):gt(0)
  local of_seen = seen:take(labels)
  mend(of_unseen * of_seen, "of seen classes in test_unseen_loc will count as seen")
  if not training:any() or not (tested * (1 - of_seen)):any() then
    fail("%s needs trainval_loc, and test_unseen_loc with images of other classes", path)
  end
  return {
    features = features,
    labels = labels,
    vectors = vectors,
    classes = read_names(folder, path, #vectors),
    seen = seen,
    training = training:nonzero(),
    test_seen = (tested * of_seen):nonzero(),
    test_unseen = (tested * (1 - of_seen)):nonzero(),
  }
end

return read
