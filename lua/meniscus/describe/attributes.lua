---Descriptions of a table's rows: `mn.zsl`'s ridge, from the attributes of the classes that have examples to their
---mean positions.
local indices = require "meniscus.indices"
local native = require "meniscus.native.zsl"
local tensor = require "meniscus.tensor"

local attributes = {}

---@param task mn.DescribingTask
---@return mn.Reading? reading nothing until two described classes have examples
function attributes.read(task)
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
  if indices(known):counts(#vectors):gt(0):sum() < 2 then
    return nil
  end

  local ridge = native.fit(tensor.concat(means), known, vectors)
  local count = #described.attributes
  local effects = ridge:linear(tensor.identity(count)) - ridge:linear(tensor.zeros(1, count))
  return { values = positions, classes = ridge:linear(vectors), attributes = effects, parts = {} }
end

return attributes
