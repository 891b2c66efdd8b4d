-- Finds every function that the runtime gives Lua, and calls them with seeded arguments, sensible and not.
local fixtures = require "fixtures"
local lfs = require "lfs"
local mn = require "meniscus"
local support = require "support"
local tiny = require "tests.tiny_towers"

local bindings = {}

-- This one would keep the test's own process from being terminated.
local LEFT_ALONE = { ["meniscus.host.process.catch_termination"] = true }

local function own_address(address, ...)
  local is_text = type(address) == "number" or type(address) == "string" and not address:find("\0")
  return is_text and "file://" .. lfs.currentdir() .. "/image.png" or address, ...
end

-- These change the arguments by which a call could reach another host, take a given port, or run a command.
local TAMED = {
  ["meniscus.host.download.save"] = own_address,
  ["meniscus.host.download.tag"] = own_address,
  ["meniscus.host.http.listen"] = function(port, ...)
    return (tonumber(port) or 0) > 0 and 0 or port, ...
  end,
  ["meniscus.host.child.spawn"] = function(niceness, ...)
    return niceness, "--version", ...
  end,
}

-- The most calls for those that cost a process or a socket each.
local MOST_CALLS = {
  ["meniscus.host.child.fork"] = 20,
  ["meniscus.host.child.spawn"] = 20,
  ["meniscus.host.http.listen"] = 60,
  ["meniscus.host.workers.run"] = 60,
}

local function is_binding(value)
  return type(value) == "function" and debug.getinfo(value, "S").what == "C"
end

