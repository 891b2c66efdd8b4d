---Joins a pool's space with the answers so far, to give a classifier or a round of questions.
local Answers = require "meniscus.learning.answers"
local Space = require "meniscus.learning.space"
local classifiers = require "meniscus.learning.classifiers"
local focus = require "meniscus.learning.focus"
local graph = require "meniscus.graph"
local indices = require "meniscus.indices"
local lazy = require "meniscus.learning.lazy"
local projection = require "meniscus.learning.projection"
local random = require "meniscus.random"
local screen = require "meniscus.learning.screen"
local tensor = require "meniscus.tensor"
local workers = require "meniscus.host.workers"

---@class mn.Learner
---@field space mn.Space
---@field size integer the number of items; the first are the space's landmarks
---@field features fun(items: mn.Indices): mn.Tensor
---@field groups fun(items: mn.Indices): mn.Indices?
---@field positions table<integer, mn.Tensor> by run of items, for a pool that is screened whole each round
---@field private method mn.ClassifierMethod
---@field private whole table<string, mn.Shortlist> a small pool's, by their focus
---@field private last? { labelled: mn.Indices, labels: mn.Indices, shortlist: mn.Shortlist } the last of those chosen
local Learner = {}
Learner.__index = Learner

Learner.MOST_CANDIDATES = 2048

local MOST_LABELLED, NEWEST = 2048, 256

---The items that one round works on: all of a small pool, or a sample of a large one with its answered items.
---@class mn.Shortlist
---@field space mn.Space
---@field items mn.Indices
---@field points mn.Points
---@field links mn.Tensor
---@field focused mn.Tensor the positions, as the space compares them
---@field landmarks mn.Tensor the space's, in the same way
---@field distances mn.Tensor
---@field kernel mn.Tensor
---@field neighbours mn.Graph
---@field oddness mn.Tensor
---@field package features fun(items: mn.Indices): mn.Tensor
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
    landmarks = function(self)
      return self.points.anchors and self.space.parts.landmarks * self.space.focus or self.focused
    end,
    distances = function(self)
      local _ <close> = not self.points.anchors and workers.exactly() -- a small pool's are kept, and enter its model
      return self.focused:squared_distances()
    end,
    kernel = function(self)
      if not self.points.anchors then
        return self.space:kernel(self.distances, self.links)
      end
      -- A blend of landmarks is less than fully linked to itself, which would make the oddest images seem familiar.
      local linked <close> = Space.linked(self.points, self.links)
      local shortfall <close> = (1 - linked:diagonal()):diagonal()
      local whole <close> = linked + shortfall
      return self.space:kernel(self.distances, whole)
    end,
    neighbours = function(self)
      return graph.connect(self.focused, { metric = "manhattan", weights = "heat" }):symmetrise("union")
    end,
    -- From the features, since a position keeps only the ways in which many images differ.
    oddness = function(self)
      local features <close> = self.features(self.items)
      local centred <close> = features - features:mean(1)
      local squares <close> = centred * centred
      local scales = projection.reciprocal(centred:std(1)) ^ 2
      return squares:matmul(scales) / math.max(scales:gt(0):sum(), 1)
    end,
  }),
}

---@private
---@param space mn.Space
---@param items mn.Indices
---@param points mn.Points
---@return mn.Shortlist
function Learner:shortlist(space, items, points)
  return setmetatable({ space = space, items = items, points = points, features = self.features }, SHORTLIST)
end

---The answers, by their rows in a shortlist.
---@class mn.Situation
---@field shortlist mn.Shortlist
---@field labelled mn.Indices
---@field labels mn.Indices
---@field skipped mn.Indices
---@field withheld mn.Indices
---@field weights mn.Tensor how many of the pool's items each row stands for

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
    positions = {},
    method = classifiers.find(classifier),
    features = function(chosen)
      return pool:features(items:take(chosen))
    end,
    groups = function(chosen)
      return (pool:groups(items:take(chosen)))
    end,
  }, Learner)
