---What the server knows of a project. It reads only the answers that are new, so a request stays quick however many
---there are.
local Board = require "meniscus.page.board"
local Workers = require "meniscus.page.workers"
local audits = require "meniscus.audit"
local classes = require "meniscus.project.classes"
local descriptions = require "meniscus.describe.descriptions"
local fail = require "meniscus.fail"
local files = require "meniscus.host.files"
local indices = require "meniscus.indices"
local json = require "meniscus.host.json"
local location = require "meniscus.project.location"
local pools = require "meniscus.pool"
local text = require "meniscus.text"
local views = require "meniscus.view"

---@class mn.Desk
---@field store mn.Store
---@field pool mn.Pool
---@field author string
---@field token string the secret in the page's address
---@field ticket? string leads to that address, once
---@field other_day? string the folder that the user has named for audits
---@field board mn.Board
---@field workers mn.Workers
---@field revision integer
---@field answers table<integer, mn.StoredAnswer> by item, but for those of audits
---@field withheld table<integer, boolean> the items of audits
---@field private tallies table<string, { count: integer, items: integer[] }> by label; `items` ever had it
---@field private last_answer integer
---@field private other_changes? integer
---@field private settings? string a digest of those that the workers depend on
---@field private region? integer[]
---@field private described? mn.Descriptions
---@field private audited? { id: integer, pool: mn.Pool } the folder that an audit was drawn from
---@field private judged? { key: string, summary: table? }
local Desk = {}
Desk.__index = Desk

local EXAMPLES = 6
local SPECIAL_LABELS = { cant_tell = "can't tell", bad_image = "bad image" }
local AUDIT_FIELDS = { "id", "asked", "answered", "model", "stale", "accuracy", "classes", "caveats" }
local WORKERS_SETTINGS = { "view", "encoder", "precision", "classifier", "groups", "descriptions" }

---@param store mn.Store
---@param pool mn.Pool
---@param author string
---@param port integer
---@return mn.Desk
function Desk.new(store, pool, author, port)
  store:for_writing() -- a project that can only be read moves now, before the workers are told where it is
  local entropy <close> = assert(io.open("/dev/urandom", "rb"))
  local self = setmetatable({ store = store, pool = pool, author = author, board = Board.of(store, port) }, Desk)
  self.token, self.ticket = files.digest(entropy:read(32)):match(("(%s)"):format(("."):rep(32)):rep(2))
  self.workers = Workers.new(self.board, {
    "--port=" .. port, "--project=" .. store.folder, "--author=" .. author, "--", pool.path,
  })
  self:follow_settings()
  return self
end

---Starts the workers afresh if a setting has changed, whoever changed it.
function Desk:follow_settings()
  local store, values = self.store, {}
  for index, name in ipairs(WORKERS_SETTINGS) do
    values[index] = store:setting(name) or ""
  end
  local settings = files.digest(table.concat(values, "\n"))
  if settings ~= self.settings then
    self.settings, self.audited = settings, nil
    self.workers:reset()
    self.pool.view, self.pool.grouping = views.new(store:setting("view")), json.decode(store:setting("groups") or "{}")
    self.region, self.described = json.decode(self.pool.view:text()).region, descriptions.load(store)
    classes.complete(store, self.pool)
  end
end

---@private
---@param label string
---@return { count: integer, items: integer[] }
function Desk:tally(label)
  self.tallies[label] = self.tallies[label] or { count = 0, items = {} }
  return self.tallies[label]
end

---@param item integer
---@return string? label a class, "can't tell" or "bad image"
function Desk:label(item)
  local answer = self.answers[item]
  return answer and (answer.class or SPECIAL_LABELS[answer.kind])
end