local function sorted_keys(map)
  local keys = {}
  for key in pairs(map) do
    keys[#keys + 1] = type(key) == "string" and key or nil
  end
  table.sort(keys)
  return keys
end

-- A list of { name, call }: the modules' functions, and then the methods.
function bindings.all()
  local found = {}
  local function add(owner, members)
    for _, key in ipairs(sorted_keys(members)) do
      local name, call = owner .. "." .. key, rawget(members, key)
      if is_binding(call) and not LEFT_ALONE[name] then
        local function tamed(...)
          return call(TAMED[name](...))
        end
        found[#found + 1] = { name = name, call = TAMED[name] and tamed or call }
      end
    end
  end
  for _, name in ipairs(sorted_keys(package.preload)) do
    if name:find("^meniscus%.") then
      local module = require(name)
      add(name, module)
      add(name, getmetatable(module) or {})
    end
  end
  for _, name in ipairs(sorted_keys(debug.getregistry())) do
    if name:find("^mn%.") then
      add(name, debug.getregistry()[name])
    end
  end
  return found
end

local originals, siglip = {}, tiny.siglip()

-- Works in a scratch folder, since any string may be taken as a path.
function bindings.enter_scratch()
  local frames = fixtures.frames(6)
  assert(lfs.chdir(support.folder()))
  support.must("convert %s/exit/*.png -resize 24x32 image.png && mkdir pool && mv image*.png pool", frames)
  support.must("cp pool/image-0.png image.png")
  mn.tensor.identity(3):save("matrix.npy")
  mn.pool.open("pool", { encoder = "shape" })
  support.write("table.csv", "label,x,y,z\na,1,2,3\nb,4,5,7\nb,1,0,2\n")
  support.write("classes.csv", "class,shape,size\ncrack,thin,3\npore,round,1\n")
  mn.open("table.csv"):export("model")
  for _, name in ipairs { "image.png", "matrix.npy", "model" } do
    originals[name] = support.read(name)
  end
end

-- A server that holds one request, and the process that sent it, which ends when it is collected.
local function asked_server()
  local server, port = assert(require "meniscus.host.http".listen(0, 10))
  local client = require "meniscus.host.child".fork(function()
    require "meniscus.host.process".set_variable("no_proxy", "*")
    return (require "meniscus.host.download".tag("http://127.0.0.1:" .. port))
  end)
  for _ = 1, 300 do
    if server:receive(100) then
      return server, client
    end
  end
  error("no request arrived")
end

-- Fresh files, and fresh values of every kind: the plain ones, then an object of each native type.
function bindings.values(binding)
  for name, bytes in pairs(originals) do
    support.write(name, bytes)
  end
  local random, tensor = mn.random(1), mn.tensor
  local matrix, parts = random:normal(3, 3), mn.archive.load("model")
  local freed = { tensor.zeros(2), mn.indices { 1 }, mn.random(1), mn.image.read("image.png"), mn.view.new() }
  for _, object in ipairs(freed) do
    object:free()
  end
  local pool, shape = require "meniscus.native.pool".open("pool"), mn.encoder.open("shape")
  local agent, replay = mn.dqn.new { inputs = 3, actions = 3, hidden = { 2 }, capacity = 2 }, mn.replay.new()
  local step = { state = { 1, 2, 3 }, action = 1, next_state = { 3, 2, 1 }, next_allowed = { 0, 1, 1 } }
  agent:remember(step, 1)
  agent:save("agent")
  replay:add(step)
  local pixels = mn.graph.pixels(mn.image.from_tensor(matrix:gt(0), "u8"), { silhouette = true })
  local cyclic = {}
  cyclic[1] = cyclic
  -- luacheck: push no max line length
  local values = {
    true, false, os.date, io.stderr, 0, 1, 1, 1, 2, 2, 3, 3, 7, -1, -2, 0.5, 1e-30, 1e30, 0 / 0, math.huge, -math.huge,
    1 << 40, math.maxinteger, math.mininteger,
    "", "x", "\0", "\xff", "%s%n", ",", "u8", "u16", "float", "sum", "shape", "float32", "classes", "SELECT 1",
    "a,b\n1,2\n", "image.png", "matrix.npy", "model", "pool", "out.png", "out.svg",
    {}, { 1 }, { 1, 2, 3 }, { 0, -9 }, { { 1, 2 }, { 3, 4 } }, { { 1 }, { 2, 3 } }, { "a", "b", "c" }, { 0 / 0 }, cyclic,
    { k = 2 }, { k = -1 }, { queries = matrix }, { transpose = "left" }, { assume = "positive" }, { random = random },
    { wrong = 1 }, { matrix, matrix }, parts,
    matrix, matrix:matmul(matrix, { transpose = "left" }), tensor { 1, 0, 1 }, random:normal(3), random:normal(2, 5),
    random:normal(2, 3, 3), tensor.zeros(0), tensor.zeros(3, 0), tensor.zeros(0, 3), tensor.zeros(3, 3), tensor.ones(1, 1),
    tensor.full({ 3, 3 }, 0 / 0), tensor { math.huge, -math.huge, 3e38 },
    mn.indices { 1, 3 }, mn.indices {}, mn.indices { 9 }, random,
    mn.graph.connect(matrix, { k = 2 }), mn.image.read("image.png"), mn.image.from_tensor(matrix, "float"), mn.view.new(),
    shape, pool, (pool:encode(shape, mn.view.new())), require "meniscus.native.model".new(parts),
    (require "meniscus.host.csv".parse("a,b\n1,2\n3\n", ",")), require "meniscus.host.database".open(":memory:"),
    require "meniscus.host.files".create("draft"),
    agent, "agent", step, { inputs = 2, actions = 2, hidden = { 2 } }, replay,
    pixels, { pixels, pixels, pixels }, mn.gcn.new { channels = 3 }, mn.mlp.fit(matrix, { 1, 2, 1 }, { hidden = { 2 } }),
    require "meniscus.native.text_encoder".open(siglip, "fastest"), require "meniscus.host.sentencepiece".open(siglip .. "/spiece.model"),
    mn.ontology.load("classes.csv").graph, "label", "parents", "leaves", 4, 5,
    require "meniscus.native.forest".fit(matrix, { 1, 2, 1 }, random, { classes = 2, trees = 2, sample = 3 }),
    require "meniscus.native.zsl".fit(matrix, { 1, 2, 3 }, matrix),
    mn.ontology.parse("a\n near: b or c\n size: 2\n b\n  near: a").graph, "ancestors", "leaves", "label", "turtle", "rdfxml",
    "<urn:a> <urn:b> [ <urn:c> 1 ] .", '<a b="c"><d>e</d></a>',
    table.unpack(freed),
  }
  -- luacheck: pop
  if binding and binding.name:find("^mn%.host%.Server") then
    values[#values + 1], values[#values + 2] = asked_server()
  end
  return values
end

local function kind_of(value)
  return type(value) == "userdata" and getmetatable(value).__name or type(value)
end

local function pick(values, kind, random)
  local fitting = {}
  for _, value in ipairs(values) do
    fitting[#fitting + 1] = kind_of(value) == kind and value or nil
  end
  return random:pick(fitting[1] and fitting or values)
end

-- Changes one argument: the one that an error blames, to the type that it asks for, or else any one.
local function vary(arguments, problem, values, random)
  local varied = table.move(arguments, 1, arguments.n, 1, {})
  local position, complaint = (problem or ""):match("bad argument #(%d) to .-%((.*)")
  position = tonumber(position) or random:integer(math.min(arguments.n + 1, 8))
  local kind = complaint and complaint:match("^(%S+) expected") or random:uniform() < 0.7 and kind_of(varied[position])
  varied[position] = (complaint or random:uniform() > 0.1) and pick(values, kind, random) or nil
  varied.n = random:uniform() < 0.1 and position or math.max(arguments.n, position)
  return varied
end

function bindings.frees(binding)
  return binding.name:find("%.free$") or binding.name:find("%.__gc$") or binding.name:find("%.__close$")
end

-- Calls a binding again and again, steered by its errors towards arguments that work, and then around those.
-- `observe` gets each call's arguments and what pcall returned; it ends the search by returning true.
function bindings.explore(binding, values, random, calls, observe)
  local arguments, working = { n = 0 }, nil
  for _ = 1, math.min(calls, MOST_CALLS[binding.name] or calls) do
    local done, result = pcall(binding.call, table.unpack(arguments, 1, arguments.n))
    if observe(arguments, done, result) then
      return
    end
    working = done and arguments or working
    local problem = not done and result or nil
    if working and random:uniform() < 0.7 or random:uniform() < 0.02 then
      arguments, problem = working or { n = 0 }, nil
    end
    arguments = vary(arguments, problem, values, random)
  end
end

-- Keeps the first object of a type that is new, so that its methods get called too.
function bindings.learn(learnt, result)
  if type(result) == "userdata" and not learnt[kind_of(result)] then
    learnt[#learnt + 1], learnt[kind_of(result)] = result, true
  end
end

return bindings
