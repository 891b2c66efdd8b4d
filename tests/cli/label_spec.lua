local Server = require "label_server"
local Store = require "meniscus.project.store"
local fixtures = require "fixtures"
local json = require "meniscus.host.json"
local mn = require "meniscus"
local support = require "support"

local function folder_of(item)
  return item.name:match("^[^/]+")
end

local function names_of(items)
  local names = {}
  for index, item in ipairs(items) do
    names[index] = item.name
  end
  return names
end

local function counts_of(state)
  local counts = {}
  for index, class in ipairs(state.classes) do
    counts[index] = class.name .. " " .. class.labels
  end
  return counts
end

local function item_named(folder, name)
  local pool = mn.pool.open(folder, { encode = false })
  return { name = name, id = pool:ids({ (pool:find(name)) })[1] }
end

describe("the page's server", function()
  local server
  setup(function()
    server = Server.start((fixtures.frames(12)))
  end)
  teardown(function()
    server:stop()
  end)

  it("listens on loopback alone, and needs its token", function()
    local port, token = server.address:match("^http://127%.0%.0%.1:(%d+)/(%x+)/$")
    assert.matches((" 0100007F:%04X 00000000:0000 0A "):format(port), support.read("/proc/net/tcp"), 1, true)
    for _, path in ipairs { "/", "/api/state", "/" .. token:sub(2) .. "/api/state", "/" .. token .. "0/" } do
      local status, body = server:request(path)
      assert.equal(403, status)
      assert.is_nil(body:find(token, 1, true))
    end
    assert.matches("Location: /" .. token .. "/\r", (select(3, server:request("/" .. token))))
  end)

  it("gives the browser an address without the token, which leads to the page once", function()
    local tools = support.folder()
    support.write(tools .. "/xdg-open", '#!/bin/sh\necho "$1" >"$0.draft" && mv "$0.draft" "$0.given"')
    local before = ("chmod +x %s/xdg-open; export DISPLAY=:0 PATH=%s:$PATH"):format(tools, tools)
    local other <close> = Server.start(fixtures.frames(1), before)
    local token, given = other.address:match("(%x+)/$"), Server.await(function()
      return support.shell("cat %s/xdg-open.given", tools).out:match("^http://[^/]+(/%x+)")
    end)
    assert.is_nil(given:find(token))
    assert.matches("Location: /" .. token .. "/\r", (select(3, other:request(given))))
    assert.equal(403, (other:request(given)))
  end)

  it("checks Host and Origin, and allows a tunnel's port", function()
    assert.equal(200, (server:request("api/state", "-H", "Host: localhost:9", "-H", "Origin: http://localhost:9")))
    assert.equal(200, (server:request("api/state", "-H", "Host: [::1]:9")))
    for _, header in ipairs { "Host: localhost.test", "Origin: http://127.0.0.1:9", "Origin: null" } do
      assert.equal(403, (server:request("api/state", "-H", header)), header)
    end
  end)

  it("serves the page's files under a strict policy, and no others", function()
    local status, body, headers = server:request("protocol.js")
    assert.same({ 200, support.read("lua/meniscus/page/static/protocol.js") }, { status, body })
    assert.matches("Policy: default-src 'none'; script-src 'self';", headers, 1, true)
    assert.matches("nosniff", headers)
    for _, path in ipairs { "../init.lua", "../static/protocol.js", "image/ID", "image/" .. ("0"):rep(64) } do
      assert.equal(404, (server:request(path)), path)
    end
  end)

  it("refuses a bad request with its reason, and saves none of it", function()
    local id = server:call("api/queue").items[1].id
    local good, large = { id = id, label = "a" }, fixtures.file("large", (" "):rep(1 << 20) .. "{}")
    for _, case in ipairs {
      { "action's name", "api/answer", { action = "a b", answers = { good } } },
      { "1 to 1000 answers", "api/answer", { action = "a", answers = 7 } },
      { "answer 2 is about no image", "api/answer", { action = "a", answers = { good, { id = 3, label = "a" } } } },
      { "second for its image", "api/answer", { action = "a", answers = { good, good } } },
      { "a control character", "api/answer", { action = "a", answers = { { id = id, label = "a\0" } } } },
      { "not text of up to", "api/answer", { action = "a", answers = { { id = id, label = ("a"):rep(201) } } } },
      { "cannot be a class", "api/class/add", { name = "Bad Image" } },
      { "there is no class", "api/class/rename", { from = "a", to = "b" } },
      { "a region is", "api/region", { region = "all" } },
      { "no audit", "api/audit/answer", { action = "a", answers = { good } } },
      { "whole number", "api/audit/start", { count = 0 } },
      { "no other folder", "api/audit/start", { count = 10, other_day = true, images = "/" } },
      { "size is", "image/" .. id .. "?size=1e9" },
      { "both black and white", "image/" .. id .. "?black=3" },
    } do
      local status, reply = server:try(case[2], case[3])
      assert.equal(400, status, reply.error)
      assert.matches(case[1], reply.error, 1, true)
    end
    assert.equal(400, (server:request("api/class/add", "--data", '{"name":"sent as a form"}')))
    assert.equal(413, (server:request("api/class/add", "--data-binary", "@" .. large)))
    assert.equal(0, server:call("api/state").revision)
  end)

  it("takes an action once, and undoes it unless the image was answered again", function()
    local first, second = table.unpack(server:call("api/queue").items)
    local labelled = server:answer({ first, second }, "<b>a</b>")
    local changed = server:answer({ first }, "can't tell")
    server:call("api/answer", { action = labelled, answers = { { id = first.id, label = "<b>a</b>" } } })
    local state = server:call("api/state")
    assert.same({ 1, 1, { second.name } }, { state.labelled, state.cant_tell, names_of(state.classes[1].examples) })
    assert.equal(10, #server:call("api/queue").items)

    assert.equal("<b>a</b>", server:call("api/undo", { action = changed }).items[1].label)
    assert.same({}, server:call("api/undo", { action = changed }).items)
    server:answer({ second }, "b")
    assert.same({ { id = first.id, name = first.name } }, server:call("api/undo", { action = labelled }).items)
    assert.same({ "<b>a</b> 0", "b 1" }, counts_of(server:call("api/state")))
  end)

  it("adds, renames and merges classes, which keep their places", function()
    server:call("api/class/add", { name = "c" })
    assert.same({ "<b>a</b> 0", "d 1", "c 0" }, counts_of(server:call("api/class/rename", { from = "b", to = "d" })))
    assert.same({ "<b>a</b> 0", "c 1" }, counts_of(server:call("api/class/merge", { from = "d", into = "c" })))
  end)

  it("takes a former name for the class that it became, unless it is meant as a new one", function()
    local first, second = table.unpack(server:call("api/queue").items)
    server:answer({ first }, "b")
    local answers = { { id = second.id, label = "b" } }
    server:call("api/answer", { action = "anew", answers = answers, new_class = true })
    local state = server:call("api/state")
    assert.same({ "<b>a</b> 0", "c 2", "b 1" }, counts_of(state))
    assert.same({ { from = "b", to = "c" }, { from = "d", to = "c" } }, state.renamed)
  end)

  it("refuses to audit a folder that is missing, or is the pool", function()
    local pool = fixtures.frames(2)
    for folder, words in pairs { [pool .. "/absent"] = "there is no folder", [pool] = "another folder than" } do
      assert.matches(words, support.shell("%s label %s --port 0 --audit %s", support.program, pool, folder).err)
    end
  end)

  it("says when its port is taken, and that a table has no images", function()
    local port = server.address:match(":(%d+)")
    local taken = support.shell("%s label %s --port %s", support.program, fixtures.frames(2), port)
    assert.matches("cannot listen on port " .. port .. ": Address already in use", taken.err)
    assert.matches("no images to show", support.shell("%s label %s", support.program, (fixtures.table(9, 5))).err)
  end)
end)

describe("the page's images", function()
  local folder, server
  local function picture(name, query)
    local status, body = server:request("image/" .. item_named(folder, name).id .. (query or ""))
    assert.equal(200, status, body)
    return mn.image.read(fixtures.file("shown.png", body))
  end

  setup(function()
    folder = support.folder()
    mn.image.from_tensor(mn.tensor.ones(40, 1) * mn.tensor.range(64) * 63, "u16"):save(folder .. "/deep.png")
    support.must("cd %s && convert -size 60x40 xc:gray50 -depth 8 -orient RightTop turned.tif && mkdir run", folder)
    for frame = 8, 11 do
      local grey = mn.image.from_tensor(mn.tensor.full({ 40, 40 }, frame * 10), "u8")
      grey:save(("%s/run/\xe9%d.png"):format(folder, frame))
    end
    server = Server.start(folder)
  end)
  teardown(function()
    server:stop()
  end)

  it("are upright, reduced on request, and never enlarged", function()
    assert.same({ 40, 60 }, { table.unpack({ picture("turned.tif"):size() }, 1, 2) })
    assert.same({ 20, 30 }, { table.unpack({ picture("turned.tif", "?size=30"):size() }, 1, 2) })
  end)

  it("show 12 bits over the whole range, or a window", function()
    local facts = server:call("api/item/" .. item_named(folder, "deep.png").id)
    assert.same({ "u16", 64, 63, 4032, 4095 }, { facts.format, facts.width, facts.low, facts.high, facts.white })
    assert.same({ 4, 251 }, { picture("deep.png"):range() })
    assert.equal(51, picture("deep.png", "?black=630&white=945"):grey():to_tensor()[1][11])
    assert.same({ 51, 51 }, { picture("run/\\xE98.png", "?black=60&white=160"):range() })
  end)

  it("have their neighbours in counting order, whatever bytes their names hold", function()
    local neighbours = server:call("api/neighbours/" .. item_named(folder, "run/\\xE910.png").id)
    local names = names_of(neighbours.items)
    assert.equal([[run/\xE98.png run/\xE99.png run/\xE910.png run/\xE911.png]], table.concat(names, " "))
    assert.equal(2, neighbours.index)
  end)

  it("show the model's region, once one is set", function()
    local before, state = server:call("api/state"), server:call("api/region", { region = { 2, 4, 30, 20 } })
    assert.same({ 2, 4, 30, 20 }, state.region)
    assert.not_equal(before.view, state.view)
    assert.same({ 30, 64 }, { picture("deep.png", "?as=model"):size(), (picture("deep.png"):size()) })
    assert.same({ 2, 4, 30, 20 }, json.decode(mn.open(folder).pool.view:text()).region)
    server:settled()
    assert.is_nil(server:call("api/region", { region = false }).region)
  end)

  it("name a file that has gone", function()
    local id = item_named(folder, "deep.png").id
    os.remove(folder .. "/deep.png")
    local status, reply = server:try("image/" .. id)
    assert.same({ 400, "deep.png" }, { status, reply.error:match("deep.png") })
  end)
end)

describe("a slow image", function()
  it("holds up no label, and is dropped when the client hangs up", function()
    local folder, tools = support.folder(), support.folder()
    support.must("ffmpeg -v error -f lavfi -i testsrc=size=48x32:rate=3:duration=1 -c:v ffv1 %s/run.avi", folder)
    local wrapper = '#!/bin/sh\nwhile [ -e %s/hold ]; do sleep 0.05; done\nexec %s "$@"'
    support.write(tools .. "/ffmpeg", wrapper:format(tools, support.must("command -v ffmpeg"):match("%C+")))
    local server <close> = Server.start(folder, ("chmod +x %s/ffmpeg; PATH=%s:$PATH"):format(tools, tools))
    server:settled()
    local frame = server:call("api/queue").items[1]
    assert.equal(200, (server:request("image/" .. frame.id)))
    local function is_drawing()
      return support.shell("pgrep -P %s -f 'port 0'", server.id).status == 0
    end

    support.write(tools .. "/hold", "")
    local client = io.popen(("echo $$; exec curl -s --noproxy '*' %simage/%s"):format(server.address, frame.id))
    Server.await(is_drawing)
    server:answer({ frame }, "a")
    assert.is_true(is_drawing())
    support.must("kill %s", client:read("l"))
    Server.await(function()
      return not is_drawing()
    end)
    os.remove(tools .. "/hold")
  end)
end)

describe("the page's workers", function()
  local folder, server
  setup(function()
    folder = fixtures.frames(60)
    server = Server.start(folder)
    server:settled()
  end)
  teardown(function()
    server:stop()
  end)

  it("map a pool with no labels, and say what needs some", function()
    local items = server:computed("api/map").items
    assert.equal(60, #items)
    for _, item in ipairs(items) do
      assert.is_true(item.x >= 0 and item.x <= 1 and item.y >= 0 and item.y <= 1)
    end
    assert.matches("two classes", (select(2, server:computed("api/grid?class=exit"))))
  end)

  it("rank and predict as the library does", function()
    server:answer(server:call("api/queue").items, folder_of)
    server:settled()
    local project, queue = mn.open(folder), server:call("api/queue").items
    assert.same(project:next(24), names_of(queue))
    local class, confidence = project:predict():of(queue[1].name)
    assert.equal(class, queue[1].predicted)
    assert.near(confidence, queue[1].confidence, 1e-4)
    Server.await(function()
      return (server:call("api/state").outlook or {}).advice == project:outlook().words
    end)
  end)

  it("fill a grid with one predicted class, the surest first", function()
    local grid, predictions = server:computed("api/grid?class=exit"), mn.open(folder):predict()
    assert.is_true(#grid.items > 1 and #grid.items == grid.total)
    for index, item in ipairs(grid.items) do
      assert.same({ "exit" }, { predictions:of(item.name), item.label })
      assert.is_true(index == 1 or item.confidence <= grid.items[index - 1].confidence)
    end
    server:answer(grid.items, folder_of)
    assert.same({}, server:call("api/grid?class=exit").value.items)
  end)

  it("put a wrong label up for review, until it is confirmed", function()
    local project, wrong = mn.open(folder), nil
    for _, class in ipairs(server:call("api/state").classes) do
      wrong = wrong or class.name == "exit" and class.examples[6]
    end
    local action = server:answer({ wrong }, "front")
    local suspect = server:computed("api/review").items[1]
    assert.same({ project:review(1)[1].name, project:review(1)[1].suggested }, { suspect.name, suspect.predicted })
    server:answer({ suspect }, suspect.label)
    assert.is_nil(json.encode(server:computed("api/review")):find(suspect.id, 1, true))
    server:call("api/undo", { action = action })
  end)

  it("draw a blind audit, which goes stale with the next label", function()
    server:call("api/audit/start", { count = 10 })
    local audit = Server.await(function()
      local audit = server:call("api/audit")
      return not audit.drawing and audit
    end)
    assert.equal(10, #audit.pending, audit.reason)
    local first = audit.pending[1]
    assert.same({ id = first.id, name = first.name }, first)
    assert.is_nil(json.encode { server:call("api/queue"), (server:computed("api/map")) }:find(first.id, 1, true))
    assert.equal(400, (server:try("api/answer", { action = "a", answers = { { id = first.id, label = "a" } } })))

    local labelled = server:call("api/state").labelled
    server:call("api/undo", { action = server:answer({ first }, "bad image", "api/audit/answer") })
    server:answer(server:call("api/audit").pending, folder_of, "api/audit/answer")
    local state, project = server:settled(), mn.open(folder)
    assert.same({ labelled, 10, false }, { state.labelled, state.audit.answered, state.audit.stale })
    assert.same(project:audits()[1]:result().accuracy, state.audit.accuracy)
    assert.equal(project:model():hash(), state.audit.model)
    server:answer({ server:call("api/queue").items[1] }, folder_of)
    assert.is_true(server:settled().audit.stale)
  end)

  it("prepare a download anew each time, and the server gives no other file", function()
    assert.matches("has not been prepared", (select(2, server:try("download?kind=labels"))).error)
    assert.equal(400, (server:try("download?kind=../project.sqlite")))
    for _ = 1, 2 do
      server:answer({ server:call("api/queue").items[1] }, folder_of)
      server:call("api/download", { kind = "labels" })
      Server.await(function()
        return not server:call("api/download?kind=labels").busy
      end)
      local lines = select(2, select(2, server:request("download?kind=labels")):gsub("\n", ""))
      assert.equal(1 + #mn.open(folder):labels(), lines)
    end
  end)

  it("are started again after dying, with a message, and end with a killed server", function()
    support.must("kill -9 %s", server:worker("rank"))
    assert.matches("Ranking stopped.*Killed", Server.await(function()
      return server:call("api/state").trouble
    end))
    server:answer({ server:call("api/queue").items[1] }, folder_of)
    server:settled()
    local worker = server:worker("rank")
    server:stop("KILL")
    Server.await(function()
      return not support.shell("ps -o state= -p %s", worker).out:find("[^Z%s]")
    end)
  end)
end)

describe("an audit of another folder", function()
  it("has its images shown by id, and never trained on", function()
    local folder, later = fixtures.frames(8), fixtures.frames(4, 9)
    local project = mn.open(folder, { encoder = "shape" })
    project:teach_from_folders()
    local server <close> = Server.start(folder)
    local id = mn.pool.open(later, { encode = false }):ids()[1]
    assert.equal(404, (server:request("image/" .. id)))
    project:audit { images = later }
    assert.equal(4, #server:call("api/audit").pending)
    assert.equal(200, (server:request("image/" .. id)))
    assert.matches("blind", server:call("api/evidence/" .. id).reason)
    assert.equal(400, (server:try("api/answer", { action = "a", answers = { { id = id, label = "a" } } })))
    server:answer({ { id = id } }, "a", "api/audit/answer")
    assert.equal(1, server:call("api/state").audit.answered)
  end)
end)

describe("a pool that is partly encoded", function()
  it("is ranked on its first images and its labelled ones, until twice as many are ready", function()
    local folder = fixtures.frames(70, 5)
    local project = mn.open(folder, { encoder = "shape" })
    local board = require "meniscus.page.board".of(Store.open(folder .. "/.meniscus"), 1)
    board:put("encoded", { first = 20 })
    local words = { "label", folder, "--worker=rank", "--port=1", "--project=" .. folder .. "/.meniscus" }
    local _ <close> = require "meniscus.host.child".spawn(0, table.unpack(words))
    local function ranked(field, value)
      return Server.await(function()
        return board:get("queue")[field] == value and board:get("queue")
      end)
    end
    assert.equal(20, #ranked("images", 20).items)
    board:put("encoded", { first = 39 })
    project:teach { [project.pool:names({ 70 })[1]] = "a" }
    assert.equal(21, ranked("revision", 2).images)
    assert.equal(21, #project.pool:encoded())
    board:put("encoded", { first = 40 })
    ranked("images", 41)
  end)
end)

describe("a pool with unfamiliar images and a damaged one", function()
  it("offers the unfamiliar ones as a group, and names the damaged one once", function()
    local folder, classes = fixtures.frames(24)
    support.must("cd %s && mkdir odd && head -c 200 $(ls */*.png | head -1) >half.png", folder)
    for number = 1, 4 do
      local square = mn.tensor.full({ 60, 60 }, 200 + number)
      square[mn.indices.range(20, 40)] = (mn.tensor.range(60) - 30):abs():gt(20) * 200
      mn.image.from_tensor(square, "u8"):save(("%s/odd/%d.png"):format(folder, number))
    end
    local server <close> = Server.start(folder)
    server:settled()
    local project = select(2, fixtures.notices(mn.open, folder))
    project:teach(classes)
    local names = names_of(server:computed("api/unfamiliar").groups[1])
    table.sort(names)
    assert.same({ "odd/1.png", "odd/2.png", "odd/3.png", "odd/4.png" }, names)
    assert.equal(1, select(2, select(2, server:stop()):gsub("left out: [^\n]*half.png", "")))
  end)
end)

describe("the evidence for an image's class", function()
  it("is the model's own, over what the view sees", function()
    local folder = fixtures.frames(6)
    local server <close> = Server.start(folder, nil, require "tests.tiny_model".write())
    local items = server:call("api/queue").items
    server:answer(items, folder_of)
    server:call("api/region", { region = { 0, 0, 80, 40 } })
    local heat = server:computed("api/evidence/" .. items[1].id)
    local expected = mn.open(folder):model():evidence(folder .. "/" .. items[1].name)
    assert.same({ expected.class, 32, 64 }, { heat.class, #heat.heat, #heat.heat[1] })
    assert.is_true((mn.tensor(heat.heat) - expected.seen):abs():max() < 1e-4)
  end)
end)

describe("a pool with descriptions", function()
  it("lists its classes and predicts them before any label, and keeps a description through a rename", function()
    local folder = fixtures.frames(6)
    local ontology = fixtures.file("classes.csv", "class,description\ncrack,a thin line\npore,a round hole\n")
    local project = mn.open(folder, { encoder = "shape" })
    fixtures.notices(project.describe, project, ontology, { language_encoder = require "tests.tiny_towers".siglip() })
    local server <close> = Server.start(folder)
    local state = server:call("api/class/rename", { from = "pore", to = "void" })
    assert.same({ name = "void", labels = 0, examples = {}, description = "a round hole" }, state.classes[2])
    server:settled()
    local item = server:call("api/queue").items[1]
    assert.equal(project:predict():of(item.name), item.predicted)
  end)
end)

describe("labels from the page", function()
  -- A shell loop that answers each item in turn, and prints the ids that were acknowledged.
  local function client(server, items, label)
    local lines = {}
    for index, item in ipairs(items) do
      local body = json.encode { action = item.id, answers = { { id = item.id, label = label } } }
      local command = "curl -sfo /dev/null --noproxy '*' --json %s %sapi/answer && echo %s"
      lines[index] = command:format(support.quote(body), server.address, item.id)
    end
    return io.popen(table.concat(lines, "\n"))
  end

  it("all count, from two clients and a `teach` at once, and Ctrl-C sums them up", function()
    local folder = fixtures.frames(24)
    local server <close> = Server.start(folder)
    local items = server:call("api/queue").items
    local left <close> = client(server, { table.unpack(items, 1, 10) }, "left")
    local right <close> = client(server, { table.unpack(items, 11, 20) }, "right")
    local rows = "file,label\n" .. table.concat(names_of(items), ",taught\n", 21, 24) .. ",taught\n"
    support.must("%s teach %s %s", support.program, folder, fixtures.file("labels.csv", rows))
    assert.equal(20 * 65, #left:read("a") + #right:read("a"))
    local counts = counts_of(server:call("api/state"))
    table.sort(counts)
    assert.same({ "left 10", "right 10", "taught 4" }, counts)
    local status, said = server:stop()
    assert.equal(0, status)
    assert.matches("24 answers added, all saved. Now 24 labels in 3 classes.", said)
    assert.equal("project.sqlite\n", support.must("ls %s/.meniscus", folder))
  end)

  it("survive kill -9, once acknowledged", function()
    local folder, acknowledged = fixtures.frames(30), {}
    for round = 1, 3 do
      local server <close> = Server.start(folder)
      local labelling <close> = client(server, { table.unpack(server:call("api/queue").items, 1, 8) }, "a")
      for _ = 1, round do
        acknowledged[#acknowledged + 1] = assert(labelling:read("l"))
      end
      server:stop("KILL")
      for id in labelling:lines() do
        acknowledged[#acknowledged + 1] = id
      end
    end
    local stored = json.encode(Store.open(folder .. "/.meniscus"):answers())
    for _, id in ipairs(acknowledged) do
      assert.matches(id, stored)
    end
  end)

  it("are refused while the disk takes no more, and taken afterwards", function()
    local server <close> = Server.start(fixtures.frames(3), "trap '' XFSZ")
    local request = { action = "a", answers = { { id = server:call("api/queue").items[1].id, label = "a" } } }
    support.must("prlimit --pid %s --fsize=1000:", server.id)
    local status, reply = server:try("api/answer", request)
    assert.equal(503, status)
    assert.matches("nothing was saved: .*project.sqlite: .*disk", reply.error)
    support.must("prlimit --pid %s --fsize=unlimited:", server.id)
    server:call("api/answer", request)
    assert.equal(1, server:call("api/state").labelled)
  end)
end)
