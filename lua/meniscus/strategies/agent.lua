-- An agent that learnt what to ask about on generated pools, and needs no validation labels on a new one.
-- `meniscus study train-agent` trains another, with any reward, and --strategy takes its file.
local embedded = require "meniscus.host.embedded"

local PATH = "lua/meniscus/agent/shipped.safetensors"

return require "meniscus.agent.scorer".load(PATH, embedded.read(PATH)):strategy("agent")
