local mn = require "meniscus"
local support = require "support"

local path = support.folder() .. "/array.npy"

local function write(kind, shape, data, fortran)
  local header = ("{'descr': %s, 'fortran_order': %s, 'shape': (%s), }\n"):format(kind, fortran or "False", shape)
  return support.write(path, "\x93NUMPY\1\0" .. string.pack("<s2", header) .. data)
end

local function read(...)
  return mn.tensor.load(write(...)):totable()
end

describe("a .npy file", function()
  it("is written as NumPy writes it", function()
    mn.tensor { 1, 2.5 }:save(path)
    local header = "{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }"
    local expected = "\x93NUMPY\1\0v\0" .. header .. (" "):rep(117 - #header) .. "\n" .. string.pack("<ff", 1, 2.5)
    assert.equal(expected, support.read(path))
    local t = mn.random(1):normal(2, 3, 4, 5)
    t:save(path)
    assert.equal(t, mn.tensor.load(path))
  end)

  it("may hold any plain number, in either byte order", function()
    local codes = { f4 = "f", f8 = "d", i1 = "i1", i2 = "i2", i4 = "i4", i8 = "i8", u2 = "I2", u8 = "I8" }
    for order in ("<>"):gmatch(".") do
      for kind, code in pairs(codes) do
        local first = kind:find("u") and 40000 or -100
        local data = string.pack(order .. code .. code, first, 7)
        assert.same({ first, 7 }, read(("'%s%s'"):format(order, kind), "2,", data))
      end
    end
    assert.same({ 1, 0 }, read("'|b1'", "2,", "\1\0"))
    assert.same({ 1, -2.5, 2 ^ -24, math.huge }, read("'<f2'", "4,", string.pack("<HHHH", 0x3c00, 0xc100, 1, 0x7c00)))
    assert.same({ 5 }, read("'|u1'", "", "\5"))
  end)

  it("may be in Fortran's order", function()
    assert.same({ { 1, 3, 5 }, { 2, 4, 6 } }, read("'|u1'", "2, 3", "\1\2\3\4\5\6", "True"))
    local expected = { { { { 1, 5 }, { 3, 7 } } }, { { { 2, 6 }, { 4, 8 } } } }
    assert.same(expected, read("'|u1'", "2, 1, 2, 2", "\1\2\3\4\5\6\7\8", "True"))
  end)

  it("is refused by name, with the cause", function()
    support.refuses(path .. " holds pickled Python objects", read, "'|O'", "1,", "\x80\4")
    support.refuses("holds <c8", read, "'<c8'", "1,", "12345678")
    support.refuses("holds records", read, "[('a', '<f4')]", "1,", "1234")
    support.refuses("but its header promises 4000000000000", read, "'<f4'", "1000000, 1000000", "1234")
    support.refuses("malformed shape", read, "'<f4'", "-1,", "")
    support.refuses("more than 4 axes", read, "'<f4'", "1, 1, 1, 1, 1", "1234")
    support.refuses("too large for a 32-bit float", read, "'<f8'", "1,", string.pack("<d", 1e300))
    support.refuses("zip archive", mn.tensor.load, support.write(path, "PK\3\4 and more"))
  end)

  it("is refused wherever it is cut", function()
    local whole = support.read(write("'<f8'", "2,", string.pack("<dd", 1, 2)))
    for length = 0, #whole - 1 do
      support.refuses(path, mn.tensor.load, support.write(path, whole:sub(1, length)))
    end
  end)
end)
