local fail = require "meniscus.fail"
local lists = require "meniscus.lists"
local option = require "meniscus.options"
local spelling = require "meniscus.spelling"
local tensor = require "meniscus.tensor"
local words = require "meniscus.ontology.words"

---One class and one branch of an ontology that describes it.
---@class mn.Gene
---@field class string
---@field branch mn.Branch

---A selection of an ontology's branches for each class. It never changes: methods return a changed copy.
---A class keeps its last gene, whatever is dropped.
---@class mn.Genome
---@field ontology mn.Ontology the expert's
---@field classes string[]
---@field branches mn.Branch[] those of all classes, each once
---@field selected mn.Tensor classes x branches: 1 for a gene
---@field allowed mn.Tensor classes x branches: 1 for a candidate
---@field stated mn.Tensor classes x branches: 1 for a gene of the expert's
---@field package rows table<string, integer>
---@field package columns table<string, integer>
---@field package own table<integer, mn.Branch>[] a class's own form of a branch, which may hold a number or a text
local Genome = {}
Genome.__index = Genome

---@class mn.GenomeOptions
---@field classes? string[] the leaves unless given
---@field relations? string|string[] only these kinds of relation, or relations by name
---@field any_branch? boolean lets a class take branches that the ontology gives only to others

---@return mn.Branch[]
local function branches_of(ontology, class, relations)
  local branches, description = {}, ontology:description(class)
  if description then
    local step = { relation = words.DESCRIPTION, kind = "morphology", value = description, alternatives = {} }
    branches[1] = { step, name = words.DESCRIPTION, kind = "morphology" }
  end
  for _, branch in ipairs(ontology:branches(class, { relations = relations })) do
    branches[#branches + 1] = branch[1].value and branch or nil
  end
  return branches
end

---The genome that an ontology states.
---@param ontology mn.Ontology
---@param options? mn.GenomeOptions
---@return mn.Genome
function Genome.new(ontology, options)
  options = option.check(options, { "classes", "relations", "any_branch" })
  local self = { ontology = ontology, classes = {}, branches = {}, rows = {}, columns = {}, own = {} }
  for row, name in ipairs(options.classes or ontology:leaves()) do
    local class = ontology:find(name)
      or fail('the ontology has no class "%s"%s', name, spelling.hint(name, ontology:classes()))
    self.classes[row], self.rows[class], self.own[row] = class, row, {}
    for _, branch in ipairs(branches_of(ontology, class, options.relations)) do
      local column = self.columns[branch.name] or #self.branches + 1
      self.branches[column], self.columns[branch.name], self.own[row][column] = branch, column, branch
    end
  end
  if not self.branches[1] then
    fail("the ontology says nothing of these classes, so there is nothing to select from")
  end
  self.stated = tensor.zeros(#self.classes, #self.branches)
  local shared = tensor.zeros(#self.branches) -- a text or a number belongs to its class alone
  for row, own in ipairs(self.own) do
    for column, branch in pairs(own) do
      self.stated:set(row, column, 1)
      shared[column] = options.any_branch and (branch[1].alternatives[1] or branch[1].value == true) and 1 or 0
    end
  end
  self.selected, self.allowed = self.stated, self.stated:maximum(shared)
  return setmetatable(self, Genome)
end

local function row_of(self, class)
  return self.rows[class] or fail('the genome has no class "%s"%s', class, spelling.hint(tostring(class), self.classes))
end

local function column_of(self, branch)
  return self.columns[type(branch) == "table" and branch.name or branch]
    or fail("expected one of genome.branches or genome:candidates(class), not %s", tostring(branch))
end

local function place_of(self, gene)
  if type(gene) ~= "table" or not gene.class then
    fail("expected a gene, as from genome:genes(), not %s", tostring(gene))
  end
  return row_of(self, gene.class), column_of(self, gene.branch)
end

---The genes where a mask of classes x branches is 1, class by class.
---@param mask mn.Tensor
---@return mn.Gene[]
function Genome:genes_of(mask)
  local genes = {}
  for index, place in ipairs(mask:nonzero()) do
    local row, column = (place - 1) // #self.branches + 1, (place - 1) % #self.branches + 1
    genes[index] = { class = self.classes[row], branch = self.own[row][column] or self.branches[column] }
  end
  return genes
end

local function only(self, class)
  return class and tensor.range(#self.classes):eq(row_of(self, class)):reshape(-1, 1) or 1
end

---The genes of all classes, or of one.
---@param class? string
---@return mn.Gene[]
function Genome:genes(class)
  return self:genes_of(self.selected * only(self, class))
end

---The branches that a class may have, those that it has among them.
---@param class string
---@return mn.Branch[]
function Genome:candidates(class)
  return lists.field(self:genes_of(self.allowed * only(self, class or "")), "branch")
end

---A copy with another selection. What is no candidate is left out.
---@param mask mn.Tensor classes x branches
---@return mn.Genome
function Genome:select(mask)
  local copy, selected = lists.merge({}, self), tensor(mask):ne(0) * self.allowed
  copy.selected = selected:any(2, true):where(selected, self.selected)
  return setmetatable(copy, Genome)
end

---A copy in which a gene's class has another branch in place of the gene's.
---@param gene mn.Gene
---@param branch mn.Branch one of the class's candidates
---@return mn.Genome
function Genome:move(gene, branch)
  local row, column = place_of(self, gene)
  local mask, target = self.selected:copy(), column_of(self, branch)
  if self.allowed:get(row, target) == 0 then
    fail('"%s" is no candidate for "%s"; --any-branch allows it', self.branches[target].name, gene.class)
  end
  mask:set(row, column, 0)
  mask:set(row, target, 1)
  return self:select(mask)
end

local function cells(self, branches, class)
  local columns = tensor.zeros(#self.branches)
  for _, branch in ipairs(type(branches) == "table" and not branches.name and branches or { branches or false }) do
    columns[column_of(self, branch)] = 1
  end
  return columns * only(self, class)
end

---A copy in which a class has a branch, or several. Without a class, all have it that the expert gave it to.
---@param branches mn.Branch|mn.Branch[]
---@param class? string
---@return mn.Genome
function Genome:add(branches, class)
  return self:select(self.selected + cells(self, branches, class) * (class and 1 or self.stated))
end

---A copy in which a class lacks a branch, or several. Without a class, all do.
---@param branches mn.Branch|mn.Branch[]
---@param class? string
---@return mn.Genome
function Genome:drop(branches, class)
  return self:select(self.selected * (1 - cells(self, branches, class)))
end

---The genome that the ontology states, from which tuning starts.
---@return mn.Genome
function Genome:expert()
  return self:select(self.stated)
end

---How many genes differ from the expert's, as a share of the expert's.
---@return number
function Genome:distance()
  return self.selected:ne(self.stated):sum() / self.stated:sum()
end

---A class's genes, decoded to a sentence each.
---@param class string
---@param decode? mn.Decoder
---@return string[]
function Genome:sentences(class, decode)
  return self.ontology:sentences(class, { branches = lists.field(self:genes(class), "branch"), decode = decode })
end

---A copy of the ontology that says of each class what its genes say.
---@return mn.Ontology
function Genome:rewrite()
  return require "meniscus.ontology.rewrite"(self)
end

---@private
function Genome:__tostring()
  return ("genome of %d genes for %d classes"):format(self.selected:sum(), #self.classes)
end

return Genome
