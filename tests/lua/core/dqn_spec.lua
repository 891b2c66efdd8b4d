local mn = require "meniscus"
local support = require "support"

local function wave(count, phase)
  return (mn.tensor.range(count) * 1.7 + phase):sin()
end

-- The agent and the steps of tests/reference/dqn.py.
local function reference_agent()
  local path = support.folder() .. "/agent.safetensors"
  mn.dqn.new { inputs = 4, actions = 3, hidden = { 5, 5 }, rate = 0.1, discount = 0.9, batch = 6 }:save(path)
  local entries = mn.archive.load(path)
  for layer = 1, 3 do
    local drawn = entries["layer." .. layer]
    entries["layer." .. layer] = wave(drawn:size(), layer):reshape(drawn:shape())
  end
  mn.archive.save(path, entries)
  local agent = mn.dqn.load(path)
  for i, mask in ipairs { { 1, 1, 1 }, { 0, 1, 1 }, { 1, 0, 1 }, { 1, 1, 0 }, { 1, 1, 1 } } do
    local step = { state = wave(4, i), action = i % 3 + 1, next_state = i < 5 and wave(4, i + 1) or nil }
    step.next_allowed = mask
    agent:remember(step, i / 2 - 1)
  end
  return agent
end

describe("an agent", function()
  it("makes the updates that Tianshou and PyTorch make", function()
    local agent = reference_agent()
    assert.is_true(agent:values(wave(4, 9)):allclose({ -3.739580, -0.608721, -3.311402 }, 0, 1e-4))
    for _, update in ipairs {
      { slots = { 3, 1, 5, 4, 2, 2 }, loss = 6.661857, values = { -2.343190, -0.339890, -1.644345 } },
      { slots = { 5, 1, 5, 2, 4, 3 }, loss = 1.175198, values = { -1.405477, -0.104275, -0.355822 } },
      { slots = { 4, 3, 1, 3, 1, 4 }, loss = 0.151664, values = { -1.145980, 0.052513, 0.404527 } },
    } do
      local loss, slots = agent:learn()
      assert.same(update.slots, slots:totable())
      assert.near(update.loss, loss, 1e-4)
      assert.is_true(agent:values(wave(4, 9)):allclose(update.values, 0, 1e-4))
    end
  end)

  it("learns to walk past a small prize to a large one", function()
    -- Five cells. Action 1 ends the walk for 0.3; action 2 moves on, and earns 1 in the last cell.
    local agent = mn.dqn.new { inputs = 5, actions = 2, hidden = { 32 }, discount = 0.9, epsilon = 0.5, rate = 0.003,
      batch = 16, capacity = 300 }
    local cells, cell = mn.tensor.identity(5), 1
    for _ = 1, 4000 do
      local action = agent:choose(cells[cell])
      local onward = action == 2 and cell < 5
      local step = { state = cells[cell], action = action, next_state = onward and cells[cell + 1] or nil }
      agent:remember(step, action == 1 and 0.3 or onward and 0 or 1)
      agent:learn()
      cell = onward and cell + 1 or 1
    end
    for place = 1, 5 do
      assert.is_true(agent:values(cells[place]):allclose({ 0.3, 0.9 ^ (5 - place) }, 0, 0.03))
    end
  end)

  it("takes only allowed actions: the best, or any with chance epsilon", function()
    local agent = mn.dqn.new { inputs = 1, actions = 4, hidden = { 4 }, epsilon = 0.3 }
    local order, allowed, picks = agent:values { 1 }:argsort(1, true), mn.tensor.ones(4), {}
    allowed[order[1]] = 0
    for index = 1, 3000 do
      picks[index] = agent:choose({ 1 }, allowed)
    end
    local shares = mn.indices(picks):counts(4):take(order) / #picks
    assert.equal(0, shares[1])
    assert.is_true(shares:allclose({ 0, 0.8, 0.1, 0.1 }, 0, 0.03))
    support.refuses("no action is allowed", agent.choose, agent, { 1 }, allowed * 0)
  end)

  it("is saved and loaded", function()
    local agent, path = reference_agent(), support.folder() .. "/agent"
    agent:learn()
    agent:save(path)
    assert.equal(agent:values(wave(4, 0)), mn.dqn.load(path):values(wave(4, 0)))
    mn.archive.save(path, { ["layer.1"] = mn.tensor.ones(2, 2) })
    support.refuses("does not hold an agent", mn.dqn.load, path)
  end)

  it("refuses what makes no sense", function()
    support.refuses("0 inputs", mn.dqn.new, { actions = 2 })
    support.refuses("epsilon must be", mn.dqn.new, { inputs = 1, actions = 2, epsilon = 2 })
    local agent = mn.dqn.new { inputs = 2, actions = 2, hidden = {} }
    support.refuses("empty", agent.learn, agent)
    support.refuses("must have 2 numbers", agent.choose, agent, { 1, 2, 3 })
    support.refuses("one of the 2 actions", agent.remember, agent, { state = { 1, 2 }, action = 3 }, 0)
    support.refuses("finite", agent.remember, agent, { state = { 1, 2 }, action = 1 }, 0 / 0)
  end)
end)
