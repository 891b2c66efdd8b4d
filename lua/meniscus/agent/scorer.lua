---A trained agent: one small network that values each candidate by its inputs, and the file that holds it.
local archive = require "meniscus.archive"
local fail = require "meniscus.fail"
local files = require "meniscus.host.files"
local inputs = require "meniscus.agent.inputs"
local json = require "meniscus.host.json"
local lfs = require "lfs"
local tensor = require "meniscus.tensor"

---@class mn.Scorer
---@field layers mn.Tensor[] each has a row of weights for each of its inputs, then one of biases
local Scorer = {}
Scorer.__index = Scorer

local FORMAT, VERSION = "meniscus agent", 1
local LARGEST_FILE = 1 << 24
local ADVICE = "`meniscus study train-agent` makes one"

---@param layers mn.Tensor[]
---@return mn.Scorer
function Scorer.new(layers)
  return setmetatable({ layers = layers }, Scorer)
end

---What a DQN with the one action "ask about this candidate" has learnt. Its Q-value is then its state's value.
---@param agent mn.Agent
---@return mn.Scorer
function Scorer.of(agent)
  local layers = agent:layers()
  layers[#layers] = layers[#layers]:slice(2, -1)
  return Scorer.new(layers)
end

---The scorer whose weights are the mean of some others', which must come from one run of training.
---@param scorers mn.Scorer[]
---@return mn.Scorer
function Scorer.mean(scorers)
  local layers = {}
  for _, scorer in ipairs(scorers) do
    for index, layer in ipairs(scorer.layers) do
      layers[index] = layer / #scorers + (layers[index] or 0)
    end
  end
  return Scorer.new(layers)
end

---@param rows mn.Tensor the inputs of each candidate
---@return mn.Tensor values
function Scorer:values(rows)
  for index, layer in ipairs(self.layers) do
    rows = (index > 1 and rows:maximum(0) or rows):matmul(layer:slice(1, 1, -2)) + layer[-1]
  end
  return rows:reshape(-1)
end

---@param name string
---@return mn.StrategyTable
function Scorer:strategy(name)
  local function values(rows)
    return self:values(rows)
  end
  return {
    name = name,
    choose = function(round, count)
      return inputs.greedy(round, count, values)
    end,
  }
end

---@param layers mn.Tensor[]
---@return string
local function checksum(layers)
  local words = {}
  for index, layer in ipairs(layers) do
    words[index] = string.pack(("f"):rep(layer:size()), table.unpack(layer:reshape(-1):totable()))
  end
  return files.digest(table.concat(words))
end

---@param path string
---@param training table<string, string|number> how it was made, for whoever finds the file
function Scorer:save(path, training)
  ---@type table<string, string|mn.Tensor>
  local entries = {
    format = FORMAT,
    version = tostring(VERSION),
    inputs = table.concat(inputs.NAMES, ", "),
    checksum = checksum(self.layers),
    training = json.encode(training),
  }
  for index, layer in ipairs(self.layers) do
    entries["layer." .. index] = layer
  end
  archive.save(path, entries)
end

---@param entries table<string, any>
---@param path string
local function check_format(entries, path)
  if entries.format ~= FORMAT then
    local kind = entries.classes and "a model, which is for `meniscus predict`, and "
      or entries.agent and "a DQN for one pool, such as mcral's, and "
    fail("%s is %snot an agent that transfers; %s", path, kind or "", ADVICE)
  elseif entries.version ~= tostring(VERSION) then
    fail("the agent in %s has format %s, but this Meniscus reads format %d", path, entries.version, VERSION)
  elseif entries.inputs ~= table.concat(inputs.NAMES, ", ") then
    fail("the agent in %s was trained on other inputs than this Meniscus gives; train it again", path)
  end
end

---Reads an agent's file, which holds numbers and text, and never code.
---@param path string
---@param bytes? string its content, if it is not on disk
---@return mn.Scorer
function Scorer.load(path, bytes)
  if not bytes and (lfs.attributes(path, "size") or 0) > LARGEST_FILE then
    fail("%s is far too large to be an agent; %s", path, ADVICE)
  end
  local entries, layers = archive.load(path, bytes), {}
  check_format(entries, path)
  while type(entries["layer." .. #layers + 1]) == "userdata" do
    layers[#layers + 1] = entries["layer." .. #layers + 1]
  end
  local self = Scorer.new(layers)
  local fits, values = pcall(self.values, self, tensor.ones(1, #inputs.NAMES))
  if not (fits and #values == 1 and values:isfinite():all() and entries.checksum == checksum(layers)) then
    fail("%s is damaged: its weights are not those that were saved", path)
  end
  return self
end

return Scorer
