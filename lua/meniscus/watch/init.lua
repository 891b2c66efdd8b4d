local Fading = require "meniscus.watch.fading"
local Tree = require "meniscus.watch.tree"
local classify = require "meniscus.watch.batch"
local fail = require "meniscus.fail"
local files = require "meniscus.host.files"
local images = require "meniscus.image"
local lfs = require "lfs"
local lists = require "meniscus.lists"
local notify = require "meniscus.notify"
local option = require "meniscus.options"
local process = require "meniscus.host.process"
local read_listed = require "meniscus.watch.listed"

---A folder that is being followed. In a `for` loop it gives the predictions for one batch of images after another.
---@class mn.Watch
---@overload fun(): mn.Predictions
---@field package model mn.Model
---@field package options mn.WatchOptions
---@field package tree mn.Tree
---@field package waiting table<string, mn.WatchedFile>
---@field package ready string[] those whose time has come, the most urgent last
---@field package backlog string[] what was there at the start, the first last
---@field package answered mn.Fading by path
---@field package paths mn.Fading by stamp, which survives renaming
---@field package started number
---@field package next_scan number
---@field package busy? boolean
local Watch = {}
Watch.__index = Watch

---@class mn.WatchOptions
---@field new_only? boolean passes over the images that are there at the start
---@field resume? string passes over those that this CSV of earlier predictions lists
---@field interval? number seconds between looks at the folder, 0.5 by default
---@field patience? number seconds that a doubtful file must stand still to count as finished, 20 by default
---@field only? string[] chooses among these classes alone

local FILES_PER_THREAD = 16
local SCAN_SHARE = 0.1 -- of one processor, at most
local TAIL = ("\0"):rep(64)

-- Any other file is a video, which can be read while half written, or may have a temporary name.
local STILLS = lists.set "png jpg jpeg jpe jfif tif tiff bmp pbm pgm ppm pnm"

