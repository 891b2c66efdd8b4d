local fixtures = require "fixtures"
local mn = require "meniscus"
local support = require "support"

local METHODS = { "ridge", "hinge", "sje", "ale", "eszsl", "dap" }
local RIGHT, LEFT = { transpose = "right" }, { transpose = "left" }

-- Sixteen classes, one for each combination of four attributes, whose features are linear in them.
local function world(each, width)
  local random = mn.random(3)
  local classes = (mn.tensor.range(0, 15):reshape(16, 1) // { 1, 2, 4, 8 }) % 2
  local mixing = random:normal(4, width)
  return classes,
    function(wanted)
      local labels = mn.indices.concat { table.unpack(mn.tensor.ones(each):outer(wanted):totable()) }
      return classes:take(labels):matmul(mixing) + 0.3 * random:normal(#labels, width) + 5, labels
    end
end
local SEEN, UNSEEN = { 1, 2, 3, 5, 6, 8, 9, 11, 12, 14, 15, 16 }, { 4, 7, 10, 13 }

local function standard(rows)
  local centred = rows - rows:mean(1)
  return centred / math.sqrt(centred:dot(centred) / #rows)
end

describe("mn.zsl", function()
  for _, method in ipairs(METHODS) do
    it("recognises new combinations of attributes by " .. method, function()
      for _, size in ipairs { { 3, 80 }, { 20, 30 } } do
        local classes, draw = world(size[1], size[2])
        local features, labels = draw(SEEN)
        local model = mn.zsl.fit(features, labels, classes, { method = method })
        features, labels = draw(UNSEEN)
        local predicted = mn.indices(UNSEEN):take(model:scores(features, classes:take(UNSEEN)):argmax(2))
        assert.is_true(mn.zsl.accuracy(labels, predicted) > 0.9)
      end
    end)
  end

  it("gives ESZSL's closed form, with more examples than features and with fewer", function()
    for _, width in ipairs { 6, 60 } do
      local classes, draw = world(2, width)
      local features, labels = draw(mn.tensor.range(16))
      local x, s, identity = standard(features), standard(classes), mn.tensor.identity
      local w = (x:matmul(x, LEFT) + 2 * identity(width))
        :solve(x:matmul(labels:one_hot(16), LEFT):matmul(s))
        :matmul((s:matmul(s, LEFT) + 0.5 * identity(4)):inverse())
      local options = { method = "eszsl", feature_penalty = 2, class_penalty = 0.5 }
      local model = mn.zsl.fit(features, labels, classes, options)
      assert.is_true(model:scores(features, classes):allclose(x:matmul(w):matmul(s, RIGHT), 1e-3, 1e-4))
    end
  end)

  it("takes the steps of plain SGD on the whole matrix, in the dual and out of it", function()
    for _, width in ipairs { 6, 60 } do
      local random = mn.random(2)
      local classes, features, labels = random:normal(4, 5), random:normal(12, width), { 1, 2, 3, 4 }
      labels = mn.indices.concat { labels, labels, labels }
      local x, s, w, order = standard(features), standard(classes), mn.tensor.zeros(width, 5), mn.random(7)
      for _ = 1, 3 do
        for _, i in ipairs(order:permutation(12)) do
          local scores, truth = s:matmul(x[i]:matmul(w)), labels[i]
          local bar = scores[truth] - 1
          scores[truth] = -math.huge
          w = scores:max() > bar and w + 0.5 * x[i]:outer(s[truth] - s[scores:argmax()]) or w
        end
      end
      local options = { method = "sje", epochs = 3, rate = 0.5, random = mn.random(7) }
      local scores = mn.zsl.fit(features, labels, classes, options):scores(features, classes)
      assert.is_true(scores:allclose(x:matmul(w):matmul(s, RIGHT), 1e-3, 1e-4))
    end
  end)

  it("puts ridge's boundary halfway between predicted means, however uneven the classes", function()
    local features = { { 9 }, { 10 }, { 11 }, { 20 } }
    local model = mn.zsl.fit(features, { 1, 1, 1, 2 }, { { 0 }, { 1 } }, { class_penalty = 1e-4 })
    assert.same({ 1, 2 }, model:scores({ { 24.9 }, { 25.1 } }, { { 1 }, { 2 } }):argmax(2):totable())
    local weights, biases = model:linear { { 1 }, { 2 } }
    assert.near(25, (biases[1] - biases[2]) / (weights:get(2, 1) - weights:get(1, 1)), 0.01)
  end)

  it("scores seen and unseen classes apart, class by class", function()
    local scores = { { 3, 0, 0 }, { 3, 0, 0 }, { 3, 0, 0 }, { 3, 0, 0 }, { 1, 0, 0.5 }, { 3, 0, 0 } }
    local mixed = mn.zsl.mixed(scores, { 1, 1, 1, 2, 3, 3 }, { 1, 1, 0 }, 1)
    for key, value in pairs { seen = 0.5, unseen = 0.5, harmonic = 0.5, accuracy = 4 / 6 } do
      assert.near(value, mixed[key], 1e-6)
    end
    assert.equal(0, mn.zsl.mixed(scores, { 1, 1, 1, 2, 3, 3 }, { 1, 1, 0 }).harmonic)
  end)

  it("calibrates away the bias towards seen classes", function()
    local classes, draw = world(12, 40)
    classes = mn.tensor.concat({ classes, 0.8 * mn.tensor.identity(16) }, 2)
    local quirks = 1.5 * mn.random(5):normal(16, 40)
    local features, labels = draw(SEEN)
    features = features + quirks:take(labels)
    local tests, truth = draw(mn.tensor.range(16))
    local options, seen = { method = "eszsl" }, labels:counts(16):gt(0)
    local scores = mn.zsl.fit(features, labels, classes, options):scores(tests + quirks:take(truth), classes)
    local handicap = mn.zsl.calibrate(features, labels, classes, options)
    local before = mn.zsl.mixed(scores, truth, seen).harmonic
    assert.is_true(mn.zsl.mixed(scores, truth, seen, handicap).harmonic > before + 0.3)
  end)

  it("warns of equal descriptions", function()
    local said = fixtures.notices(mn.zsl.fit, { { 1 }, { 2 } }, { 1, 2 }, { { 0, 1 }, { 1, 1 }, { 1, 0 }, { 1, 1 } })
    assert.equal("meniscus: classes 2 and 4 have the same description, so they cannot be told apart\n", said)
  end)

  it("refuses what it cannot learn from", function()
    local two = { { 0 }, { 1 } }
    support.refuses("examples of 2 to 4096 classes, not 1", mn.zsl.fit, two, { 1, 1 }, two)
    support.refuses("3 labels for 2 rows", mn.zsl.fit, two, { 1, 2, 1 }, two)
    support.refuses("the features", mn.zsl.fit, { { 0 / 0 }, { 1 } }, { 1, 2 }, two)
    support.refuses("rate must be above 0", mn.zsl.fit, two, { 1, 2 }, two, { rate = 0 })
    local model = mn.zsl.fit(two, { 1, 2 }, two, { method = "dap" })
    support.refuses("have 2 columns, but the model was fitted on 1", model.scores, model, { { 1, 2 } }, two)
    support.refuses("not a linear model", model.linear, model, two)
  end)

  it("agrees with scikit-learn's naive Bayes on the Tennessee Eastman faults", function()
    local folder = support.data("tep")
    if not folder then
      return pending("needs tep in MENISCUS_DATA")
    end
    local rows = mn.tensor.load(folder .. "/faults.csv")
    local classes = mn.tensor.load(folder .. "/attributes.csv"):slice(2, 2)
    local labels = rows:slice(2, 1, 1):eq(mn.tensor.range(15)):argmax(2)
    local expected = { [0.665] = { 1, 6, 14 }, [0.801] = { 4, 7, 10 }, [0.676] = { 8, 11, 12 }, [0.733] = { 2, 3, 5 } }
    for accuracy, unseen in pairs(expected) do
      local held = mn.indices(unseen):counts(15):take(labels)
      local training, testing = held:eq(0):nonzero(), held:nonzero()
      local model = mn.zsl.fit(rows:slice(2, 3):take(training), labels:take(training), classes, { method = "dap" })
      local predicted = model:scores(rows:slice(2, 3):take(testing), classes:take(unseen)):argmax(2)
      assert.near(accuracy, mn.zsl.accuracy(labels:take(testing), mn.indices(unseen):take(predicted)), 0.005)
    end
  end)
end)
