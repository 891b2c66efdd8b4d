local fixtures = require "fixtures"
local matlab = require "meniscus.host.matlab"
local mn = require "meniscus"
local support = require "support"

-- Version 5 of the format, as MathWorks documents it, uncompressed.
local function element(kind, bytes)
  return string.pack("<I4s4", kind, bytes) .. ("\0"):rep(-#bytes % 8)
end

local function array(class, name, rows, columns, data)
  local shape = element(5, string.pack("<i4i4", rows, columns))
  return element(14, element(6, string.pack("<I4I4", class, 0)) .. shape .. element(1, name) .. data)
end

-- A list of names is a cell array, a list of numbers a column of bytes, and a list of lists has MATLAB's columns.
local function variable(name, value)
  if type(value[1]) == "string" then
    local cells = {}
    for index, words in ipairs(value) do
      cells[index] = array(4, "", 1, #words, element(4, (words:gsub(".", "%0\0"))))
    end
    return array(1, name, #value, 1, table.concat(cells))
  elseif type(value[1]) == "table" then
    local numbers = mn.tensor(value):reshape(-1):totable()
    return array(6, name, #value[1], #value, element(9, string.pack("<" .. ("d"):rep(#numbers), table.unpack(numbers))))
  end
  return array(9, name, #value, 1, element(2, string.char(table.unpack(value))))
end

local function save(path, variables)
  local parts = { string.pack("c124", "MATLAB 5.0 MAT-file"), "\0\1IM" }
  for name, value in pairs(variables) do
    parts[#parts + 1] = value and variable(name, value) or nil
  end
  return support.write(path, table.concat(parts))
end

local function folder_with(changes)
  local folder = support.folder()
  local splits = { att = { { 0, 1 }, { 1, 0 }, { 1, 1 } }, trainval_loc = { 1, 3 }, test_seen_loc = { 2 } }
  splits.test_unseen_loc = { 4 }
  for name, value in pairs(changes) do
    splits[name] = value
  end
  save(folder .. "/res101.mat", { features = { { 1, 2 }, { 3, 4 }, { 5, 6 }, { 7, 8.5 } }, labels = { 1, 1, 2, 3 } })
  save(folder .. "/att_splits.mat", splits)
  return folder
end

local function lists(benchmark)
  return { benchmark.training:totable(), benchmark.test_seen:totable(), benchmark.test_unseen:totable() }
end

describe("mn.zsl.benchmark", function()
  it("reads files with no train_loc or val_loc", function()
    local folder = folder_with { allclasses_names = { "lack+of+fusion", "pore", "crack" } }
    local said, benchmark = fixtures.notices(mn.zsl.benchmark, folder)
    assert.equal("", said)
    assert.same({ 7, 8.5 }, benchmark.features[4]:totable())
    assert.same({ "lack of fusion", "pore", "crack" }, benchmark.classes)
    assert.same({ { 1, 3 }, { 2 }, { 4 } }, lists(benchmark))
  end)

  it("never trains on a test image, nor counts a seen class as unseen", function()
    local changes = { trainval_loc = false, train_loc = { 1, 2 }, val_loc = { 3 }, test_unseen_loc = { 2, 4 } }
    local said, benchmark = fixtures.notices(mn.zsl.benchmark, folder_with(changes))
    assert.same({ { 1, 3 }, { 2 }, { 4 } }, lists(benchmark))
    assert.matches("1 image listed for both training and testing.*1 image of seen classes", said)
  end)

  it("names what is wrong with a variable", function()
    support.refuses('no variable "att"', mn.zsl.benchmark, folder_with { att = false })
    support.refuses("from 1 to 4, but has 0 to 2", mn.zsl.benchmark, folder_with { trainval_loc = { 0, 2 } })
    support.refuses("whole numbers from 1 to 2", mn.zsl.benchmark, folder_with { att = { { 1 }, { 2 } } })
    support.refuses("att must hold finite numbers", mn.zsl.benchmark, folder_with { att = { "a" } })
    support.refuses("cell array of 3 names", mn.zsl.benchmark, folder_with { allclasses_names = { "a" } })
    support.refuses("needs trainval_loc", mn.zsl.benchmark, folder_with { trainval_loc = {} })
  end)

  it("names a file that is cut short, or is something else", function()
    local folder = folder_with {}
    local path = folder .. "/res101.mat"
    for words, bytes in pairs {
      ["is cut short"] = support.read(path):sub(1, -10),
      ["a Git LFS pointer"] = "version https://git-lfs.github.com/spec/v1\n",
      ["a web page"] = "<!DOCTYPE html>",
      ["it is empty"] = "",
    } do
      support.write(path, bytes)
      support.refuses(words, mn.zsl.benchmark, folder)
    end
    os.remove(path)
    support.refuses("res101.mat: No such file", mn.zsl.benchmark, folder)
  end)

  it("reads the published files", function()
    local paper, animals = support.data("diw-defects"), support.data("xlsa17-awa2")
    if not paper or not animals then
      return pending("needs diw-defects and xlsa17-awa2 in MENISCUS_DATA")
    end
    for splits, unseen in pairs { ["att_splits.mat"] = { 1, 7, 9 }, ["att_splits_mixed.mat"] = { 5, 7, 9 } } do
      local _, benchmark = fixtures.notices(mn.zsl.benchmark, paper, splits)
      assert.same(unseen, benchmark.seen:eq(0):nonzero():totable())
      assert.same({ 28, 7, 15 }, { #benchmark.training, #benchmark.test_seen, #benchmark.test_unseen })
      assert.equal("irregular pore 2", benchmark.classes[4])
    end
    assert.equal("grizzly+bear", matlab.read(animals .. "/att_splits.mat", "allclasses_names")[2])
    assert.same({ 50, 85 }, matlab.read(animals .. "/binaryAtt_splits.mat", "att"):shape())

    local bytes = support.read(paper .. "/res101.mat")
    local damaged = fixtures.file("res101.mat", bytes:sub(1, 9000) .. ("x"):rep(500) .. bytes:sub(9501))
    support.refuses("is damaged", matlab.read, damaged, "features")
  end)
end)