---Catches up with the project, which other processes change too.
function Desk:refresh()
  local revision, other_changes = self.store:changes()
  if other_changes ~= self.other_changes then
    self.answers, self.withheld, self.tallies, self.last_answer = {}, {}, {}, 0
    for _, image in ipairs(self.store:drawn()) do
      self.withheld[self.pool:find_id(image.item) or 0] = true
    end
  end
  for _, answer in ipairs(self.store:log(self.last_answer)) do
    local item = self.pool:find_id(answer.item)
    if item and not self.withheld[item] then
      local old = self:tally(self:label(item) or "")
      self.answers[item] = answer.kind ~= "withdrawn" and answer or nil
      local new = self:tally(self:label(item) or "")
      old.count = old.count - 1
      new.count, new.items[#new.items + 1] = new.count + 1, item
    end
    self.last_answer = answer.id
  end
  self.revision, self.other_changes = revision, other_changes
end

---The images that the latest audit was drawn from. Another folder is listed anew for each audit, since it may grow.
---@return mn.Pool
function Desk:audited_pool()
  local audit = audits.latest(self.store)
  if not audit or not audit.source then
    return self.pool
  elseif not self.audited or self.audited.id ~= audit.id then
    if pools.is_table(audit.source) then
      fail("%s has no images to show; answer its audit with `meniscus audit`", audit.source)
    end
    self.audited = { id = audit.id, pool = pools.open(audit.source, { view = self.pool.view, encode = false }) }
    self.audited.pool.grouping = { pattern = self.pool.grouping.pattern }
  end
  return self.audited.pool
end

---An image to show, which unlike one to train on may be in the audited folder.
---@param id string
---@return integer? item
---@return mn.Pool
function Desk:locate(id)
  local pool = self.pool:find_id(id) and self.pool or self:audited_pool()
  return pool:find_id(id), pool
end

---Whether an item may be asked about.
---@param item integer
---@return boolean
function Desk:is_open(item)
  return not self.answers[item] and not self.withheld[item]
end

---An item as the page knows it.
---@param item integer
---@param known? table what else is known of it
---@param pool? mn.Pool the item's, if that may be another than the project's
---@return mn.PageItem
function Desk:describe(item, known, pool)
  known, pool = known or {}, pool or self.pool
  known.id, known.name = pool:ids({ item })[1], pool:names({ item })[1]
  known.label = pool == self.pool and self:label(item) or nil
  return known
end

---@private
---@param name string
---@return mn.PageItem[] examples the latest first
function Desk:examples(name)
  local examples, seen, items = {}, {}, self:tally(name).items
  for place = #items, 1, -1 do
    local item = items[place]
    if #examples == EXAMPLES then
      break
    elseif not seen[item] and self:label(item) == name then
      seen[item], examples[#examples + 1] = true, self:describe(item)
    end
  end
  return examples
end

---@private
---@return table[] classes
---@return integer labelled
function Desk:classes()
  local names, described, listed, labelled = self.store:class_names(), self.described, {}, 0
  local by_class = described and select(2, descriptions.join(described, names)) or {}
  for class, name in ipairs(names) do
    local description = described and by_class[class] and described.classes[by_class[class]]
    local phrases = described and description and indices(description.attributes):lookup(described.phrases) or {}
    local count, words = self:tally(name).count, phrases[1] and table.concat(phrases, ", ")
    listed[class] = { name = name, labels = count, examples = self:examples(name), description = words }
    labelled = labelled + count
  end
  return listed, labelled
end

---@param result mn.AuditResult
---@return table
local function summary_of(result)
  local summary = { scope = text.valid(result.scope), source = result.source and text.valid(result.source) }
  for _, field in ipairs(AUDIT_FIELDS) do
    summary[field] = result[field]
  end
  return summary
end

---The latest audit's figures, which are worked out again only after a change.
---@return table?
function Desk:audit_summary()
  local model = self.board:get("queue").model
  local key = ("%d %s"):format(self.revision, model)
  if not self.judged or self.judged.key ~= key then
    local audit = audits.latest(self.store)
    self.judged = { key = key, summary = audit and summary_of(audit:result(model)) }
  end
  return self.judged.summary
end

---@return table state as static/protocol.js has it
function Desk:state()
  local listed, labelled = self:classes()
  local outlook, queue, trouble = self.board:get("outlook"), self.board:get("queue"), self.workers:trouble()
  return {
    pool = text.valid(self.pool.path),
    arguments = text.valid(location.words(self.pool.path, self.store.folder)),
    project = files.digest(files.resolve(self.store.folder) or self.store.folder),
    revision = self.revision,
    ranked = queue.revision or -1,
    ranked_images = queue.finished and #self.pool or queue.images or 0,
    images = #self.pool,
    encoded = math.min(self.board:get("encoded").count or 0, #self.pool),
    labelled = labelled,
    cant_tell = self:tally(SPECIAL_LABELS.cant_tell).count,
    bad_images = self:tally(SPECIAL_LABELS.bad_image).count,
    classes = listed,
    renamed = classes.renamed(self.store),
    region = self.region,
    view = files.digest(self.pool.view:text()):sub(1, 12),
    trouble = trouble and text.valid(trouble),
    outlook = outlook.advice and outlook,
    audit = self:audit_summary(),
  }
end

return Desk
