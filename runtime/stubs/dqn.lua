---@meta meniscus.dqn

---Deep Q-learning: dueling and double, with prioritised replay, masked actions and epsilon-greedy choices.
---@class mn.dqn
local dqn = {}

---A learner of which action to take. A state is a tensor of any shape, read row after row.
---@class mn.Agent
local Agent = {}

---@class mn.AgentOptions: mn.ReplayOptions
---@field inputs integer the numbers in a state
---@field actions integer how many there are
---@field hidden? integer[] the widths of up to 8 hidden layers; { 256, 256, 256 } by default
---@field rate? number Adam's learning rate; 0.001 by default
---@field discount? number of the next state's value; 0.99 by default
---@field epsilon? number the chance of a random action; 0.1 by default
---@field batch? integer steps in an update; 8 by default
---@field target_every? integer updates between copies to the target network; 10 by default
---@field seed? integer decides the first weights, the random actions and the batches; 0 by default

---What an agent remembers of a step. Other fields are passed over.
---@class mn.Transition
---@field state mn.Tensor|table
---@field action integer
---@field next_state? mn.Tensor|table|false none at the end of an episode
---@field next_allowed? mn.Tensor|table a mask of the actions that are open there; all by default

---A new agent.
---```lua
---local agent = mn.dqn.new { inputs = 1, actions = 3, hidden = { 16 }, rate = 0.01, epsilon = 0.3 }
---for _ = 1, 200 do
---  local action = agent:choose { 1 }
---  agent:remember({ state = { 1 }, action = action }, action == 2 and 1 or 0)
---  agent:learn()
---end
---print(agent:values { 1 })
---```
---@param options mn.AgentOptions
---@return mn.Agent
function dqn.new(options) end

---Reads an agent that `Agent:save` wrote. It values states as before, and remembers no steps.
---@param path string
---@return mn.Agent
function dqn.load(path) end

---The best allowed action, or with chance epsilon any allowed one.
---@param state mn.Tensor|table
---@param allowed? mn.Tensor|table a mask, with 0 for each action that is closed
---@return integer action
function Agent:choose(state, allowed) end

---What the agent expects each action to be worth: its Q-values.
---@param state mn.Tensor|table
---@return mn.Tensor
function Agent:values(state) end

---Puts a copy of a step in the replay buffer.
---@param step mn.Transition
---@param reward number
function Agent:remember(step, reward) end

---Makes one update on a batch of remembered steps, drawn by priority.
---@return number loss the mean of weight times squared TD error, before the update
---@return mn.Indices slots the steps' places in the buffer
function Agent:learn() end

---Copies of the online network's layers. Each has a row of weights for each of its inputs, then one of biases.
---The last has a column for each action's advantage, then one for the state's value.
---@return mn.Tensor[]
function Agent:layers() end

---Writes the options and the online network as a safetensors file.
---@param path string
function Agent:save(path) end

---Releases the memory now, without waiting for the collector.
function Agent:free() end

return dqn
