---The routes of static/protocol.js. Each takes the desk and what was asked, and returns the data of its reply.
local actions = require "meniscus.project.actions"
local audits = require "meniscus.audit"
local classes = require "meniscus.project.classes"
local fail = require "meniscus.fail"
local import = require "meniscus.project.import"
local insights = require "meniscus.page.insights"
local json = require "meniscus.host.json"
local option = require "meniscus.options"
local pictures = require "meniscus.page.pictures"
local process = require "meniscus.host.process"
local runs = require "meniscus.pool.runs"
local text = require "meniscus.text"
local trace = require "meniscus.trace"

---A reply that takes long to make.
---@class mn.Deferred
---@field work fun(): string? runs in a forked process
---@field finish? fun(output: string): table gives the reply's data; without it, the output is the reply
---@field content_type? string of that output

---@alias mn.Route fun(desk: mn.Desk, given: table, item: integer, pool: mn.Pool): table?, mn.Deferred?

---`given` is the query of a GET or the body of a POST, and `item` of `pool` is the image whose id stands for ID.
---@type table<string, mn.Route>
local routes = {}

local MOST_ANSWERS = 1000
local SMALLEST_SIZE, USUAL_SIZE, LARGEST_SIZE = 16, 2048, 8192

---Completes what a worker has listed, leaving out the images that should no longer be there.
---@param desk mn.Desk
---@param listed? mn.PageItem[]
---@param belongs? fun(item: integer, id: string): any whether it is open, unless given
---@return mn.PageItem[]
local function present(desk, listed, belongs)
  local items = {}
  for _, known in ipairs(listed or {}) do
    local item = desk.pool:find_id(known.id)
    if item and (belongs and belongs(item, known.id) or not belongs and desk:is_open(item)) then
      items[#items + 1] = desk:describe(item, known)
    end
  end
  return items
end

routes["GET api/state"] = function(desk)
  return desk:state()
end

routes["GET api/queue"] = function(desk)
  local queue, listed, item = desk.board:get("queue"), {}, 0
  local items = present(desk, queue.items)
  for _, known in ipairs(items) do
    listed[desk.pool:find_id(known.id)] = true
  end
  while #items < insights.QUEUE_LENGTH and item < #desk.pool do
    item = item + 1
    items[#items + 1] = desk:is_open(item) and not listed[item] and desk:describe(item) or nil
  end
  return { items = items }
end

---@param given table
---@return string
local function action_of(given)
  local action = given.action
  return type(action) == "string" and #action <= 64 and action:match("^[%w-]+$")
    or fail("an action's name is 1 to 64 letters, digits and hyphens")
end

---@param desk mn.Desk
---@param given table
---@param record fun(ids: string[], labels: table<string, string>)
---@return table saved
local function take_answers(desk, given, record)
  local answers, ids, labels = given.answers, {}, {}
  if type(answers) ~= "table" or #answers == 0 or #answers > MOST_ANSWERS then
    fail("a request holds 1 to %d answers", MOST_ANSWERS)
  end
  for index, answer in ipairs(answers) do
    answer = type(answer) == "table" and answer or {}
    local id, label = answer.id, answer.label
    if type(id) ~= "string" or #id ~= 64 or id:find("[^0-9a-f]") then
      fail("answer %d is about no image. Nothing was changed.", index)
    elseif type(label) ~= "string" or text.tidy(label) == "" or labels[id] then
      fail("answer %d has no label, or is the second for its image. Nothing was changed.", index)
    end
    ids[index], labels[id] = id, label
  end
  actions.once(desk.store, action_of(given), ids, function()
    if given.new_class and import.meaning(labels[ids[1]]) == "training" then
      classes.add(desk.store, labels[ids[1]])
    end
    record(ids, labels)
  end)
  return { revision = (desk.store:changes()) }
end

routes["POST api/answer"] = function(desk, given)
  return take_answers(desk, given, function(ids, labels)
    local assignments = {}
    for index, id in ipairs(ids) do
      local item = desk.pool:find_id(id)
        or fail("answer %d is about no image of this pool. Nothing was changed.", index)
      assignments[index] = { item = item, file = desk:describe(item).name, label = labels[id] }
      if desk.withheld[item] then
        fail("%s belongs to an audit, which keeps it out of training. Nothing was changed.", assignments[index].file)
      end
    end
    import.record(desk.store, desk.pool, assignments, desk.author)
  end)
end

routes["POST api/undo"] = function(desk, given)
  local ids, items = actions.undo(desk.store, action_of(given), desk.author), {}
  desk:refresh()
  for _, id in ipairs(ids) do
    local item = desk.pool:find_id(id)
    items[#items + 1] = item and desk:describe(item)
  end
  return { revision = desk.revision, items = items }
end

---@param desk mn.Desk
---@return table
local function changed_state(desk)
  desk:follow_settings()
  desk:refresh()
  return desk:state()
end

routes["POST api/class/add"] = function(desk, given)
  classes.add(desk.store, given.name)
  return changed_state(desk)
end

routes["POST api/class/rename"] = function(desk, given)
  classes.rename(desk.store, desk.pool, given.from, given.to, desk.author)
  return changed_state(desk)
end

routes["POST api/class/merge"] = function(desk, given)
  classes.merge(desk.store, desk.pool, given.from, given.into, desk.author)
  return changed_state(desk)
end

routes["POST api/region"] = function(desk, given)
  return nil, {
    work = function()
      return pictures.with_region(desk.pool, given.region)
    end,
    finish = function(view)
      desk.store:set("view", view)
      return changed_state(desk)
    end,
  }
end

routes["GET api/item/ID"] = function(desk, _, item, pool)
  return nil, {
    work = function()
      return json.encode(pictures.facts(pool, item))
    end,
    finish = function(facts)
      return desk:describe(item, json.decode(facts), pool)
    end,
  }
end

routes["GET api/neighbours/ID"] = function(desk, _, item, pool)
  return nil, {
    work = function()
      return json.encode(runs.neighbours(pool, item))
    end,
    finish = function(output)
      local neighbours = json.decode(output)
      for index, neighbour in ipairs(neighbours.items) do
        neighbours.items[index] = desk:describe(neighbour, nil, pool)
      end
      return neighbours
    end,
  }
end

routes["GET image/ID"] = function(_, given, item, pool)
  local size = math.tointeger(tonumber(given.size or USUAL_SIZE))
  local black, white = tonumber(given.black or ""), tonumber(given.white or "")
  if not size or size < SMALLEST_SIZE or size > LARGEST_SIZE then
    fail("an image's size is a whole number from %d to %d", SMALLEST_SIZE, LARGEST_SIZE)
  elseif (given.black or given.white) and not (black and white and black < white and white - black < math.huge) then
    fail("a window needs both black and white, with black the lower")
  elseif given.as and given.as ~= "file" and given.as ~= "model" then
    fail('an image is shown as "file" or as "model"')
  end
  local options = { size = size, as_model = given.as == "model", black = black, white = white }
  return nil, {
    content_type = "image/png",
    work = function()
      pictures.render(pool, item, options):save("/proc/self/fd/1")
    end,
  }
end

---What the worker has computed so far, which it is asked to compute again unless it is fresh.
---@param desk mn.Desk
---@param kind string
---@param shape fun(value: any): table gives the form that the page gets
---@param id? string of the image that it is about
---@return table
local function computed(desk, kind, shape, id)
  local name = id and kind .. "-" .. id or kind
  local stamp = ("%d of %d"):format(desk.revision, desk.board:get("queue").images or 0)
  local result, wanted = desk.board:get(name), desk.board:get("wanted-" .. kind)
  if result.stamp ~= stamp and (wanted.stamp ~= stamp or wanted.name ~= name) then
    desk.board:put("wanted-" .. kind, { name = name, stamp = stamp, revision = desk.revision, argument = id })
  end
  return { fresh = result.stamp == stamp, value = result.value and shape(result.value), reason = result.reason }
end

routes["GET api/grid"] = function(desk, given)
  local class = given.class or fail("a grid is of one class")
  return computed(desk, "grid", function(grids)
    local grid = grids[class] or { items = {}, total = 0 }
    local items = present(desk, grid.items)
    return { items = items, total = grid.total - (#grid.items - #items) }
  end)
end

routes["GET api/map"] = function(desk)
  return computed(desk, "map", function(items)
    return {
      items = present(desk, items, function(item)
        return not desk.withheld[item] -- whose predictions would spoil a blind audit
      end),
    }
  end)
end

routes["GET api/review"] = function(desk)
  return computed(desk, "review", function(suspects)
    local confirmed, suggested = actions.confirmed(desk.store), {}
    for _, suspect in ipairs(suspects) do
      suggested[suspect.id] = suspect.predicted
    end
    local items = present(desk, suspects, function(item, id)
      local class = desk.answers[item] and desk.answers[item].class
      return class and class ~= suggested[id] and not confirmed[id]
    end)
    return { items = items }
  end)
end

routes["GET api/unfamiliar"] = function(desk)
  return computed(desk, "unfamiliar", function(listed)
    local groups = {}
    for _, group in ipairs(listed) do
      local items = present(desk, group)
      groups[#groups + 1] = items[1] and items
    end
    return { groups = groups }
  end)
end

routes["GET api/evidence/ID"] = function(desk, _, item, pool)
  if pool ~= desk.pool or desk.withheld[item] then
    return { fresh = true, reason = "this image belongs to an audit, whose answers are blind" }
  end
  return computed(desk, "evidence", function(evidence)
    return evidence
  end, desk:describe(item).id)
end

---Has the worker do something once more, whether or not the project has changed.
---@param desk mn.Desk
---@param kind string
---@param argument? any
local function start_errand(desk, kind, argument)
  local stamp = tostring(process.clock())
  desk.board:put("wanted-" .. kind, { name = kind, stamp = stamp, revision = desk.revision, argument = argument })
end

---@param desk mn.Desk
---@param kind string
---@return boolean busy
---@return string? reason what it waits for, or else why it failed
local function errand(desk, kind)
  local wanted, result = desk.board:get("wanted-" .. kind), desk.board:get(kind)
  if wanted.stamp == result.stamp then
    return false, result.reason
  end
  local waiting = insights.OF_WHOLE_POOL[kind] and not desk.board:get("encoded").finished
  return true, waiting and "waiting until every image has been read" or nil
end

---The page chooses between the pool and this folder, and never names one itself.
---@param desk mn.Desk
---@return string? folder
local function other_day(desk)
  return desk.other_day or (audits.latest(desk.store) or {}).source
end

---@param desk mn.Desk
---@return table audit
local function audit_of(desk)
  local drawing, reason = errand(desk, "audit")
  desk:refresh() -- after the board, so that a sample which is said to be drawn is seen whole
  local audit, pending = audits.latest(desk.store), {}
  for index, image in ipairs(audit and audit:pending() or {}) do
    pending[index] = { id = image.item, name = image.file }
  end
  if pending[1] then
    local opened, problem = pcall(desk.audited_pool, desk)
    if not opened then
      pending, reason = {}, reason or text.valid("the audit's images cannot be shown: " .. trace.bare(problem))
    end
  end
  local folder = other_day(desk)
  return {
    drawing = drawing,
    reason = reason,
    pending = pending,
    summary = desk:audit_summary(),
    other_day = folder and text.valid(folder),
  }
end

routes["GET api/audit"] = audit_of

routes["POST api/audit/start"] = function(desk, given)
  local images = given.other_day == true and (other_day(desk) or fail("no other folder was named for audits")) or nil
  start_errand(desk, "audit", { count = option.count("the number of images", given.count), images = images })
  return audit_of(desk)
end

routes["POST api/audit/answer"] = function(desk, given)
  local audit = audits.latest(desk.store) or fail("there is no audit to answer")
  return take_answers(desk, given, function(_, labels)
    audit:answer(labels, desk.author)
  end)
end

---@param given table
---@return string
local function file_kind(given)
  return insights.FILES[given.kind] and given.kind or fail('a download is the "model", the "record" or the "labels"')
end

routes["GET api/download"] = function(desk, given)
  local busy, reason = errand(desk, file_kind(given))
  return { busy = busy, reason = reason }
end

routes["POST api/download"] = function(desk, given, ...)
  start_errand(desk, file_kind(given))
  return routes["GET api/download"](desk, given, ...)
end

routes["GET download"] = function(desk, given)
  local path = desk.board:path(insights.FILES[file_kind(given)])
  return nil, {
    content_type = "application/octet-stream",
    work = function()
      local file <close> = io.open(path, "rb") or fail("that download has not been prepared")
      return file:read("a")
    end,
  }
end

return routes
