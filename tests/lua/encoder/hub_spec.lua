local download = require "meniscus.host.download"
local fixtures = require "fixtures"
local support = require "tests.support"
local tiny = require "tests.tiny_model"

local model = tiny.write()
local script = support.write(support.folder() .. "/s.lua", [[io.write(require("meniscus").encoder.open(...):name())]])

local function start_hub(certificate, folder)
  local command = ("exec python3 tests/mock_hub.py %s %s 2>/dev/null"):format(folder or model, certificate or "")
  local pipe = assert(io.popen(command))
  local port, deaf_port = pipe:read("n", "n")
  return {
    url = ("%s://127.0.0.1:%d"):format(certificate and "https" or "http", port),
    unreachable = "http://127.0.0.1:" .. deaf_port,
    stop = function()
      pipe:close()
    end,
  }
end

describe("the hub", function()
  local hub, models
  setup(function()
    hub = start_hub()
  end)
  teardown(function()
    hub.stop()
  end)
  before_each(function()
    models = support.folder()
  end)

  local function command(name, variables)
    local form = "env -i MENISCUS_MODELS=%s HF_ENDPOINT=%s/ %s %s run %s %s"
    return form:format(models, hub.url, variables or "", support.quote(support.program), script, name)
  end

  local function files(name)
    return support.must("ls -A %s", models .. "/" .. name)
  end

  local function assert_whole(name)
    assert.equal("config.json\nmodel.safetensors\n", files(name))
    support.must("cmp %s/model.safetensors %s/%s/model.safetensors", model, models, name)
  end

  it("gives a model once, and is not needed again", function()
    assert.equal("lab/sound", support.must(command("lab/sound")))
    assert_whole("lab/sound")
    assert.equal("lab/sound", support.must(command("lab/sound", "HF_ENDPOINT=" .. hub.url .. "/lab/missing")))
  end)

  it("gives a vocabulary with a model that reads text, and checks a pinned one", function()
    local other = start_hub(nil, require "tests.tiny_towers".siglip())
    finally(other.stop)
    support.must(command("lab/towers", "HF_ENDPOINT=" .. other.url))
    assert.equal("config.json\nmodel.safetensors\nspiece.model\n", files("lab/towers"))
    assert.matches("not the published 1e5036be", support.shell(command("siglip", "HF_ENDPOINT=" .. other.url)).err)
  end)

  it("is trusted for the hash over the server that it redirects to", function()
    support.must(command("lab/linked"))
    assert_whole("lab/linked")
  end)

  it("may be asked by several processes at once", function()
    assert.equal(("lab/sound"):rep(3), support.must((command("lab/sound") .. " & "):rep(3) .. "wait"))
    assert_whole("lab/sound")
  end)

  for _, case in ipairs {
    { "lab/garbled", "not the published" },
    { "lab/cut", "bytes" },
    { "lab/unhashed", "publishes no SHA-256" },
    { "lab/moved", "publishes no SHA-256" },
    { "lab/bert", 'type "bert"' },
    { "facebook/dinov2-small", "not the published ae1e99fc" },
  } do
    it("leaves no weights, and says why, for " .. case[1], function()
      local result = support.shell(command(case[1]))
      assert.equal(1, result.status)
      assert.matches(case[2], result.err, 1, true)
      assert.equal("config.json\n", files(case[1]))
    end)
  end

  it("has no other answer saved as a file", function()
    assert.matches("answered with HTTP 300", support.shell(command("lab/undecided")).err)
    assert.equal("", files("lab/undecided"))
  end)

  it("has its weights refused if they are damaged later", function()
    support.must("mkdir %s/facebook && cp -r %s %s/facebook/dinov2-small", models, model, models)
    assert.matches("is not the published file; delete it", support.shell(command("dinov2-small")).err)
  end)

  it("says what to do when it lacks the model or cannot be reached", function()
    assert.matches("no such file.*HTTP 404", support.shell(command("lab/missing")).err)
    local message = support.shell(command("dinov2-small", "HF_ENDPOINT=" .. hub.unreachable)).err
    assert.matches(models .. "/facebook/dinov2-small by hand, or use --encoder shape", message, 1, true)
  end)

  it("is not needed to keep labels", function()
    local frames, offline = fixtures.frames(6), "env -i HOME=%s HF_ENDPOINT=%s %s "
    support.must(offline .. "teach %s --from-folders", models, hub.unreachable, support.program, frames)
    local result = support.shell(offline .. "predict %s", models, hub.unreachable, support.program, frames)
    assert.equal(1, result.status)
    assert.matches("--encoder shape", result.err, 1, true)
    assert.matches("6 labelled", support.must(offline .. "status %s", models, hub.unreachable, support.program, frames))
  end)

  it("advises an exported model's user to bring its encoder, since it takes no other", function()
    local frames = fixtures.frames(4)
    local run = "MENISCUS_MODELS=%s HF_ENDPOINT=%s %s "
    support.must(run .. "teach %s --from-folders --encoder lab/sound", models, hub.url, support.program, frames)
    support.must(run .. "export %s %s", models, hub.url, support.program, frames, models .. "/model")
    local result = support.shell(run .. "predict %s %s", support.folder(), hub.unreachable, support.program,
      models .. "/model", frames)
    assert.matches("by hand, or export the model again with --with-encoder", result.err, 1, true)
  end)

  it("removes the draft of a download that was killed, but not one that may still be growing", function()
    support.must(command("lab/sound"))
    support.must("cd %s/lab/sound && touch .draft-0a && touch -d '2 hours ago' .draft-0b config.json", models)
    support.must(command("lab/sound"))
    assert.equal(".draft-0a\nconfig.json\nmodel.safetensors\n", support.must("LC_ALL=C ls -A %s/lab/sound", models))
  end)

  it("is reached through a proxy", function()
    support.must(command("lab/sound", ("HF_ENDPOINT=%s http_proxy=%s"):format(hub.unreachable, hub.url)))
    assert_whole("lab/sound")
  end)

  it("needs a trusted certificate, which either variable may name, and then stays on HTTPS", function()
    local pem = support.folder() .. "/hub.pem"
    local request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=hub"
    support.must(request .. " -addext subjectAltName=IP:127.0.0.1 -keyout %s -out - >%s.public", pem, pem)
    support.must("cat %s.public >>%s", pem, pem)
    local secure = start_hub(pem)
    finally(secure.stop)
    local endpoint = "HF_ENDPOINT=" .. secure.url
    assert.matches("certificate", support.shell(command("lab/first", endpoint)).err)
    support.must(command("lab/first", ("%s SSL_CERT_FILE=%s.public"):format(endpoint, pem)))
    support.must(command("lab/second", ("%s CURL_CA_BUNDLE=%s.public"):format(endpoint, pem)))
    local bare = ("HF_ENDPOINT=%s SSL_CERT_FILE=%s.public"):format(secure.url:match("//(.*)"), pem)
    support.must(command("lab/third", bare))
    assert.matches('Protocol "http"', support.shell(command("lab/plain", bare)).err)
  end)

  it("leaves nothing half done on Ctrl-C", function()
    local downloading = "until find %s -name config.json | grep -q . && find %s -name '.draft*' | grep -q ."
    local steps = command("lab/stalled") .. " & timeout 60 sh -c %s; kill -INT $!; wait $!"
    local result = support.shell(steps, downloading:format(models, models) .. "; do sleep 0.05; done")
    assert.matches("interrupted", result.err)
    assert.equal("config.json\n", files("lab/stalled"))
  end)

  it("is given up on when it stalls", function()
    local url = hub.url .. "/lab/stalled/resolve/main/model.safetensors"
    local saved, problem = download.save(url, models .. "/weights", { patience = 1 })
    assert.is_nil(saved)
    assert.matches("too slow", problem)
    assert.equal("", files(""))
  end)
end)