end

---Which labels fit in a shortlist: all, or else the newest and an even spread over the classes, in their order.
---@param answers mn.Answers
---@return mn.Indices positions among the answers
local function spread_of(answers)
  local count = #answers.labels
  if count <= MOST_LABELLED then
    return indices.range(count)
  end
  local labels = indices(answers.labels)
  local class_sizes = labels:counts(#answers.classes):take(labels)
  local priority = -random(0):uniform(count) * class_sizes
  priority[indices.range(count - NEWEST + 1, count)] = 1
  local _, kept = priority:top(MOST_LABELLED)
  return kept:take(kept:totensor():argsort())
end

---The labels that a shortlist holds. A round is fitted to these alone, so its cost does not grow with the rest.
---@param answers mn.Answers
---@return mn.Answers
function Learner.shortlisted(answers)
  local spread, few = spread_of(answers), Answers.new()
  few.items, few.labels = spread:lookup(answers.items), spread:lookup(answers.labels)
  few.classes = table.move(answers.classes, 1, #answers.classes, 1, {})
  return few
end

---@param answers mn.Answers
---@param generator mn.Random draws the sample of a large pool
---@param sample? mn.Sample uniform by default
---@return mn.Situation
function Learner:situation(answers, generator, sample)
  local space, audited = self.space, tensor.zeros(self.size)
  audited[answers.withheld] = 1
  if self.size == #space.diffusion then
    local whole, labelled, labels = self.whole, indices(answers.items), indices(answers.labels)
    whole[""] = whole[""] or self:shortlist(space, indices.range(self.size), { positions = space.parts.landmarks })
    if not (self.last and self.last.labelled == labelled and self.last.labels == labels) then
      local focused, name = focus(whole[""], labelled, labels)
      whole[name] = whole[name] or self:shortlist(focused, whole[""].items, whole[""].points)
      self.last = { labelled = labelled, labels = labels, shortlist = whole[name] }
    end
    return {
      shortlist = self.last.shortlist,
      labelled = labelled,
      labels = labels,
      skipped = indices(answers.skipped),
      withheld = audited:nonzero(),
      weights = tensor.ones(self.size),
    }
  end

  local unanswered = tensor.ones(self.size)
  unanswered[indices.concat { answers.items, answers.skipped }] = 0
  local open, few = unanswered:nonzero(), Learner.shortlisted(answers)
  local skipped = indices(answers.skipped):slice(math.max(1, #answers.skipped - MOST_LABELLED + 1))
  local answered, candidates, weights = indices.concat { few.items, skipped }, nil, nil
  if type(sample) == "number" then
    candidates = open:slice(1, math.min(#open, math.max(sample - #answered, 1)) --[[@as integer]])
  elseif sample == "screened" and #open > Learner.MOST_CANDIDATES then
    candidates, weights = screen(self, few, unanswered * (1 - audited), Learner.MOST_CANDIDATES, generator)
  end
  if not candidates then
    candidates = open:take(generator:sample(#open, math.min(#open, Learner.MOST_CANDIDATES)))
    weights = tensor.full(#candidates, #open / #candidates)
  end
  local items = indices.concat { answered, candidates }
  local features <close> = self.features(items)
  local shortlist = self:shortlist(space, items, space:place(features))
  local labelled, labels = indices.range(#few.items), indices(few.labels)
  shortlist.space = focus(shortlist, labelled, labels)
  return {
    shortlist = shortlist,
    labelled = labelled,
    labels = labels,
    skipped = indices.range(#few.items + 1, #answered),
    withheld = audited:take(items):nonzero(),
    weights = tensor.concat { tensor.ones(#answered), weights or tensor.ones(#candidates) },
  }
end

---@param answers mn.Answers with at least one label
---@param situation? mn.Situation
---@return mn.Classifier
function Learner:classifier(answers, situation)
  return self.method.fit(self, answers, situation or self:situation(answers, random(0)))
end

return Learner
