---The search for the nearest allowed point that is safely inside a class's region.
local Space = require "meniscus.map.space"
local graph = require "meniscus.graph"
local indices = require "meniscus.indices"
local lists = require "meniscus.lists"
local new_random = require "meniscus.random"
local tensor = require "meniscus.tensor"

---@class mn.map.Candidate
---@field stops integer[] one for each knob
---@field cost number
---@field probability number
---@field near boolean whether the class was seen near it
---@field inside? boolean whether the class stays the likeliest within the margin

---@class mn.map.Search
---@field map mn.Map
---@field label integer
---@field knobs mn.map.Knob[]
---@field present mn.Tensor
---@field shifts mn.Tensor[] for each knob and stop, the change of every position
---@field costs number[][] for each knob and stop, the squared length of that change
---@field examples mn.Indices the tested points that gave the class
local Search = {}
Search.__index = Search

local SCATTERED, EXAMPLES, ROUNDS, PARENTS, CHILDREN, BATCH = 2000, 600, 14, 8, 400, 32
local MOST_PROBED = 20 * BATCH
local SURE, LEAST_SURE, UNDER_BEST = 0.95, 0.7, 0.04

-- Leaves a setting alone unless turning it shortens the change by this share of a range.
local TURNING_COST = 0.01

---@param map mn.Map
---@param label integer
---@param knobs mn.map.Knob[]
---@param present (number|string)[]
---@return mn.map.Search
function Search.new(map, label, knobs, present)
  local space, origin, shifts, costs = map.space, map.space:point(present), {}, {}
  for index, knob in ipairs(knobs) do
    local rows = {}
    for at, stop in ipairs(knob.stops) do
      rows[at] = {}
      for column, setting in ipairs(space) do
        rows[at][column] = stop[column] and Space.position(setting, stop[column]) - origin[column] or 0
      end
    end
    shifts[index] = tensor(rows)
    costs[index] = (knob.setting.low and shifts[index] ^ 2 or shifts[index]:ne(0)):sum(2):totable()
  end
  local examples = map.groups.classes:totensor():eq(label):nonzero()
  local self = { map = map, label = label, knobs = knobs, shifts = shifts, costs = costs, examples = examples }
  self.present = tensor(origin)
  return setmetatable(self, Search)
end

---@param stops integer[]
---@return number length of the change
---@return integer turned how many knobs it takes
function Search:length(stops)
  local sum, turned = 0, 0
  for index, at in ipairs(stops) do
    sum, turned = sum + self.costs[index][at], turned + (self.costs[index][at] > 0 and 1 or 0)
  end
  return math.sqrt(sum), turned
end

---@param candidates mn.map.Candidate[]
---@return mn.Tensor points
function Search:points(candidates)
  local points = self.present
  for index, shifts in ipairs(self.shifts) do
    local stops = {}
    for row, candidate in ipairs(candidates) do
      stops[row] = candidate.stops[index]
    end
    points = shifts:take(stops) + points
  end
  return points
end

