---Keeps the page's two workers running. Ranking has a process of its own, so that it never waits for an encoder.
local child = require "meniscus.host.child"
local notify = require "meniscus.notify"
local process = require "meniscus.host.process"

---@class mn.Worker
---@field role string its module in this folder
---@field job string in words
---@field niceness integer
---@field child? mn.host.Child
---@field output string what it has written since its last whole line
---@field said? string that line
---@field opened? boolean whether it is past opening the project
---@field start number when it was started, or is to be
---@field pause number after its next failure
---@field trouble? string

---@class mn.Workers
---@field private board mn.Board
---@field private arguments string[]
---@field private each mn.Worker[]
---@field private told table<string, boolean>
local Workers = {}
Workers.__index = Workers

---The encoder writes this line once its project is open. What it said until then, the server has said too.
Workers.OPENED = "opened"

local FIRST_PAUSE, LONGEST_PAUSE, HEALTHY_SECONDS = 0.5, 30, 5

---None is started until `tend` is called.
---@param board mn.Board
---@param arguments string[] for `meniscus label`, which name the project and that board
---@return mn.Workers
function Workers.new(board, arguments)
  local self = setmetatable({ board = board, arguments = arguments, each = {}, told = {} }, Workers)
  self:reset()
  return self
end

---Ends the workers and discards their results, so that `tend` starts afresh.
function Workers:reset()
  for _, worker in ipairs(self.each) do
    local _ <close> = worker.child
  end
  self.board:clear()
  self.each = {
    { role = "encode", job = "Encoding", niceness = 10, output = "", start = 0, pause = FIRST_PAUSE },
    { role = "rank", job = "Ranking", niceness = 2, output = "", start = 0, pause = FIRST_PAUSE },
  }
end

Workers.__close = Workers.reset

---@private
---@param words string
function Workers:tell_once(words)
  if not self.told[words] then
    self.told[words] = true
    notify("%s", words)
  end
end

---The encoder's notices are passed on. The ranker's would only repeat them, or what the page shows.
---@private
---@param worker mn.Worker
---@param now number
function Workers:listen(worker, now)
  local output, ending = worker.child:read()
  worker.output = (worker.output .. output):gsub("(.-)\n", function(line)
    local notice = line:match("^meniscus: (.*)")
    worker.said, worker.opened = notice or worker.said, worker.opened or line == Workers.OPENED
    if notice and worker.opened then
      self:tell_once(notice)
    end
    return ""
  end)
  if ending == "done" then
    worker.child, worker.start, worker.trouble = nil, math.huge, nil
  elseif ending then
    local cause = ending == "failed" and worker.said or ending
    worker.trouble = worker.job .. " stopped and is being started again; labels are still saved. Cause: " .. cause
    worker.child, worker.start, worker.pause = nil, now + worker.pause, math.min(2 * worker.pause, LONGEST_PAUSE)
    self:tell_once(worker.trouble)
  elseif now > worker.start + HEALTHY_SECONDS then
    worker.trouble = nil
  end
end

---Starts those that are due, and notices those that have ended.
function Workers:tend()
  local now = process.clock()
  for _, worker in ipairs(self.each) do
    if worker.child then
      self:listen(worker, now)
    elseif now >= worker.start then
      worker.child = child.spawn(worker.niceness, "label", "--worker", worker.role, table.unpack(self.arguments))
      worker.start, worker.said, worker.opened = now, nil, nil
    end
  end
end

---@return string?
function Workers:trouble()
  return self.each[1].trouble or self.each[2].trouble
end

return Workers
