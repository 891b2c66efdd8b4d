-- Times one typical job of each Lua module, on a small and a large input, in the present folder.
-- Prints lines of: module, job, small size, seconds, large size, seconds. Name modules to time only those.
local mn = require "meniscus"
local process = require "meniscus.host.process"

local random = mn.random(1)
local SETTINGS = { back_pressure = -4.5, dwell_voltage = 62, dwell_time = 33 }

local function classes(count)
  return random:normal(count, 5):argmax(2)
end

local function labelled(count)
  local labels = classes(count)
  return labels:one_hot(64) * 3 + random:normal(count, 64), labels
end

local function labelled_pool(count)
  local rows, labels = labelled(count)
  return mn.pool.open(rows, { labels = labels:lookup { "a", "b", "c", "d", "e" } })
end

local function picture(side)
  return mn.image.from_tensor(random:uniform(side, side) * 255, "u8")
end

local function project(count)
  local rows, labels = labelled(count)
  rows:save(count .. ".npy")
  local opened, given = mn.open(count .. ".npy"), {}
  for row = 1, 50 do
    given[tostring(row)] = labels[row]
  end
  opened:teach(given)
  return opened
end

local function call(work, ...)
  local arguments = table.pack(...)
  return function()
    return work(table.unpack(arguments, 1, arguments.n))
  end
end

local function repeated(count, work)
  return function()
    for _ = 1, count do
      work()
    end
  end
end

local JOBS = {}

