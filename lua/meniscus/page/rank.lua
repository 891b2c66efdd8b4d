---The worker that ranks the queue whenever the project changes, and in between computes what the page has asked for.
---It works on the part of the pool that is encoded, through the project's own methods.
local descriptions = require "meniscus.describe.descriptions"
local gather = require "meniscus.project.gather"
local indices = require "meniscus.indices"
local insights = require "meniscus.page.insights"
local process = require "meniscus.host.process"
local text = require "meniscus.text"
local trace = require "meniscus.trace"

local FEWEST_IMAGES, IDLE_MILLISECONDS = 16, 25

-- While answers come faster than they can be ranked, the outlook is still renewed this often.
local OUTLOOK_SECONDS = 5

---@class mn.Ranker
---@field whole mn.Project
---@field store mn.Store
---@field board mn.Board
---@field project mn.Project the part in use: the first images, and those that have a label
---@field first integer how many of the first
---@field finished? boolean whether that is all of them
---@field later table<integer, boolean> the labelled items after those
---@field stamps table<string, string> of the requests that it has answered
---@field revision? integer the one that was last ranked
---@field answers mn.Answers the part's, at that time
---@field model? mn.Model
---@field plane? { items: mn.Indices, points: mn.Tensor } the part's map
local Ranker = {}
Ranker.__index = Ranker

---Takes in more of the pool. Since that may cost a new space, it waits for twice as many images, or for a label.
---@param first integer
function Ranker:widen(first)
  local items, grown = {}, first > self.first
  for _, item in ipairs(gather(self.store, self.whole.pool).items) do
    if item > first then
      grown, items[#items + 1], self.later[item] = grown or not self.later[item], item, true
    end
  end
  if grown then
    self.first, self.plane = first, nil
    self.project = self.whole:within(indices.concat { indices.range(first), items })
    self.project.pool:encode()
  end
end

---@param revision integer
function Ranker:rank(revision)
  local project = self.project
  self.revision, self.answers = revision, gather(self.store, project.pool)
  self.model = (#self.answers.classes > 1 or descriptions.load(self.store)) and project:model() or nil
  self.board:put("queue", {
    revision = revision,
    images = #project.pool,
    finished = self.finished,
    items = insights.queue(self),
    model = self.finished and self.model and self.model:hash() or nil,
  })
end

---Answers one of the server's requests, if there is any that it can.
---@return boolean answered
function Ranker:serve()
  for _, kind in ipairs(insights.KINDS) do
    local wanted = self.board:get("wanted-" .. kind)
    local due = wanted.name and wanted.revision <= self.revision and (self.finished or not insights.OF_WHOLE_POOL[kind])
    if due and self.stamps[wanted.name] ~= wanted.stamp then
      self.stamps[wanted.name] = wanted.stamp
      if self.board:get(wanted.name).stamp ~= wanted.stamp then -- or a restart would draw an audit again
        local done, result = pcall(insights[kind], self, wanted.argument)
        local note = done and { value = result } or { reason = text.valid(trace.bare(result)) }
        note.stamp = wanted.stamp
        self.board:put(wanted.name, note)
      end
      return true
    end
  end
  return false
end

---@param project mn.Project
---@param store mn.Store
---@param board mn.Board
local function rank(project, store, board)
  local self = setmetatable({ whole = project, store = store, board = board, first = 0 }, Ranker)
  self.later, self.stamps = {}, {}
  local outlook_due = math.huge
  while true do
    local encoded, revision = self.board:get("encoded"), store:changes()
    local first = encoded.finished and #project.pool or math.min(encoded.first or 0, #project.pool)
    local wider = encoded.finished and not self.finished or first >= math.max(2 * self.first, FEWEST_IMAGES)
    local changed = wider or self.revision and revision ~= self.revision
    if changed then
      self.finished = self.finished or encoded.finished
      self:widen(wider and first or self.first)
      self:rank(revision)
      outlook_due = math.min(outlook_due, process.clock() + OUTLOOK_SECONDS)
    end
    local busy = self.revision and self:serve() or changed
    if outlook_due < (busy and process.clock() or math.huge) then
      self.board:put("outlook", insights.outlook(self))
      outlook_due = math.huge
    elseif not busy then
      process.sleep(IDLE_MILLISECONDS)
    end
  end
end

return rank
