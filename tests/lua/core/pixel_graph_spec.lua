local mn = require "meniscus"
local support = require "support"

local T = mn.tensor

-- A silhouette of 320 x 320 with these boxes: left, top, right and bottom.
local function graph_of(boxes, options)
  local mask, places = T.zeros(320, 320), T.range(1, 320)
  for _, box in ipairs(boxes) do
    mask = mask:maximum((places:ge(box[2]) * places:le(box[4])):outer(places:ge(box[1]) * places:le(box[3])))
  end
  options = options or {}
  options.silhouette = true
  return mn.graph.pixels(mn.image.from_tensor(mask * 255, "u8"), options)
end

-- How many groups of cells there are that touch at sides or corners.
local function pieces(graph)
  local reach = graph:cells():squared_distances():lt(2.5)
  for _ = 1, 7 do
    reach = reach:matmul(reach):gt(0)
  end
  return math.floor((1 / reach:sum(2)):sum() + 0.5)
end

describe("a pixel graph", function()
  it("has a node for each cell, wherever the object is", function()
    for _, left in ipairs { 1, 104 } do
      local graph = graph_of { { left, 33, left + 14, 42 } }
      assert.same({ { 0, 0 }, { 1, 0 }, { 2, 0 }, { 0, 1 }, { 1, 1 }, { 2, 1 } }, graph:cells():totable())
    end
  end)

  it("weighs edges by distance, down to 0.0001", function()
    local graph = graph_of({ { 1, 1, 1, 1 }, { 2, 4, 2, 4 }, { 2, 88, 2, 88 } }, { size = 320 })
    local near, far = math.exp(-2), math.exp(-math.sqrt(84))
    assert.is_true(graph:dense():allclose({ { 0, near, 0 }, { near, 0, far }, { 0, far, 0 } }, 1e-5, 0))
  end)

  it("keeps a ligament of one pixel, and a gap of one pixel in it", function()
    for shift = 0, 4 do
      local nozzle, head, x = { 100, 1, 160, 30 }, { 110, 200, 150, 240 }, 130 + shift
      assert.equal(1, pieces(graph_of { nozzle, head, { x, 30, x, 200 } }))
      assert.equal(2, pieces(graph_of { nozzle, head, { x, 30, x, 100 + shift }, { x, 102 + shift, x, 200 } }))
      assert.equal(3, pieces(graph_of { nozzle, head, { x, 32, x, 198 } }))
    end
  end)

  it("keeps a satellite, but not dust", function()
    assert.equal(2, pieces(graph_of { { 1, 1, 40, 40 }, { 42, 20, 43, 21 }, { 200, 200, 200, 200 } }))
  end)

  it("has no more nodes than it may, and none for an empty image", function()
    for _, nodes in ipairs { 1, 50, 384 } do
      local count = #graph_of({ { 1, 1, 320, 300 } }, { nodes = nodes })
      assert.is_true(count <= nodes and count > 0.7 * nodes)
    end
    local noise = mn.image.from_tensor(mn.random(1):uniform(200, 200):gt(0.8) * 255, "u8")
    assert.is_true(#mn.graph.pixels(noise, { silhouette = true, nodes = 100 }) <= 100)
    assert.same({ 0, 2 }, graph_of({}):cells():shape())
    support.refuses("1 to 2048 nodes", graph_of, {}, { nodes = 5000 })
  end)

  it("has the pieces of the liquid in real shadowgraphs", function()
    local folder = support.data("inkjet-microdrop")
    if not folder then
      return pending("needs MENISCUS_DATA")
    end
    local view = mn.view.new():with { polarity = "dark", rig = 200, follow = { 640, 256 } }
    for name, expected in pairs { -- model-labelled
      ["V1--98_V2-14_V3--10_w1-35_w2-14_w3-7_d1-7_d2-7"] = 1, -- a long ligament on its drop
      ["V1--94_V2-14_V3--30_w1-29_w2-13_w3-7_d1-5_d2-5"] = 2, -- one that has just let go
      ["V1--86_V2-13_V3--25_w1-20_w2-12_w3-4_d1-5_d2-6"] = 6, -- a drop and its satellites
    } do
      local image = mn.image.read(("%s/frames/images_%s.jpg"):format(folder, name))
      assert.equal(expected, pieces(mn.graph.pixels(image, { view = view })), name)
    end
  end)
end)
