local display = require "repl.display"

describe("display", function()
  it("puts a short table on one line, with sorted keys", function()
    assert.equal('{ 1, "a\\n", [9] = true, b = 0.333333, ["c d"] = {}, z = 2.0 }',
      display.text({ 1, "a\n", z = 2.0, b = 1 / 3, ["c d"] = {}, [9] = true }, 80))
  end)

  it("aligns a record that does not fit", function()
    assert.equal('{\n  a      = { 1, 2 },\n  longer = "some text",\n}',
      display.text({ a = { 1, 2 }, longer = "some text" }, 30))
  end)

  it("sets a list of records in columns", function()
    assert.equal('   name      f1   n\n1  "front"  0.5  12\n2  "中"     1',
      display.text({ { name = "front", n = 12, f1 = 0.5 }, { name = "中", f1 = 1 } }, 80))
  end)

  it("cuts long lists, rows and strings, and says by how much", function()
    local numbers, records = {}, {}
    for i = 1, 1000 do
      numbers[i], records[i] = i, { i = i }
    end
    assert.matches("^{\n   1,  2,  3,.* 50,\n  … 950 more\n}$", display.text(numbers, 40))
    assert.matches("\n20  20\n… 980 more rows$", display.text(records, 40))
    assert.matches('é"… %(1001 bytes%)', display.text({ "a" .. ("é"):rep(500) }, 400))
  end)

  it("stops at cycles and at depth", function()
    local loop = {}
    loop.self = loop
    assert.equal("{ self = <cycle> }", display.text(loop, 80))
    assert.equal("{ { { { … 2 } } } }", display.text({ { { { 1, 2 } } } }, 80))
  end)

  it("uses __tostring, and no other metamethod", function()
    local named = setmetatable({}, { __tostring = function() return "named" end })
    assert.equal("{ named }", display.text(setmetatable({ named }, { __index = error, __pairs = error }), 80))
  end)

  it("shows only the first line of a tall object inside a table", function()
    local tall = setmetatable({}, { __tostring = function() return ("line\n"):rep(9) end })
    assert.equal("{ line … }", display.text({ tall }, 80))
  end)

  it("escapes what a terminal would act on", function()
    assert.equal("plain text", display.text("plain text"))
    assert.equal('"\\x1B[2J\\xFF"', display.text("\27[2J\255"))
    assert.equal('""', display.text(""))
  end)
end)
