-- Runs `meniscus label` for a spec, and talks to it through curl.
local json = require "meniscus.host.json"
local process = require "meniscus.host.process"
local support = require "support"

local Server = {}
Server.__index = Server

local PATIENCE_SECONDS = 60

-- Calls a function until it returns something, and returns that.
function Server.await(look)
  local deadline = process.clock() + PATIENCE_SECONDS
  while true do
    local found = look()
    if found then
      return found
    end
    assert(process.clock() < deadline, "it never happened")
    process.sleep(50)
  end
end

-- `before` is a shell command, such as one that sets a limit.
function Server.start(pool, before, encoder)
  local log, program = support.folder() .. "/log", support.quote(support.program)
  local command = "echo $$; unset DISPLAY WAYLAND_DISPLAY; %s; exec %s label %s --encoder %s --port 0 2>%s"
  local pipe = io.popen(command:format(before or ":", program, support.quote(pool), encoder or "shape", log))
  local id, address = pipe:read("l", "l")
  assert(address, support.read(log))
  return setmetatable({ pipe = pipe, id = id, address = address, log = log }, Server)
end

-- Returns the exit status and the standard error.
function Server:stop(signal)
  if io.type(self.pipe) == "file" then
    support.must("kill -%s %s", signal or "INT", self.id)
    return select(3, self.pipe:close()), support.read(self.log)
  end
end

function Server:__close()
  self:stop()
end

-- Returns the status, the body and the headers. `path` is under the page's address unless it starts with a slash.
function Server:request(path, ...)
  local address = path:find("^/") and self.address:match("^http://[^/]+") .. path or self.address .. path
  local command = "curl -sSi --noproxy '*' --path-as-is -H Expect: %s" .. (" %s"):rep(select("#", ...))
  local headers, body = support.must(command, address, ...):match("^(.-\r\n)\r\n(.*)$")
  return tonumber(headers:match(" (%d+)")), body, headers
end

-- A POST if there is data. Returns the status and the reply's data.
function Server:try(path, data)
  local post = data and { "-H", "Content-Type: application/json", "--data-binary", json.encode(data) } or {}
  local status, body = self:request(path, table.unpack(post))
  return status, json.decode(body)
end

function Server:call(path, data)
  local status, reply = self:try(path, data)
  assert(status == 200, reply.error)
  return reply
end

local actions = 0

-- Answers some items with a label, or with what a function gives for each. Returns the action's name.
function Server:answer(items, label, route)
  local answers = {}
  for index, item in ipairs(items) do
    answers[index] = { id = item.id, label = type(label) == "function" and label(item) or label }
  end
  actions = actions + 1
  self:call(route or "api/answer", { action = "action-" .. actions, answers = answers })
  return "action-" .. actions
end

-- The state, once everything is encoded and ranked.
function Server:settled()
  return Server.await(function()
    local state = self:call("api/state")
    return state.ranked_images == state.images and state.ranked == state.revision and state
  end)
end

-- What the worker computes on request, and else why it cannot.
function Server:computed(path)
  local reply = Server.await(function()
    local reply = self:call(path)
    return reply.fresh and reply
  end)
  return reply.value, reply.reason
end

function Server:worker(role)
  return support.shell("pgrep -P %s -f %s", self.id, "worker " .. role).out:match("%d+")
end

return Server
