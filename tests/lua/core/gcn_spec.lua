local fixtures = require "fixtures"
local mn = require "meniscus"
local support = require "support"

local T = mn.tensor

local function graph_of(mask, size)
  return mn.graph.pixels(mn.image.from_tensor(T(mask) * 255, "u8"), { silhouette = true, size = size })
end

local function waves(rows, columns, step)
  return (T.range(1, rows * columns) * step):sin():reshape(rows, columns)
end

-- The definition, with no short cuts.
local function plain_features(layers, graph)
  local edges = graph:dense() + T.identity(#graph)
  local adjacency = edges / edges:sum(2):outer(edges:sum(2)):sqrt()
  local hidden = #layers[1] > 2 and graph:features() or T.ones(#graph, 1)
  for _, layer in ipairs(layers) do
    hidden = (adjacency:matmul(hidden):matmul(layer:slice(1, 1, -2)) + layer[#layer]):maximum(0)
  end
  return hidden:sum(1)
end

describe("the GCN", function()
  -- The expected values are printed by tests/reference/networks.py.
  it("gives PyTorch's features and gradients", function()
    local graph = graph_of({
      { 1, 1, 1, 0, 0 },
      { 1, 1, 0, 0, 0 },
      { 0, 1, 0, 0, 0 },
      { 0, 1, 0, 0, 0 },
      { 0, 0, 0, 0, 0 },
      { 0, 0, 0, 0, 1 },
    }, 8)
    for inputs, expected in pairs {
      [1] = { { 4.3528, 0, 11.9386, 0, 0, 13.0518 }, { 7.0979, -5.74168, 0, 0, 9.92553, 8.03497 } },
      [4] = { { 0, 2.2935, 7.64026, 0, 8.71435, 0.903982 }, { 0, -0.626249, -5.30342, 4.07303, 0, 0.918394 } },
    } do
      local network = mn.gcn.from_layers(waves(inputs + 1, 6, 1.7), waves(7, 6, 2.3))
      assert.is_true(network:embed({ graph })[1]:allclose(expected[1], 1e-4, 1e-4))
      assert.is_true(network:backward({ graph }, waves(1, 6, 1))[1]:sum(1):allclose(expected[2], 1e-4, 1e-4))
    end
  end)

  it("follows the definition and finite differences, with channels that are off, on and both", function()
    local random = mn.random(1)
    local graphs = { graph_of(random:uniform(9, 9):gt(0.3), 9), graph_of(T.ones(4, 4), 4) }
    local layers = mn.gcn.new({ channels = 21, node_features = true, random = random }):layers()
    layers[1][5], layers[2][22] = random:normal(21) * 0.3, random:normal(21) * 0.1
    local network, slopes = mn.gcn.from_layers(layers[1], layers[2]), random:normal(2, 21)
    local function features_by(some)
      return T.stack { plain_features(some, graphs[1]), plain_features(some, graphs[2]) }
    end
    assert.is_true(network:embed(graphs):allclose(features_by(layers), 1e-4, 1e-4))
    for depth, gradient in ipairs(network:backward(graphs, slopes)) do
      local differences = T.zeros(gradient:size())
      for index = 1, #differences do
        local step = (mn.indices({ index }):one_hot(#differences) * 5e-4):reshape(gradient:shape())
        for sign = -1, 1, 2 do
          local moved = { layers[1], layers[2] }
          moved[depth] = moved[depth] + sign * step
          differences[index] = differences[index] + sign * features_by(moved):dot(slopes) / 1e-3
        end
      end
      assert.is_true((differences - gradient:reshape(-1)):norm() < 0.01 * gradient:norm())
    end
  end)

  it("has outputs in one proportion until its biases train, and zeros for an empty graph", function()
    local features = mn.gcn.new():embed { graph_of(T.ones(3, 9)), graph_of(T.identity(5)), graph_of(T.zeros(2, 2)) }
    assert.same({ 3, 256 }, features:shape())
    assert.is_true(features[1]:normalise():allclose(features[2]:normalise(), 0, 1e-5))
    assert.equal(0, features[3]:norm())
  end)

  it("is tuned to tell bars from posts, as a copy that can be saved", function()
    local graphs, labels = {}, {}
    for index = 1, 10 do
      labels[index] = index % 2 + 1
      graphs[index] = graph_of(index % 2 == 0 and T.ones(2, 5 + index // 2) or T.ones(6 + index // 2, 2), 8)
    end
    local untuned = mn.gcn.new { channels = 8, node_features = true }
    local before = untuned:embed(graphs)
    local tuned, f1 = untuned:tune(graphs, labels, { iterations = 10 })
    local function separation(features)
      local signs = T(labels) * 2 - 3
      return signs:matmul(features):norm()
    end
    assert.equal(1, f1)
    assert.equal(before, untuned:embed(graphs))
    assert.is_true(separation(tuned:embed(graphs)) > separation(before))
    local path = support.folder() .. "/tuned.safetensors"
    tuned:save(path)
    assert.equal(tuned:embed(graphs), mn.gcn.load(path):embed(graphs))
    support.refuses("two classes with at least two", untuned.tune, untuned, { table.unpack(graphs, 1, 3) }, { 1, 2, 1 })
    support.refuses("1 or 4 inputs", mn.gcn.from_layers, T.zeros(3, 2), T.zeros(3, 2))
  end)
end)

describe("the GCN as an encoder", function()
  local folder
  setup(function()
    folder = fixtures.frames(24)
  end)

  it("is tuned for one project, whose models carry it, and not for simulations", function()
    local project = mn.open(folder, { encoder = "gcn-geometry", classifier = "mlp" })
    local untuned, image = project.pool:features(), project.pool:image(1)
    assert.equal(mn.gcn.new({ node_features = true }):embed({ mn.graph.pixels(image) })[1], untuned[1]:slice(1, 1, 256))
    project:teach_from_folders()
    project:tune { iterations = 10 }
    assert.are_not.equal(untuned, project.pool:features())
    assert.equal(project.pool:features(), mn.open(folder, { encoder = "gcn-geometry" }).pool:features())

    support.refuses("has seen labels that a test would use", mn.episode, project.pool)
    ---@diagnostic disable-next-line: invisible
    assert.equal(untuned, mn.episode(folder).set.pool:features())

    local path = support.folder() .. "/model.safetensors"
    project:export(path)
    local expected = { project:predict():of(project.pool:names({ 1 })[1]) }
    project:tune { undo = true }
    assert.equal(untuned, project.pool:features())
    local class, confidence = mn.model.load(path):classify(image)
    assert.same({ expected[1], expected[2] }, { class, confidence })
  end)

  it("is tuned for a split on training images, which count as labels", function()
    local tuned, seen = require "meniscus.learning.tuned", nil
    local methods = getmetatable(mn.gcn.new { channels = 1 })
    local tune = methods.tune
    finally(function()
      methods.tune = tune
    end)
    function methods.tune(network, graphs, labels)
      seen = graphs
      return tune(network, graphs, labels, { iterations = 1 })
    end
    local episode = mn.episode(folder, { encoder = "gcn", tune = true }) --[[@as table]]
    assert.equal(#seen, episode.spent)
    for index, item in ipairs(episode.answers.items) do
      assert.is_true(rawequal(seen[index], episode.set.graphs[episode.training[item]]))
    end
    assert.equal(#seen, episode:restart().spent)
    local labels = mn.indices { 1, 2, 2, 2, 2, 3, 3, 3, 3, 3, 3 }
    assert.same({ 1, 4, 4 }, labels:take(tuned.draw(labels, 3, 3, mn.random(1))):counts(3):totable())
  end)

  it("is the only kind that can be tuned", function()
    local project = mn.open(fixtures.frames(8), { encoder = "shape" })
    support.refuses("only a GCN can be tuned", project.tune, project)
    support.refuses("only a GCN can be tuned", mn.episode, folder, { encoder = "shape", tune = true })
  end)
end)
