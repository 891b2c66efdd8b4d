---Descriptions of a table's rows: `mn.zsl`'s ridge, from the attributes of the classes that have examples to their
---mean positions.
local indices = require "meniscus.indices"
local native = require "meniscus.native.zsl"
local tensor = require "meniscus.tensor"

local attributes = {}

-- Fewer classes cannot show whether attributes carry over, and more folds would only cost time.
local LEAST_TO_JUDGE, MOST_FOLDS = 6, 30
-- A cosine of 0.3 accounts for under a tenth of how a class differs from the rest.
local LEAST_COSINE = 0.3

---@param task mn.DescribingTask
---@return number[][] vectors of every description
---@return mn.Tensor[] means a row for each class that has examples
---@return integer[] known the description of each mean
local function examples_of(task)
  local situation, described = task.situation, task.described
  local positions, vectors, means, known = situation.shortlist.points.positions, {}, {}, {}
  for index, description in ipairs(described.classes) do
    vectors[index] = description.vector
    if description.seen then
      local place = situation.shortlist.space:place(tensor { description.seen })
      means[#means + 1], known[#known + 1] = place.positions, index
    end
  end
  for class = 1, #task.classes do
    local rows = situation.labelled:take(situation.labels:totensor():eq(class):nonzero())
    if task.by_class[class] and #rows > 0 then
      means[#means + 1], known[#known + 1] = positions:take(rows):mean(1, true), task.by_class[class]
    end
  end
  return vectors, means, known
end

---Whether the attributes fail to say in which direction a class that is left out lies from the others.
---@param task mn.DescribingTask
---@return boolean
function attributes.mislead(task)
  local vectors, listed, known = examples_of(task)
  local classes = indices(known)
  if classes:counts(#vectors):gt(0):sum() < LEAST_TO_JUDGE then
    return false
  end
  local means, folds, cosines = tensor.concat(listed), math.min(#known, MOST_FOLDS), 0
  means = means / (means:std(1) + 1e-6)
  for fold = 1, folds do
    local kept = classes:totensor():ne(known[fold]):nonzero()
    local others = means:take(kept)
    local direction = native.fit(others, classes:take(kept), vectors):linear { vectors[known[fold]] }
    cosines = cosines + (direction:normalise() * (means[fold] - others:mean(1, true)):normalise()):sum()
  end
  return cosines / folds < LEAST_COSINE
end

---@param task mn.DescribingTask
---@return mn.Reading? reading nothing until two described classes have examples
function attributes.read(task)
  local vectors, means, known = examples_of(task)
  if indices(known):counts(#vectors):gt(0):sum() < 2 then
    return nil
  end

  local ridge = native.fit(tensor.concat(means), known, vectors)
  local count = #task.described.attributes
  local effects = ridge:linear(tensor.identity(count)) - ridge:linear(tensor.zeros(1, count))
  local positions = task.situation.shortlist.points.positions
  return { values = positions, classes = ridge:linear(vectors), attributes = effects, parts = {} }
end

return attributes
