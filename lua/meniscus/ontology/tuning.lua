local statistics = require "meniscus.statistics"
local text = require "meniscus.text"

---What tuning did for held-out classes, and the tuned ontology. It prints as a table.
---@class mn.Tuning
---@field method string
---@field embedding string
---@field classes integer how many have examples
---@field unseen integer how many were held out in each replication
---@field replications integer
---@field operators mn.OperatorResult[]
---@field changes { change: "dropped"|"added", branch: string, classes: string[] }[] by the first operator
---@field genome mn.Genome with those changes; `genome:rewrite()` gives the ontology
local Tuning = {}
Tuning.__index = Tuning

---@class mn.OperatorResult
---@field name string
---@field before mn.Estimate per-class accuracy among the unseen classes
---@field after mn.Estimate
---@field gain mn.Estimate paired
---@field changed mn.Estimate genes
---@field explored mn.Estimate rounds that changed the genome
---@field exploited mn.Estimate rounds that changed the embedding

local MEASURES = { "before", "after", "gain", "changed", "explored", "exploited" }
local MOST_NAMED = 4

local function changes_in(genome)
  local changes = {}
  for _, change in ipairs { "dropped", "added" } do
    local by_branch = {}
    for _, gene in ipairs(genome:genes_of((genome.stated - genome.selected):eq(change == "added" and -1 or 1))) do
      local name = gene.branch.name
      if not by_branch[name] then
        by_branch[name] = { change = change, branch = name, classes = {} }
        changes[#changes + 1] = by_branch[name]
      end
      table.insert(by_branch[name].classes, gene.class)
    end
  end
  return changes
end

---Sums up the replications.
---@param facts table
---@param names string[]
---@param runs mn.Tensor replications x operators x measures
---@param genome mn.Genome
---@return mn.Tuning
function Tuning.new(facts, names, runs, genome)
  local means, margins = statistics.interval(runs)
  facts.replications, facts.genome, facts.changes, facts.operators = #runs, genome, changes_in(genome), {}
  for row, name in ipairs(names) do
    facts.operators[row] = { name = name }
    for column, measure in ipairs(MEASURES) do
      facts.operators[row][measure] = { mean = means:get(row, column), margin = margins:get(row, column) }
    end
  end
  return setmetatable(facts, Tuning)
end

---@private
function Tuning:__tostring()
  local rows = { { "operator", "before", "after", "gain", "genes changed", "rounds on genome", "on embedding" } }
  for index, result in ipairs(self.operators) do
    local margin = self.replications > 1 and (" ± %.3f"):format(result.gain.margin) or ""
    rows[index + 1] = { result.name }
    for column, format in ipairs { "%.3f", "%.3f", "%+.3f" .. margin, "%.1f", "%.0f", "%.0f" } do
      rows[index + 1][column + 1] = format:format(result[MEASURES[column]].mean)
    end
  end
  local changes, first = {}, self.operators[1]
  for index, change in ipairs(self.changes) do
    local classes = #change.classes > MOST_NAMED and text.count(#change.classes, "class")
    changes[index] = { "", change.change, change.branch, classes or table.concat(change.classes, ", ") }
  end
  local parts = {
    ("Per-class accuracy among %d unseen classes (chance %.2f), after tuning on the other %d alone.\n"):format(
      self.unseen,
      1 / self.unseen,
      self.classes - self.unseen
    ) .. ("Method %s, embedding %s, %s on paired seeds, 95%% intervals."):format(
      self.method,
      self.embedding,
      text.count(self.replications, "replication")
    ),
    text.columns(rows, "lr"),
    ("Tuned on all %d classes, %s changed "):format(self.classes, first.name)
      .. (changes[1] and "this:\n" .. text.columns(changes, "l") or "no gene."),
  }
  local shown = first.gain.mean > first.gain.margin
  parts[4] = changes[1] and not shown and "The held-out classes do not show that this is a gain." or nil
  return table.concat(parts, "\n\n")
end

return Tuning
