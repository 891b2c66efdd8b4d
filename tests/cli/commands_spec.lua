local fixtures = require "fixtures"
local json = require "meniscus.host.json"
local lfs = require "lfs"
local mn = require "meniscus"
local support = require "support"
local usage = require "meniscus.cli.usage"

local here = support.folder()

local function run(arguments, ...)
  return support.shell("cd %s && %s " .. arguments, here, support.program, ...)
end

local function output(...)
  local result = run(...)
  assert(result.status == 0, result.err)
  return result.out
end

describe("the command line", function()
  it("has help with an example for every command, and each example parses", function()
    local overview = output("--help")
    for _, name in ipairs(usage.NAMES) do
      assert.matches("Example:\n   meniscus " .. name, output(name .. " --help"), 1, true)
      assert.matches(name, overview, 1, true)
      for line in usage.command(name).example:gmatch("[^\n]+") do
        local words = {}
        for word in line:gsub(" >.*", ""):gsub('"[^"]*"', "quoted"):gmatch("%S+") do
          words[#words + 1] = word
        end
        assert(usage.parse(name, table.move(words, 3, #words, 1, {})))
      end
    end
  end)

  it("exits with 2 for wrong usage and 1 for a failure, with nothing on standard output", function()
    for arguments, expected in pairs {
      ["predcit x"] = { 2, 'did you mean "predict"' },
      ["next"] = { 2, "missing argument" },
      ["next x -n 0"] = { 2, "whole number" },
      ["teach x"] = { 2, "give one of LABELS" },
      ["teach x l.csv --rename a b"] = { 2, "give one of LABELS" },
      ["embed x --out f.txt --shard 1/2"] = { 2, "must end in .npy or .csv" },
      ["next absent"] = { 1, "meniscus: cannot open absent: No such file" },
      ["run absent.lua"] = { 1, "cannot open absent.lua" },
    } do
      local result = run(arguments)
      assert.same({ expected[1], "" }, { result.status, result.out }, arguments)
      assert.matches(expected[2], result.err, 1, true)
    end
  end)

  it("goes from a folder to a model that needs no project", function()
    local folder, classes = fixtures.frames(40)
    for _ = 1, 4 do
      local lines = { "file,label" }
      for name in output("next %s -n 5 --encoder shape", folder):gmatch("[^\n]+") do
        lines[#lines + 1] = name .. "," .. classes[name]
      end
      assert.matches("^5 new", output("teach %s - <%s", folder, fixtures.file("l.csv", table.concat(lines, "\n"))))
    end
    assert.equal(20, json.decode(output("status %s --json", folder)).labelled)

    local predicted, right = output("predict %s", folder), 0
    assert.equal("file,label,confidence,novelty,unfamiliar", predicted:match("[^\n]*"))
    for name, label in predicted:gmatch("\n([^,]+),([^,]+),[%d.]+") do
      right = right + (classes[name] == label and 1 or 0)
    end
    assert.is_true(right >= 36)

    output("export %s model.safetensors", folder)
    support.must("rm -r %s", folder .. "/.meniscus")
    assert.equal(predicted, output("predict model.safetensors %s", folder))
    local name, line = predicted:match("\n([^/]+/[^,]+)"), predicted:match("\n[^/]+/([^\n]+\n)")
    local alone = predicted:match("[^\n]*\n") .. line
    assert.equal(alone, output("predict model.safetensors %s", folder .. "/" .. name))
    assert.equal(1, run("predict model.safetensors %s >/dev/full", folder).status)
    assert.equal(2, run("predict model.safetensors %s --classifier mlp", folder).status)
    assert.equal(2, run("predict %s --language-encoder siglip", folder).status)
  end)

  it("embeds under the project's settings", function()
    local folder = fixtures.frames(6)
    output("status %s --encoder shape", folder)
    local summary = json.decode(output("embed %s --out f.npy --json", folder))
    local pool = mn.open(folder).pool:encode()
    assert.equal(pool:features({ (pool:find(summary.files[3])) })[1], mn.tensor.load(here .. "/f.npy")[3])
  end)

  it("prints as JSON what it cut, and the studies", function()
    local cut = json.decode(output("cut %s --out crops --json", fixtures.frames(3)))
    assert.same({ 3, #mn.pool.open(here .. "/crops", { encode = false }):listing() }, { cut.images, cut.objects })
    assert.is_string(json.decode(output("study --json"))["train-agent"])
  end)

  it("takes the account's name as the author where USER is not set", function()
    local path = fixtures.table(3, 3)
    support.must("echo 1,a | env -u USER %s teach %s -", support.program, path)
    local store = require "meniscus.project.store".open(path .. ".meniscus")
    assert.equal(support.must("id -un || echo unknown"):match("([^\n]*)\n$"), store:answers()[1].author)
  end)

  it("loses nothing when processes teach at once", function()
    local path = fixtures.table(12, 3)
    support.must("for i in $(seq 12); do echo $i,a | %s teach %s - & done; wait", support.program, path)
    assert.equal(12, mn.open(path):status().labelled)
  end)

  it("keeps the labels of a read-only pool in the data folder, with those it had", function()
    local folder = fixtures.frames(6)
    local project = mn.open(folder)
    local names, home = project.pool:names(), support.folder()
    project:teach { [names[1]] = "a" }
    support.write(project:folder() .. "/audit-1.safetensors", "a model")
    support.must("chmod -R a-w %s", folder)
    -- Root may write anywhere, until it gives up that right.
    local user = support.must("id -u") == "0\n" and "setpriv --bounding-set -dac_override " or ""
    local command = "echo %s,b | XDG_DATA_HOME=%s " .. user .. "%s teach %s -"
    local result = support.shell(command, names[2], home, support.program, folder)
    assert.matches("Now 2 labels", result.out)
    assert.matches("are kept in " .. home, result.err, 1, true)
    assert.equal("a model", support.must("cat %s/meniscus/projects/*/audit-1.safetensors", home))
  end)

  it("simulates, with a table and both plots", function()
    local folder = fixtures.frames(40)
    assert.matches("Wrote mine.lua", output("new strategy mine"))
    assert.matches("exists already", run("new strategy mine").err)
    assert.matches("passed", output("check mine.lua"))
    local arguments = "simulate %s --encoder shape --strategy default,mine.lua --budget 10 --replications 3 --jobs "
    local printed = output(arguments .. 1, folder)
    assert.matches("labels +default +mine +random", printed)
    assert.equal(printed, output(arguments .. 2, folder))
    assert.matches("^\x89PNG", support.read(here .. "/simulation.png"))
    assert.matches("<svg", support.read(here .. "/simulation.svg"))
  end)

  it("passes a script its arguments untouched, and points at its line", function()
    local script = fixtures.file("s.lua", 'print(arg[1], ...)\nmn.pool.open("x", { encodr = 1 })\n')
    local result = run("run %s --help 'a b'", script)
    assert.equal("--help\t--help\ta b\n", result.out)
    assert.matches('s.lua:2: unknown option "encodr"', result.err, 1, true)
  end)

  it("runs the demo, but not over other files", function()
    local result = json.decode(output("demo --encoder shape --json"))
    assert.is_true(result.rounds[#result.rounds].macro_f1 >= 0.9)
    assert.equal("file", lfs.attributes(here .. "/meniscus-demo/examples.png", "mode"))
    assert.matches("holds other files", run("demo --out .").err)
  end)

  it("has a doctor that notices a fault", function()
    local command = "MENISCUS_MODELS=%s MENISCUS_CACHE=%s %s doctor"
    assert.equal(0, support.shell(command, support.folder(), support.folder(), support.program).status)
    local result = support.shell(command, support.folder(), "/dev/null/cache", support.program)
    assert.equal(1, result.status)
    assert.matches("FAILED +cache.*MENISCUS_CACHE", result.out)
  end)
end)
