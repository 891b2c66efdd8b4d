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