-- `prepare` takes a size, and returns what is timed.
local function job(module, words, small, large, prepare)
  JOBS[#JOBS + 1] = { module = module, words = words, sizes = { small, large }, prepare = prepare }
end

job("archive", "save and load N floats", 1000, 10000000, function(n)
  local entries = { weights = random:uniform(n) }
  return function()
    mn.archive.save("archive", entries)
    return mn.archive.load("archive")
  end
end)
job("check", "check a strategy that plans N batches", 1, 100, function(n)
  return call(mn.check, function(round, count)
    repeated(n, call(round.posterior, round))()
    return round:best(round.uncertainty, count)
  end)
end)
job("cut", "cut N frames", 4, 100, function(n)
  mn.droplets.write("whole" .. n, { count = n })
  return call(mn.cut, "whole" .. n, { out = "crops" .. n })
end)
job("dqn", "N steps of learning", 10, 2000, function(n)
  local agent, state = mn.dqn.new { inputs = 64, actions = 8 }, random:normal(64)
  return repeated(n, function()
    agent:remember({ state = state, action = agent:choose(state) }, 1)
    agent:learn()
  end)
end)
job("droplets", "write N frames", 4, 100, function(n)
  return call(mn.droplets.write, "drops" .. n, { count = n })
end)
job("encoder", "`shape` on an image of side N", 64, 4096, function(n)
  local encoder = mn.encoder.open("shape")
  return call(encoder.encode, encoder, mn.droplets.draw(SETTINGS, random):resize(n, n))
end)
job("episode", "start on N rows, and ask for 10", 100, 100000, function(n)
  local pool = labelled_pool(n)
  return function()
    return mn.episode(pool):step("default", 10)
  end
end)
job("folders", "make a folder N times", 1, 10000, function(n)
  return repeated(n, call(mn.folders.make, "a/b/c"))
end)
job("gcn", "embed N graphs", 1, 200, function(n)
  local gcn, graph = mn.gcn.new {}, mn.graph.pixels((mn.droplets.draw(SETTINGS, random)))
  return call(gcn.embed, gcn, mn.tensor.ones(n, 1):argmax(2):lookup { graph })
end)
job("graph", "connect N points of 64", 100, 20000, function(n)
  return call(mn.graph.connect, random:normal(n, 64))
end)
job("help", "search N times", 1, 20, function(n)
  return repeated(n, call(mn.help.search, "identity matrix"))
end)
job("image", "blur, threshold and measure, side N", 64, 2048, function(n)
  local image = picture(n)
  return function()
    return image:filter("gaussian", 2):threshold():measure()
  end
end)
job("indices", "count N", 10, 10000000, function(n)
  local range = mn.indices.range(n)
  return call(range.counts, range, n)
end)
job("layout", "embed N points of 64", 100, 5000, function(n)
  return call(mn.layout.embed, (labelled(n)))
end)
job("map", "fit N runs", 30, 5000, function(n)
  local volts, time = random:uniform(n), random:uniform(n)
  local outcomes = mn.tensor.stack({ volts, time }):argmax(1):lookup { "exit", "none" }
  return call(mn.map.fit, { volts = volts:totable(), time = time:totable() }, outcomes)
end)
job("mcral", "an episode of 4 labels among N", 50, 2000, function(n)
  local rows, labels = labelled(n)
  local problem = mn.mcral.problem {
    features = rows,
    classes = 5,
    seeds = { images = mn.indices.range(20), labels = labels:slice(1, 20) },
    validation = { features = rows:slice(1, 21, 50), labels = labels:slice(21, 50) },
  }
  return call(mn.mcral.train, problem:agent(), problem, function(image)
    return labels[image]
  end, { episodes = 1, budget = 4 })
end)
job("micrographs", "write N of each class", 1, 5, function(n)
  return call(mn.micrographs.write, "micrographs" .. n, { each = n })
end)
job("mlp", "fit N rows of 64", 50, 2000, function(n)
  local rows, labels = labelled(n)
  return call(mn.mlp.fit, rows, labels, { random = random })
end)
job("model", "predict N rows of 64", 100, 100000, function(n)
  local opened = project(n)
  local model = opened:model()
  return call(model.predict, model, opened.pool)
end)
job("ontology", "parse and check N classes", 10, 1000, function(n)
  local lines = {}
  for class = 1, n do
    lines[class] = ("defect %d\n  shape: form %d\n  size: grade %d\n"):format(class, class % 37, class % 41)
  end
  return function()
    return mn.ontology.check(mn.ontology.parse(table.concat(lines)))
  end
end)
job("open", "teach one more and `status`, with N labels", 50, 50000, function(n)
  local opened, given = project(n + 1), classes(n):lookup { "a", "b", "c", "d", "e" }
  opened:teach(given)
  opened:status()
  return function()
    opened:teach { [tostring(n + 1)] = "a" }
    return opened:status()
  end
end)
job("plot", "scatter N points into a PNG", 100, 100000, function(n)
  local series = { x = random:normal(n), y = random:normal(n) }
  return function()
    mn.plot.scatter(series):save("scatter.png")
  end
end)
job("pool", "open N rows of 64", 100, 1000000, function(n)
  return call(mn.pool.open, random:uniform(n, 64))
end)
job("random", "draw N normals", 10, 10000000, function(n)
  return call(random.normal, random, n)
end)
job("replay", "add N, and sample 32 after each", 10, 50000, function(n)
  local buffer = mn.replay.new { capacity = n }
  return repeated(n, function()
    buffer:add(true)
    buffer:sample(32, random)
  end)
end)
job("replicate", "N empty replications", 2, 100, function(n)
  return call(mn.replicate, n, function() end)
end)
job("shadowgraph", "draw N frames", 1, 100, function(n)
  return repeated(n, call(mn.droplets.draw, SETTINGS, random))
end)
job("simulate", "20 labels, 2 splits, N rows", 100, 10000, function(n)
  return call(mn.simulate, labelled_pool(n), { budget = 20, replications = 2 })
end)
job("statistics", "score N answers", 100, 1000000, function(n)
  return call(mn.statistics.scores, classes(n), classes(n), 5)
end)
job("tensor", "multiply two matrices of side N", 10, 2000, function(n)
  local matrix = random:normal(n, n)
  return call(matrix.matmul, matrix, matrix)
end)
job("view", "take an image of side N to 224", 64, 4096, function(n)
  local view = mn.view.new()
  return call(view.apply, view, picture(n), 224, 224)
end)
job("zsl", "fit N rows of 64", 50, 20000, function(n)
  local rows, labels = labelled(n)
  return call(mn.zsl.fit, rows, labels, random:normal(5, 20))
end)

local wanted = table.concat({ ... }, " ")
for _, each in ipairs(JOBS) do
  if wanted == "" or wanted:find(each.module, 1, true) then
    local cells = { each.module, each.words }
    for _, size in ipairs(each.sizes) do
      local work = each.prepare(size)
      collectgarbage()
      local start = process.clock()
      work()
      table.move({ size, process.clock() - start }, 1, 2, #cells + 1, cells)
    end
    print(table.concat(cells, "\t"))
  end
end
