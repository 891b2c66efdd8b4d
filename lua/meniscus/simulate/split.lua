---Holds a share of a labelled set out for testing, keeping groups whole and classes in proportion.
local fail = require "meniscus.fail"
local tensor = require "meniscus.tensor"

local TEST_SHARE = 0.25
local MOST_TESTS = 20000

---@param set mn.LabelledSet
---@param share number
---@param random mn.Random
---@param spared mn.Indices|integer[]
---@return mn.Tensor tested a mask
local function by_image(set, share, random, spared)
  local truth, tested = set.truth:totensor(), tensor.zeros(#set.truth)
  truth[spared] = 0
  for class = 1, #set.classes do
    local members = truth:eq(class):nonzero()
    local count = math.min(math.ceil(#members * share), #members - 1)
    tested[members:take(random:sample(#members, count))] = 1
  end
  return tested
end

---Goes through the groups at random, and takes each that brings the classes' shares nearer to the aim, unless it
---would leave a class with nothing to learn from. The first that may be taken is, so that there is something to test.
---@param set mn.LabelledSet
---@param share number
---@param random mn.Random
---@param spared mn.Indices|integer[]
---@return mn.Tensor tested a mask
local function by_group(set, share, random, spared)
  local sizes, taken = set.group_sizes:sum(1), tensor.zeros(#set.classes)
  local chosen, least = tensor.zeros(#set.group_sizes), math.huge
  local spared_in = set.groups:take(spared):counts(#chosen)
  for _, group in ipairs(random:permutation(#chosen)) do
    local with_it = taken + set.group_sizes[group]
    local miss = (with_it / sizes - share):norm()
    if miss < least and spared_in[group] == 0 and with_it:lt(sizes):all() then
      taken, least, chosen[group] = with_it, miss, 1
    end
  end
  if not chosen:any() then
    fail("each group in %s has a class to itself, so none can be held out; --group none splits by image", set.pool.path)
  end
  return chosen:take(set.groups)
end

---@param set mn.LabelledSet
---@param random mn.Random
---@param share? number a quarter by default
---@param spared? mn.Indices positions that stay in training, with their groups
---@return mn.Indices training positions in the set, ascending, so that their order says nothing about the classes
---@return mn.Indices test
local function split(set, random, share, spared)
  share = math.min(share or TEST_SHARE, MOST_TESTS / #set.truth)
  local tested = (set.groups and by_group or by_image)(set, share, random, spared or {})
  return (1 - tested):nonzero(), tested:nonzero()
end

return split
