---Joins a pool's space with the answers so far, to give a classifier or a round of questions.
local Space = require "meniscus.learning.space"
local classifiers = require "meniscus.learning.classifiers"
local focus = require "meniscus.learning.focus"
local graph = require "meniscus.graph"
local indices = require "meniscus.indices"
local lazy = require "meniscus.learning.lazy"
local random = require "meniscus.random"
local tensor = require "meniscus.tensor"

---@class mn.Learner
---@field space mn.Space
---@field size integer the number of items; the first are the space's landmarks
---@field features fun(items: mn.Indices): mn.Tensor
---@field groups fun(items: mn.Indices): mn.Indices?
---@field private method mn.ClassifierMethod
---@field private whole table<string, mn.Shortlist> a small pool's, by their focus
local Learner = {}
Learner.__index = Learner

local MOST_CANDIDATES = 2048
local MOST_LABELLED = 2048

---The items that one round works on: all of a small pool, or a sample of a large one with its answered items.
---@class mn.Shortlist
---@field space mn.Space
---@field items mn.Indices
---@field points mn.Points
---@field links mn.Tensor
---@field focused mn.Tensor the positions, as the space compares them
---@field distances mn.Tensor
---@field kernel mn.Tensor
---@field neighbours mn.Graph
local Shortlist = {}

---How strongly the graph links each two of some rows.
---@param rows mn.Indices
---@return mn.Tensor
function Shortlist:linked_among(rows)
  local links = self.links:take(rows)
  return self.points.anchors and Space.linked(self.points, links):take(rows) or links:take(rows, 2)
end

local SHORTLIST = {
  __index = lazy("a shortlist", Shortlist, {
    links = function(self)
      return self.space:links(self.points)
    end,
    focused = function(self)
      return self.points.positions * self.space.focus
    end,
    distances = function(self)
      return self.focused:squared_distances()
    end,
    kernel = function(self)
      local linked = self.points.anchors and Space.linked(self.points, self.links) or self.links
      return self.space:kernel(self.distances, linked)
    end,
    neighbours = function(self)
      return graph.connect(self.focused, { metric = "manhattan", weights = "heat" }):symmetrise("union")
    end,
  }),
}

---@param space mn.Space
---@param items mn.Indices
---@param points mn.Points
---@return mn.Shortlist
local function shortlist_of(space, items, points)
  return setmetatable({ space = space, items = items, points = points }, SHORTLIST)
end

---The answers, by their rows in a shortlist.
---@class mn.Situation
---@field shortlist mn.Shortlist
---@field labelled mn.Indices
---@field labels mn.Indices
---@field skipped mn.Indices
---@field withheld mn.Indices

---@param space mn.Space
---@param pool mn.Pool
---@param items mn.Indices the part of the pool that it may see
---@param classifier? string its name
---@return mn.Learner
function Learner.new(space, pool, items, classifier)
  return setmetatable({
    space = space,
    size = #items,
    whole = {},
    method = classifiers.find(classifier),
    features = function(chosen)
      return pool:features(items:take(chosen))
    end,
    groups = function(chosen)
      return (pool:groups(items:take(chosen)))
    end,
  }, Learner)
end

---Which labels fit in a shortlist: all, or else an even spread over the classes, in their order.
---@param answers mn.Answers
---@return mn.Indices positions among the answers
local function spread_of(answers)
  local count = #answers.labels
  if count <= MOST_LABELLED then
    return indices.range(count)
  end
  local labels = indices(answers.labels)
  local class_sizes = labels:counts(#answers.classes):take(labels)
  local _, kept = (-random(0):uniform(count) * class_sizes):top(MOST_LABELLED)
  return kept:take(kept:totensor():argsort())
end

---@param answers mn.Answers
---@param generator mn.Random draws the sample of a large pool
---@param fixed? integer instead, fills the shortlist up to this size with the first items, which stay the same
---@return mn.Situation
function Learner:situation(answers, generator, fixed)
  local space, audited = self.space, tensor.zeros(self.size)
  audited[answers.withheld] = 1
  if self.size == #space.diffusion then
    local whole = self.whole
    whole[""] = whole[""] or shortlist_of(space, indices.range(self.size), { positions = space.parts.landmarks })
    local labelled, labels, skipped = indices(answers.items), indices(answers.labels), indices(answers.skipped)
    local withheld, focused, name = audited:nonzero(), focus(whole[""], labelled, labels)
    whole[name] = whole[name] or shortlist_of(focused, whole[""].items, whole[""].points)
    return { shortlist = whole[name], labelled = labelled, labels = labels, skipped = skipped, withheld = withheld }
  end

  local unanswered = tensor.ones(self.size)
  unanswered[indices.concat { answers.items, answers.skipped }] = 0
  local open, spread = unanswered:nonzero(), spread_of(answers)
  local skipped = indices(answers.skipped):slice(math.max(1, #answers.skipped - MOST_LABELLED + 1))
  local sample = fixed and open:slice(1, math.min(#open, math.max(fixed - #spread - #skipped, 1)))
    or open:take(generator:sample(#open, math.min(#open, MOST_CANDIDATES)))
  local items = indices.concat { indices(answers.items):take(spread), skipped, sample }
  local shortlist = shortlist_of(space, items, space:place(self.features(items)))
  local labelled, labels = indices.range(#spread), indices(answers.labels):take(spread)
  shortlist.space = focus(shortlist, labelled, labels)
  return {
    shortlist = shortlist,
    labelled = labelled,
    labels = labels,
    skipped = indices.range(#spread + 1, #spread + #skipped),
    withheld = audited:take(items):nonzero(),
  }
end

---@param answers mn.Answers with at least one label
---@param situation? mn.Situation
---@return mn.Classifier
function Learner:classifier(answers, situation)
  return self.method.fit(self, answers, situation or self:situation(answers, random(0)))
end

return Learner
