---Draws a random sample by predicted class.
local indices = require "meniscus.indices"
local tensor = require "meniscus.tensor"

---How many more to draw from each class. Shares go by the square root of a class's size, which lies between what is
---best for accuracy (by size) and for small classes (all alike). Seats are given one at a time, so a sample that is
---extended ends up like one that was drawn whole.
---@param left integer[] how many of each class can still be drawn
---@param drawn integer[] how many have been
---@param count integer
---@return integer[]
local function allocate(left, drawn, count)
  local room, before = tensor(left), tensor(drawn)
  local claims, more = (room + before):sqrt(), tensor.zeros(#left)
  for _ = 1, math.min(count, room:sum()) do
    local class = (claims / (before + more + 1e-6) * more:lt(room)):argmax()
    more[class] = more[class] + 1
  end
  return more:totable()
end

---@param predicted mn.Indices each candidate's class
---@param drawn integer[] for each class, how many the sample holds already
---@param count integer how many more to draw, if there are that many
---@param generator mn.Random
---@return mn.Indices positions among the candidates, in random order
local function sample(predicted, drawn, count, generator)
  local classes, parts = predicted:totensor(), {}
  for class, more in ipairs(allocate(predicted:counts(#drawn):totable(), drawn, count)) do
    local members = classes:eq(class):nonzero()
    parts[class] = members:take(generator:sample(#members, more))
  end
  local chosen = indices.concat(parts)
  return chosen:take(generator:permutation(#chosen))
end

return sample
