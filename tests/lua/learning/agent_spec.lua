local Scorer = require "meniscus.agent.scorer"
local fixtures = require "fixtures"
local inputs = require "meniscus.agent.inputs"
local mn = require "meniscus"
local pools = require "meniscus.agent.pools"
local practice = require "meniscus.agent.practice"
local strategies = require "meniscus.learning.strategy"
local support = require "support"

local function episode_after(labels)
  local rows, classes = fixtures.blobs(80, 2)
  local episode = mn.episode(mn.pool.open(rows, { labels = classes }))
  episode:tell(mn.indices.range(labels))
  return episode
end

-- The file of an agent that values one input alone.
local function agent_of(input, weight)
  local layer, path = mn.tensor.zeros(#inputs.NAMES + 1, 1), support.folder() .. "/mine.safetensors"
  for index, name in ipairs(inputs.NAMES) do
    layer:set(index, 1, name == input and weight or 0)
  end
  Scorer.new { layer }:save(path, {})
  return path
end

local function picks(strategy, round, count)
  return strategies.ask(strategies.load(strategy), round, count, {}, 1):totable()
end

describe("an agent's file as a strategy", function()
  it("picks as the default strategy or margin does, if that is all that it values", function()
    local episode = episode_after(10)
    assert.same(picks("default", episode:round(), 6), picks(agent_of("default's score", 1), episode:round(), 6))
    assert.same(picks("margin", episode:round(), 6), picks(agent_of("margin", -1), episode:round(), 6))
  end)

  it("passes every edge case, under any name", function()
    local findings = mn.check(fixtures.file("no-extension", support.read(agent_of("gain", 1))))
    assert(findings.passed and findings.kind == "strategy", tostring(findings))
  end)

  it("values candidates as the DQN that it came from does", function()
    local agent, rows = mn.dqn.new { inputs = 5, actions = 1, hidden = { 8, 4 } }, mn.random(1):normal(3, 5)
    local expected = { agent:values(rows[1])[1], agent:values(rows[2])[1], agent:values(rows[3])[1] }
    assert.is_true(Scorer.of(agent):values(rows):allclose(expected))
  end)

  it("is refused if it is something else, damaged, or from another version", function()
    local good, folder = agent_of("gain", 1), support.folder()
    local bytes = support.read(good)
    local function changed(name, value)
      local entries = mn.archive.load(good)
      entries[name] = value
      mn.archive.save(folder .. "/changed", entries)
      return folder .. "/changed"
    end
    local function refused(words, path)
      fixtures.refused(words, strategies.load, path)
    end
    mn.dqn.new { inputs = 2, actions = 2, hidden = { 2 } }:save(folder .. "/dqn")
    refused("a DQN for one pool", folder .. "/dqn")
    local episode = episode_after(10)
    episode.learner:classifier(episode.answers):model():save(folder .. "/model")
    refused("is a model", folder .. "/model")
    refused("has format 2", changed("version", "2"))
    refused("other inputs", changed("inputs", "margin"))
    refused("is damaged", changed("layer.1", nil))
    refused("is damaged", changed("layer.1", mn.tensor.ones(3, 1)))
    refused("is damaged", fixtures.file("flipped.safetensors", bytes:sub(1, -2) .. "\1"))
    refused("cut short", fixtures.file("short.safetensors", bytes:sub(1, -9)))
    refused("not a safetensors file", fixtures.file("code.safetensors", "error('this ran')"))
  end)
end)

describe("the shipped agent", function()
  it("finds more of a pool's classes in ten labels than random does", function()
    local found = { agent = 0, random = 0 }
    for seed = 1, 6 do
      local episode = pools.SYNTHETIC.test(mn.random(1000, seed))
      for name in pairs(found) do
        episode:restart():step(name, 10)
        found[name] = found[name] + #episode:round().classes
      end
    end
    assert.is_true(found.agent > found.random)
  end)
end)

describe("an agent's inputs", function()
  local function seen(episode, count)
    local all = {}
    local chosen = inputs.greedy(episode:round(), count, function(rows, _, default)
      all[#all + 1] = rows
      return default
    end)
    return all, chosen
  end

  it("lie from -1 to 1, from the first round on", function()
    for _, labels in ipairs { 0, 1, 20 } do
      assert.is_true(mn.tensor.concat((seen(episode_after(labels), 3))):abs():max() < 1.001)
    end
  end)

  it("show what the batch holds already", function()
    local rows, chosen = seen(episode_after(10), 2)
    assert.equal(-1, inputs.column(rows[1], "nearest in batch"):max())
    assert.equal(chosen[1], inputs.column(rows[2], "nearest in batch"):argmax())
  end)
end)

describe("practice", function()
  it("supposes the classifier that the same labels would give", function()
    local episode = episode_after(12)
    local truth, held_out, classes = episode:truth()
    local fit = episode:suppose(truth:totensor() * (1 - episode:round().open))
    assert.same(episode:scores().confusion, mn.statistics.scores(held_out, fit.validation:argmax(2), classes).confusion)
  end)

  it("shows a reward each earlier label, and credits a candidate only with its lead over the others", function()
    local function advantages(scale, shift)
      local function reward(step)
        assert.same({ step.number - 1, step.number }, { step.before.counts:sum(), step.after.labelled:sum() })
        return scale * step.class + shift * step.number
      end
      local options = { reward = reward, budget = 12, number = 1, random = mn.random(2) }
      return select(2, practice.run(episode_after(0), options))
    end
    assert.is_true(advantages(1, 0):std() > 0.1)
    assert.is_true(advantages(100, 7):allclose(advantages(1, 0), 0, 1e-4))
  end)

  it("never touches the images that test the agent", function()
    local set = pools.synthetic(mn.random(1), 120)
    local source = pools.source("set", set, mn.random(2))
    local tested, practised = source.test(mn.random(3)), source.practice(mn.random(4))
    local allowed = tested.training:counts(120)
    assert.is_true(practised.training:counts(120):le(allowed):all())
    assert.equal(allowed:sum(), practised.size + #practised.test_truth)
  end)
end)

describe("study train-agent", function()
  local function train(out, words, ...)
    local command = "%s study train-agent --quick --with budget=10 --methods agent,random --out %s " .. words
    return support.shell(command, support.program, out, ...)
  end

  it("gives the same agent for any number of jobs, which next then takes", function()
    local one, two = support.folder(), support.folder()
    assert.same({ 0, 0 }, { train(one, "--jobs 1").status, train(two, "--jobs 2").status })
    assert.equal(support.read(one .. "/agent.safetensors"), support.read(two .. "/agent.safetensors"))
    assert.truthy(support.read(one .. "/report.html"):find("What it looks for", 1, true))
    local command = "%s next %s -n 4 --strategy %s/agent.safetensors"
    local asked = support.must(command, support.program, fixtures.table(30, 3), one)
    assert.equal(4, select(2, asked:gsub("\n", "")))
  end)

  it("learns what the user's reward pays for, on the user's set, and notices a changed script", function()
    local rows, classes = fixtures.blobs(120, 2)
    local lines, out = { "label,a,b,c,d,e" }, support.folder()
    for row, class in ipairs(classes) do
      lines[row + 1] = class .. "," .. table.concat(rows[row]:totable(), ",")
    end
    local set = fixtures.file("set.csv", table.concat(lines, "\n"))
    local reward = fixtures.file("easy.lua", "return function(step) return step.before.margin[step.action] end")
    assert.equal(0, train(out, "--data %s --reward %s", set, reward).status)
    local round = episode_after(10):round()
    local easy = round.margin:take(picks(out .. "/agent.safetensors", round, 3))
    assert.is_true(easy:min() > round.margin:median())

    support.write(reward, "return function(step) return 0 end")
    assert.truthy(train(out, "--data %s --reward %s", set, reward).err:find("differs in: reward's script", 1, true))
  end)
end)
