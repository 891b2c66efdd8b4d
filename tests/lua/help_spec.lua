local mn = require "meniscus"
local parse = require "meniscus.help.parse"
local support = require "support"

describe("the comment parser", function()
  local types, _, returned = parse([[
---A shape.
---@class demo.Shape: demo.Base
---@field sides? integer how many,
---  at least three
---@field private cache table
---@field area fun(self: demo.Shape, unit?: "m"|"mm"): number the area
local Shape = {}

---@alias demo.Fill
---| "solid" # all of it
---| "none"

---Draws it.
---@param points table<string, { x: number }>[] | nil where
---@return integer count of the pixels
function Shape:draw(points) end

return Shape
]], "lua/demo/shape.lua")
  local sides, cache, area, draw = table.unpack(types[1].members)

  it("reads classes and fields", function()
    assert.same({ "A shape.", "demo.Base", "demo.shape" }, { returned.text, returned.type, returned.module })
    assert.same({ "demo.Shape.sides", "integer", "how many, at least three" }, { sides.name, sides.type, sides.text })
    assert.is_true(cache.is_hidden)
    assert.equal('"solid"|"none"', types[2].type)
  end)

  it("reads functions, also from a field's type", function()
    assert.same({ "demo.Shape:draw", "Draws it.", 16 }, { draw.name, draw.text, draw.line })
    assert.same({ { name = "points", type = "table<string, { x: number }>[] | nil", text = "where" } }, draw.params)
    assert.same({ { name = "count", type = "integer", text = "of the pixels" } }, draw.returns)
    assert.same({ "demo.Shape:area", "unit?", "number" }, { area.name, area.params[1].name, area.returns[1].type })
  end)
end)

describe("mn.help", function()
  local function title(subject)
    return mn.help.text(subject):match("^[%w.:_]*")
  end

  it("finds a page by any end of its name", function()
    for _, name in ipairs { "mn.Tensor:cholesky", "Tensor.cholesky", "tensor:cholesky()", "cholesky" } do
      assert.equal("mn.Tensor:cholesky", title(name))
    end
    assert.equal("mn.tensor", title("tensor"))
  end)

  it("finds the page of a module, a function, a method and an object", function()
    local matrix = mn.tensor.zeros(2, 2)
    assert.same({ "mn.tensor", "mn.tensor.zeros", "mn.help.search", "mn.Tensor:solve", "mn.Tensor" },
      { title(mn.tensor), title(mn.tensor.zeros), title(mn.help.search), title(matrix.solve), title(matrix) })
  end)

  it("lists the topics that share a name, and suggests one for a misspelling", function()
    assert.matches("mn.tensor.concat.*mn.indices.concat", mn.help.text("concat"))
    assert.error_matches(function() mn.help.text("cholesy") end, 'did you mean "cholesky"')
  end)

  it("shows an option table's keys with the function", function()
    assert.matches("\n    metric ", mn.help.text("graph.nearest"))
  end)

  it("reads the comment of a user's own function", function()
    local path = support.write(support.folder() .. "/mine.lua", "---Doubles.\nreturn function(x) return 2 * x end")
    assert.matches("^function%(x%)\n\nDoubles%.", mn.help.text(dofile(path)))
  end)

  it("searches, names first", function()
    assert.matches("^  mn.Tensor:cholesky", mn.help.search("CHOLESKY"))
    assert.equal('Nothing mentions "cholesky (zebra".', mn.help.search("cholesky (zebra"))
  end)

  it("writes the annotations for editors", function()
    local script = support.write(support.folder() .. "/a.lua", 'io.write(require "meniscus".help.annotations())')
    local folder = support.must("XDG_DATA_HOME=%s %s run %s", support.folder(), support.program, script)
    assert.equal(support.read("lua/meniscus/init.lua"), support.read(folder .. "/meniscus/init.lua"))
    assert.equal(support.read("runtime/stubs/tensor.lua"), support.read(folder .. "/stubs/tensor.lua"))
  end)
end)
