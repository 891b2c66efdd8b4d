---Descriptions of a table's rows: `mn.zsl`'s ridge, from the attributes of the classes that have examples to their
---mean positions.
local indices = require "meniscus.indices"
local native = require "meniscus.native.zsl"
local tensor = require "meniscus.tensor"

local attributes = {}

---@param task mn.DescribingTask
---@return mn.Reading? reading nothing until two described classes have examples
function attributes.read(task)
  local shortlist, described = task.situation.shortlist, task.described
  local positions = shortlist.points.positions
  local means, known = task.class_means(positions), {}
  local examples, vectors = {}, tensor.zeros(#task.classes, #described.attributes)
  for class = 1, #task.classes do
    local description = task.by_class[class]
    if description then
      vectors[class] = tensor(description.vector)
      if class <= #means then
        examples[#examples + 1], known[#known + 1] = means[class], vectors[class]
      end
    end
  end
  for _, description in ipairs(described.classes) do
    if description.seen then
      examples[#examples + 1] = shortlist.space:place(tensor { description.seen }).positions[1]
      known[#known + 1] = tensor(description.vector)
    end
  end
  if #known < 2 then
    return nil
  end

  local ridge = native.fit(tensor.stack(examples), indices.range(#known), tensor.stack(known))
  local count = #described.attributes
  local effects = ridge:linear(tensor.identity(count)) - ridge:linear(tensor.zeros(1, count))
  return { values = positions, classes = ridge:linear(vectors), attributes = effects, parts = {} }
end

return attributes
