local mn = require "meniscus"
local support = require "tests.support"

local function file_of(header, data)
  return support.write(support.folder() .. "/a.safetensors", string.pack("<s8", header) .. (data or ""))
end

local function one_tensor(type, shape, offsets, data)
  return file_of(('{"x": {"dtype": "%s", "shape": %s, "data_offsets": %s}}'):format(type, shape, offsets), data)
end

describe("an archive", function()
  it("loads from a file's bytes, and leaves them as they were", function()
    local path, weights = support.folder() .. "/a.safetensors", mn.tensor.range(5000)
    mn.archive.save(path, { weights = weights })
    local bytes = support.read(path)
    assert.is_true(mn.archive.load("no such file", bytes).weights == weights)
    assert.is_true(bytes == support.read(path))
    support.refuses("mine is cut short", mn.archive.load, "mine", bytes:sub(1, 20))
  end)

  it("is written as the format says", function()
    local path = support.folder() .. "/a.safetensors"
    mn.archive.save(path, { b = mn.tensor { { 2, 3 } }, a = mn.tensor { 1 }, note = "é" })
    local header, start = string.unpack("<s8", support.read(path))
    assert.equal(
      '{"__metadata__":{"note":"é"},"a":{"dtype":"F32","shape":[1],"data_offsets":[0,4]},'
        .. '"b":{"dtype":"F32","shape":[1,2],"data_offsets":[4,12]}}',
      header:match("^(.-) *$")
    )
    assert.equal(0, #header % 8)
    assert.equal(string.pack("<fff", 1, 2, 3), support.read(path):sub(start))
  end)

  it("gives back what was saved", function()
    local path = support.folder() .. "/a.safetensors"
    mn.archive.save(path, { x = mn.tensor { { 1, 2 }, { 3, 4 } }, none = mn.tensor.zeros(0, 3), note = 'a "b"\n' })
    local entries = mn.archive.load(path)
    assert.same({ { 1, 2 }, { 3, 4 } }, entries.x:totable())
    assert.same({ 0, 3 }, entries.none:shape())
    assert.equal('a "b"\n', entries.note)
  end)

  it("widens 16-bit floats", function()
    local halves = string.pack("<I2I2I2I2", 0x3C00, 0xC100, 0x0001, 0x7C00)
    assert.same({ 1, -2.5, 2 ^ -24, math.huge }, mn.archive.load(one_tensor("F16", "[4]", "[0,8]", halves)).x:totable())
    assert.same({ -2.5 }, mn.archive.load(one_tensor("BF16", "[1]", "[0,2]", "\x20\xC0")).x:totable())
  end)

  it("refuses a tensor that does not fit its bytes", function()
    for _, case in ipairs {
      { "[2]", "[0,4]" },
      { "[3]", "[0,12]" },
      { "[1]", "[-4,0]" },
      { "[-1]", "[4,0]" },
      { "[1.5]", "[0,4]" },
      { "[4611686018427387904,4]", "[0,0]" },
      { "[1]", "[0]" },
      { "1", "[0,4]" },
    } do
      support.refuses('"x" does not fit', mn.archive.load, one_tensor("F32", case[1], case[2], "12345678"))
    end
  end)

  it("names what else is wrong with a file", function()
    local text = support.write(support.folder() .. "/a", "version https://git-lfs.github.com/spec/v1")
    support.refuses("not a safetensors file", mn.archive.load, text)
    support.refuses("cut short", mn.archive.load, support.write(text, string.pack("<I8", 99) .. "{}"))
    support.refuses("damaged header", mn.archive.load, file_of('{"x": '))
    support.refuses('"k" is not text', mn.archive.load, file_of('{"__metadata__": {"k": 1}}'))
    support.refuses("2 of its bytes belong to no tensor", mn.archive.load, one_tensor("F32", "[1]", "[0,4]", "123456"))
    support.refuses("is I64", mn.archive.load, one_tensor("I64", "[1]", "[0,8]", "12345678"))
    support.refuses("5 axes", mn.archive.load, one_tensor("F32", "[1,1,1,1,1]", "[0,4]", "1234"))
  end)

  it("keeps the old file when an entry is refused", function()
    local path = support.write(support.folder() .. "/a", "old")
    support.refuses("UTF-8", mn.archive.save, path, { note = "\xFF" })
    support.refuses("is taken", mn.archive.save, path, { __metadata__ = "" })
    support.refuses("a tensor or a string", mn.archive.save, path, { count = 3 })
    support.refuses("names must be strings", mn.archive.save, path, { "first" })
    assert.equal("old", support.read(path))
  end)
end)
