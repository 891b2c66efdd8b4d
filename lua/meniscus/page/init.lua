---The labelling page's server. docs/architecture.md has its design, and static/protocol.js its routes.
local Desk = require "meniscus.page.desk"
local child = require "meniscus.host.child"
local fail = require "meniscus.fail"
local files = require "meniscus.host.files"
local http = require "meniscus.host.http"
local notify = require "meniscus.notify"
local option = require "meniscus.options"
local pools = require "meniscus.pool"
local process = require "meniscus.host.process"
local respond = require "meniscus.page.respond"
local text = require "meniscus.text"

---@class mn.LabelOptions
---@field port? integer 8642 by default, or any if that is taken; 0 for any
---@field open? boolean false only prints the address, and opens no browser
---@field audit? string another day's images, for the page's audits to draw from

---A request whose work is left to a forked process.
---@class mn.PageJob
---@field number integer
---@field deferred mn.Deferred
---@field child? mn.host.Child
---@field output string[]

local USUAL_PORT, HIGHEST_PORT = 8642, 65535
local MOST_JOBS = 4
local TEND_MILLISECONDS, JOB_MILLISECONDS = 200, 1

---@param port? integer
---@return mn.host.Server
---@return integer port
local function listen(port)
  if port and option.count("the port", port, 0) > HIGHEST_PORT then
    fail("a port is at most %d, not %d", HIGHEST_PORT, port)
  end
  local server, result = http.listen(port or USUAL_PORT, respond.LARGEST_BODY)
  if server then
    return server, result --[[@as integer]]
  elseif port then
    fail("cannot listen on port %d: %s. Choose another with --port.", port, result)
  end
  return listen(0)
end

---Starts the first few jobs, and replies for those that have ended. One that the browser has given up on is ended, or
---leafing through large images would leave a backlog.
---@param desk mn.Desk
---@param server mn.host.Server
---@param jobs mn.PageJob[]
local function advance(desk, server, jobs)
  for place = math.min(#jobs, MOST_JOBS), 1, -1 do
    local job = jobs[place]
    local ending = server:is_abandoned(job.number) and "abandoned" or nil
    if not ending then
      job.child = job.child or child.fork(job.deferred.work)
      job.output[#job.output + 1], ending = job.child:read()
    end
    if ending then
      local _ <close> = job.child
      local response = respond.finish(desk, job.deferred, table.concat(job.output), ending)
      server:reply(job.number, response.status, response.headers, response.body)
      table.remove(jobs, place)
    end
  end
end

---@param desk mn.Desk
---@param server mn.host.Server
local function run(desk, server)
  local jobs, tended = {}, -math.huge
  while true do
    if process.clock() > tended + TEND_MILLISECONDS / 1000 then
      pcall(desk.follow_settings, desk) -- if the project cannot be read now, the next request says so
      desk.workers:tend()
      tended = process.clock()
    end
    local request = server:receive(jobs[1] and JOB_MILLISECONDS or TEND_MILLISECONDS)
    if request then
      local response, deferred = respond.to(desk, request)
      if response then
        server:reply(request.number, response.status, response.headers, response.body)
      else
        jobs[#jobs + 1] = { number = request.number, deferred = deferred, output = {} }
      end
    end
    advance(desk, server, jobs)
  end
end

---@param store mn.Store
---@param pool mn.Pool
---@param author string
---@param options mn.LabelOptions
local function serve(store, pool, author, options)
  if pool.table then
    local words = "%s is a table of features, which has no images to show. Label it with `meniscus next` and "
    fail(words .. "`meniscus teach`, or label the folder of images that it was made from.", pool.path)
  end
  local other_day = options.audit and (files.resolve(options.audit) or fail("there is no folder %s", options.audit))
  if other_day and (pools.is_table(other_day) or other_day == files.resolve(pool.path)) then
    fail("the images to audit must be another folder than the pool, which %s is not", options.audit)
  end
  local server <close>, port = listen(options.port)
  local desk = Desk.new(store, pool, author, port)
  desk.other_day = other_day
  local _ <close> = desk.workers
  local address, before = ("http://127.0.0.1:%d/%s/"):format(port, desk.token), store:revision()
  notify("labelling %s. Open this address, and press Ctrl-C here when you are done:", pool)
  print(address)
  io.stdout:flush()
  if options.open ~= false and (os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")) then
    -- Every user of the computer can read a command line, so the token stays out of it.
    os.execute(("setsid -f xdg-open http://127.0.0.1:%d/%s >/dev/null 2>&1"):format(port, desk.ticket))
  end

  local outcome, problem = process.protect(tostring, run, desk, server)
  if outcome == "failed" then
    error(problem, 0)
  end
  desk:refresh()
  local state = desk:state()
  local added, labels = text.count(store:revision() - before, "answer"), text.count(state.labelled, "label")
  notify("stopped with %s added, all saved. Now %s in %s.", added, labels, text.count(#state.classes, "class"))
end

return serve