---Judges the proposals that are new and cost less than `limit`.
---@param proposals integer[][]
---@param seen table<string, boolean>
---@param limit number
---@return mn.map.Candidate[] candidates cheapest first
function Search:judge(proposals, seen, limit)
  local candidates, costs = {}, {}
  for _, stops in ipairs(proposals) do
    local key, length, turned = table.concat(stops, " "), self:length(stops)
    local cost = length + turned * TURNING_COST
    if cost < limit and not seen[key] then
      seen[key], costs[#costs + 1], candidates[#candidates + 1] = true, cost, { stops = stops, cost = cost }
    end
  end
  if candidates[1] then
    local points = self:points(candidates)
    local probabilities = self.map:probabilities(points):transpose()[self.label]
    local distances = self.map.evidence:distance(points, self.examples)
    for row, candidate in ipairs(candidates) do
      candidate.probability, candidate.near = probabilities[row], distances[row] <= 1
    end
  end
  return tensor(costs):argsort():lookup(candidates)
end

---Sets `inside`: whether the class stays the likeliest when any one setting drifts by the margin, either way.
---@param candidates mn.map.Candidate[]
---@param margin number
function Search:probe(candidates, margin)
  local features, owners = self.map.space:features(self:points(candidates))
  local drifting = {}
  for column, owner in ipairs(owners) do
    drifting[column] = self.map.space[owner].low and margin or 0
  end
  local drifts = tensor.concat { tensor(drifting):diagonal(), -tensor(drifting):diagonal() }
  local probes = (features:reshape(#candidates, 1, -1) + drifts):clamp(0, 1):reshape(-1, #owners)
  local winners = self.map.ensemble:probabilities(probes):argmax(2):totensor()
  local inside = winners:eq(self.label):reshape(#candidates, -1):all(2)
  for row, candidate in ipairs(candidates) do
    candidate.inside = inside[row] > 0
  end
end

---The cheapest few safe candidates.
---@param candidates mn.map.Candidate[] cheapest first
---@param sure number
---@param margin number
---@return mn.map.Candidate[]
function Search:safe(candidates, sure, margin)
  local likely, safe = {}, {}
  for _, candidate in ipairs(candidates) do
    likely[#likely + 1] = candidate.near and candidate.probability >= sure and candidate or nil
  end
  for first = 1, #likely, BATCH do
    local batch = table.move(likely, first, math.min(first + BATCH - 1, #likely), 1, {})
    self:probe(batch, margin)
    for _, candidate in ipairs(batch) do
      safe[#safe + 1] = candidate.inside and candidate or nil
    end
    if #safe >= PARENTS or safe[1] and first > MOST_PROBED then
      break
    end
  end
  return safe
end

---Where to look first: here, along each knob, at the class's nearest examples, and all over.
---@param random mn.Random
---@return integer[][] proposals
function Search:first_proposals(random)
  local proposals = {}
  local function propose(choose)
    local stops = {}
    for index, knob in ipairs(self.knobs) do
      stops[index] = choose(knob, index) or knob.home
    end
    proposals[#proposals + 1] = stops
  end
  for _, turned in ipairs(self.knobs) do
    for at = 1, #turned.stops do
      propose(function(knob)
        return knob == turned and at
      end)
    end
  end
  if #self.examples > 0 then
    local shifts, nearest = self.map.groups.points:take(self.examples) - self.present, {}
    shifts = shifts:take(select(2, (-shifts:norm(2)):top(EXAMPLES)))
    for index, stops in ipairs(self.shifts) do
      nearest[index] = graph.nearest(stops, { queries = shifts, k = 1 })
    end
    for _, row in ipairs(indices.range(#shifts)) do
      propose(function(_, index)
        return nearest[index][row]
      end)
    end
  end
  for _ = 1, SCATTERED do
    local share = 0.3 + random:uniform()
    propose(function(knob)
      return random:uniform() < share and random:integer(#knob.stops)
    end)
  end
  return proposals
end

---Variations on the best so far: some knobs go part or all of the way back, and some are nudged.
---@param parents mn.map.Candidate[]
---@param spread number of a nudge, as a share of a knob's travel
---@param random mn.Random
---@return integer[][] proposals
function Search:variations(parents, spread, random)
  local proposals = {}
  for child = 1, CHILDREN do
    local stops, share = table.move(parents[child % #parents + 1].stops, 1, #self.knobs, 1, {}), random:uniform()
    for index, knob in ipairs(self.knobs) do
      if random:uniform() < math.max(share, 1.5 / #self.knobs) then
        local way, at = random:integer(4), stops[index]
        at = way == 1 and knob.home
          or way == 2 and at + (knob.home - at) * random:uniform() ^ 2
          or at + random:normal() * math.max(spread * #knob.stops, 1)
        stops[index] = math.min(math.max(math.floor(at + 0.5), 1), #knob.stops)
      end
    end
    proposals[child] = stops
  end
  return proposals
end

---@param candidates mn.map.Candidate[]
---@param merit fun(candidate: mn.map.Candidate): number
---@return mn.map.Candidate[] parents the best few
local function best_of(candidates, merit)
  local merits = {}
  for index, candidate in ipairs(candidates) do
    merits[index] = merit(candidate)
  end
  return select(2, tensor(merits):top(PARENTS)):lookup(candidates)
end

---@param list any[]
---@param more any[]
---@return any[] list
local function extend(list, more)
  return table.move(more, 1, #more, #list + 1, list)
end

---@param margin number
---@param sure? number the probability to reach; by default it gives way a little where outcomes are noisy
---@return mn.map.Candidate best the cheapest safe one, or else the likeliest
---@return boolean safe
---@return number sure
function Search:run(margin, sure)
  local random, seen = new_random(0), {}
  local function promise(candidate)
    return candidate.probability + (candidate.near and 0.5 or 0) - 0.01 * candidate.cost
  end
  local function thrift(candidate)
    return -candidate.cost
  end

  local all = self:judge(self:first_proposals(random), seen, math.huge)
  for round = 1, ROUNDS // 4 do
    extend(all, self:judge(self:variations(best_of(all, promise), 0.2 / round, random), seen, math.huge))
  end
  local likeliest, costs = best_of(all, promise)[1], lists.field(all, "cost")
  sure = sure or math.min(math.max(likeliest.probability - UNDER_BEST, LEAST_SURE), SURE)
  local safe = self:safe(tensor(costs):argsort():lookup(all), sure, margin)
  for round = 1, safe[1] and ROUNDS or 0 do
    safe = best_of(safe, thrift)
    local limit = safe[PARENTS] and safe[PARENTS].cost or math.huge
    extend(safe, self:safe(self:judge(self:variations(safe, 0.15 / round, random), seen, limit), sure, margin))
  end
  return safe[1] and best_of(safe, thrift)[1] or likeliest, safe[1] ~= nil, sure
end

return Search
