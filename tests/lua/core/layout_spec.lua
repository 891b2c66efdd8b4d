local mn = require "meniscus"

-- The share of points whose nearest other in the plane has the same class.
local function purity(plane, class_of)
  local nearest, same = mn.graph.nearest(plane, { k = 1 }):totable(), 0
  for i, j in ipairs(nearest) do
    same = same + (class_of(i) == class_of(j) and 1 or 0)
  end
  return same / #nearest
end

describe("a layout", function()
  it("separates clusters that no projection to a plane can", function()
    local parts = {}
    for class = 1, 20 do
      parts[class] = mn.random(class):normal(30, 20) + mn.tensor.identity(20)[class] * 9
    end
    local plane = mn.layout.embed(mn.tensor.concat(parts))
    assert.same({ 600, 2 }, plane:shape())
    assert.is_true(purity(plane, function(i) return (i - 1) // 30 end) > 0.97)
  end)

  it("keeps the order of clusters along a line, far from the origin", function()
    local parts = {}
    for class = 1, 3 do
      parts[class] = mn.random(class):normal(50, 8) + 1000 + 30 * class
    end
    local centres = mn.layout.embed(mn.tensor.concat(parts)):reshape(3, 50, 2):mean(2)
    local ends = (centres[1] - centres[3]):norm()
    assert.is_true(ends > (centres[1] - centres[2]):norm() and ends > (centres[2] - centres[3]):norm())
  end)

  it("depends on its seed alone", function()
    local points = mn.random(1):normal(60, 5)
    assert.is_true(mn.layout.embed(points, { seed = 4 }) == mn.layout.embed(points, { seed = 4 }))
    assert.is_false(mn.layout.embed(points, { seed = 4 }) == mn.layout.embed(points, { seed = 5 }))
  end)

  it("is finite for no points, one point, one coordinate and copies", function()
    for _, shape in ipairs { { 0, 3 }, { 1, 3 }, { 2, 1 }, { 40, 3 } } do
      assert.equal(2 * shape[1], mn.layout.embed(mn.tensor.ones(shape)):isfinite():sum())
    end
  end)

  it("refuses what is not a finite matrix", function()
    assert.error_matches(function() mn.layout.embed { 1, 2 } end, "a row for each point")
    assert.error_matches(function() mn.layout.embed { { 1, 0 / 0 } } end, "NaN or infinity")
  end)
end)
