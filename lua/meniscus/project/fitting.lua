---From a project's answers and descriptions to its learner and its model.
local Learner = require "meniscus.learning.learner"
local audited = require "meniscus.project.audited"
local audits = require "meniscus.audit"
local descriptions = require "meniscus.describe.descriptions"
local fail = require "meniscus.fail"
local gather = require "meniscus.project.gather"
local indices = require "meniscus.indices"
local location = require "meniscus.project.location"
local notify = require "meniscus.notify"
local workers = require "meniscus.host.workers"

local fitting = {}

---A project opens its pool anew when the view or the encoder changes, so a learner is good for as long as its pool.
---@type table<mn.Pool, mn.Learner>
local learners = setmetatable({}, { __mode = "k" })

---Encoding may renumber the items, so the answers are gathered after it.
---@param store mn.Store
---@param pool mn.Pool
---@return mn.Learner
---@return mn.Answers
function fitting.learner(store, pool)
  if not learners[pool] then
    local space = require "meniscus.learning.kept_space"(pool:encode())
    learners[pool] = Learner.new(space, pool, indices.range(#pool), store:setting("classifier"))
  end
  return learners[pool], (gather(store, pool))
end

---@param store mn.Store
---@param pool mn.Pool
---@return mn.Prior? prior nothing without descriptions, or while they cannot be used
function fitting.prior(store, pool)
  local described = descriptions.load(store)
  if not described then
    return nil
  elseif (store:setting("classifier") or "ridge") ~= "ridge" then
    fail("descriptions need --classifier ridge; or remove them with `meniscus describe POOL --remove`")
  end
  local learner, answers = fitting.learner(store, pool)
  return require "meniscus.describe.prior".fit(learner, answers, described, pool)
end

---@param store mn.Store
---@param pool mn.Pool
---@return mn.Classifier
local function classifier_of(store, pool)
  local prior = fitting.prior(store, pool)
  if prior then
    prior:warn()
    return prior
  elseif descriptions.load(store) then
    notify("on a table, descriptions are not used until two described classes have labels, or come with --seen")
  end
  if not gather(store, pool).items[1] then -- before any encoding
    fail("%s has no labels yet. Start with: meniscus next %s", pool.path, location.words(pool.path, store.folder))
  end
  local learner, answers = fitting.learner(store, pool)
  if #answers.classes < 2 then
    local class = answers.classes[1] or fail("none of the labelled images in %s can be read", pool.path)
    notify('"%s" is the only class so far, so it is the answer for everything', class)
  end
  return learner:classifier(answers)
end

---@param store mn.Store
---@param pool mn.Pool
---@return mn.Model
function fitting.model(store, pool)
  local kept = audits.latest(store) and audited.model(store, pool:encode())
  if kept then
    return kept
  end
  local _ <close> = workers.exactly() -- so that the hash does not depend on the number of cores
  local classifier = classifier_of(store, pool)
  local texts = { no_event = store:setting("no event"), training = audited.training(store, pool) }
  return require "meniscus.model.assemble"(classifier, pool, texts)
end

return fitting