---A file that was given its full size first ends in zeros until it is filled, and may decode all the while.
---@param path string
---@return boolean
local function is_doubtful(path)
  local file <close> = STILLS[path:lower():match("%.(%l+)$")] and io.open(path, "rb") or nil
  return not file or file:seek("end", -#TAIL) ~= nil and file:read(#TAIL) == TAIL
end

---@param self mn.Watch
---@param path string
local function wait_for(self, path)
  local now = process.clock()
  local due = now + self.options.interval
  self.waiting[path] = { path = path, since = now, due = due, problems = {}, entries = {} }
end

---@param self mn.Watch
local function scan(self)
  local spent, now, ready, waiting = os.clock(), process.clock(), {}, self.waiting
  for _, path in ipairs(self.tree:changes()) do
    wait_for(self, path)
  end
  for path, file in pairs(waiting) do
    ready[#ready + 1] = file.due <= now and path or nil
  end
  table.sort(ready, function(a, b)
    return waiting[a].since > waiting[b].since or waiting[a].since == waiting[b].since and a > b
  end)
  self.ready = ready
  self.next_scan = process.clock() + math.max(self.options.interval, (os.clock() - spent) / SCAN_SHARE)
end

---Whether a file has stood still. If it has not, its wait starts again.
---@param self mn.Watch
---@param path string
---@return boolean
local function stood_still(self, path)
  local state = self.tree:look(path)
  if state == "gone" then
    self.waiting[path] = nil
    self.tree:forget(path)
  elseif state == "changed" then
    wait_for(self, path)
  end
  return state == "same"
end

---Takes the next files that seem finished. New ones go before the backlog.
---@param self mn.Watch
---@return mn.WatchedFile[]
local function next_batch(self)
  local batch, now = {}, process.clock()
  for _ = 1, FILES_PER_THREAD * process.threads() do
    local path = not self.tree.away and (table.remove(self.ready) or table.remove(self.backlog))
    self.busy = path and true
    if not path then
      break
    end
    local file = self.waiting[path] or { path = path, since = self.started, due = now }
    if file.due <= now and not batch[path] and stood_still(self, path) then
      self.waiting[path], file.due = file, file.since + self.options.patience
      file.final = file.due <= now
      if file.final or not is_doubtful(self.tree.root .. path) then
        local former = self.paths:get(files.stamp(self.tree.root .. path))
        file.answered = self.answered:get(former and not files.stamp(self.tree.root .. former) and former or path)
        batch[#batch + 1], batch[path] = file, true
      end
    end
  end
  return batch
end

---A file with a problem is tried again when it changes, and once more when patience runs out.
---@param self mn.Watch
---@param file mn.WatchedFile
local function conclude(self, file)
  self.answered:set(file.path, file.answered)
  self.paths:set(files.stamp(self.tree.root .. file.path) or 0, file.path)
  self.answered:age()
  self.paths:age()
  if not file.problems[1] or file.final and stood_still(self, file.path) then
    self.waiting[file.path] = nil
    for _, problem in ipairs(file.problems) do
      notify("left out: %s", problem)
    end
  end
end

---Waits for one interval at most, and classifies the images that have been finished meanwhile.
---@return mn.Predictions? predictions nothing if there are none
function Watch:poll()
  if not self.busy then
    process.sleep(math.max(0, math.ceil(1000 * (self.next_scan - process.clock()))))
  end
  if not self.busy or process.clock() >= self.next_scan then
    scan(self)
  end
  local batch = next_batch(self)
  if not batch[1] then
    return nil
  end
  local done, result = pcall(classify, self.model, self.tree.root, batch, { only = self.options.only })
  if not done then
    return files.stamp(self.tree.root) and error(result, 0) or nil -- the drive went away just now
  end
  for _, file in ipairs(batch) do
    conclude(self, file)
  end
  return result
end

---@return mn.Predictions
function Watch:__call()
  return self:poll() or self()
end

---@param name string
---@param value any
---@return number
local function seconds(name, value)
  local sound = type(value) == "number" and value >= 0 and value <= 86400
  return sound and value or fail("%s must be from 0 to 86400 seconds, not %s", name, tostring(value))
end

---Leaves out the files that an earlier run answered for, but for stacks and videos, which may have grown since.
---@param self mn.Watch
---@param paths string[]
---@param output string that run's
---@return string[]
local function not_listed(self, paths, output)
  local listed, rest = read_listed(output), {}
  for _, path in ipairs(paths) do
    local pages = listed[path]
    local may_grow = pages and (pages > 1 or path:lower():find("%.tiff?$"))
    if may_grow then
      self.answered:set(path, { pages = pages })
    end
    local grown = may_grow and select(2, pcall(images.pages, self.tree.root .. path)) ~= pages
    rest[#rest + 1] = (not pages or grown) and path or nil
  end
  return rest
end

---@param model mn.Model
---@param folder string
---@param options? mn.WatchOptions
---@return mn.Watch
local function watch(model, folder, options)
  options = option.check(options, { "new_only", "resume", "interval", "patience", "only" })
  if type(folder) ~= "string" or lfs.attributes(folder, "mode") ~= "directory" then
    fail("%s is not a folder, so it cannot be watched", tostring(folder))
  end
  local self = setmetatable({
    model = model,
    options = {
      interval = seconds("interval", options.interval or 0.5),
      patience = seconds("patience", options.patience or 20),
      only = options.only,
    },
    tree = Tree.new(folder),
    waiting = {},
    ready = {},
    answered = Fading.new(),
    paths = Fading.new(),
  }, Watch --[[@as table]])
  local present = self.tree:changes()
  self.started = process.clock()
  self.next_scan = self.started + self.options.interval
  self.backlog = options.new_only and {} or options.resume and not_listed(self, present, options.resume) or present
  table.sort(self.backlog, function(a, b)
    return a > b
  end)
  return self
end

return watch
