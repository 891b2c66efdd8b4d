---Lets the labels say which aspect of the images tells the classes apart.
local indices = require "meniscus.indices"
local ridge = require "meniscus.learning.ridge"
local tensor = require "meniscus.tensor"

local SHARES = { 0.2, 0.5, 0.8, 0.95 }
local MOST_LABELS = 256

-- What a further share must add to the evidence, for each step along SHARES.
local COST = 0.1

---The logarithm of the labels' chance under a Gaussian process of the best-fitting scale, as a mean over the classes.
---@param kernel mn.Tensor among the labelled
---@param targets mn.Tensor
---@return number
local function evidence(kernel, targets)
  local factor = (kernel + ridge.NOISE * tensor.identity(#kernel)):cholesky()
  return -#kernel * math.log(factor:solve(targets, { assume = "lower" }):norm()) - factor:diagonal():log():sum()
end

---@param shortlist mn.Shortlist in a space with no focus
---@param labelled mn.Indices its rows
---@param labels mn.Indices
---@return mn.Space space the shortlist's own, unless another explains the labels better
---@return string name of that focus
local function focus(shortlist, labelled, labels)
  local space, classes = shortlist.space, #labels > 0 and math.tointeger(labels:totensor():max()) or 0
  if #space.aspects == 0 or classes < 2 then
    return space, ""
  end
  local spread = indices.range(1, #labels, math.ceil(#labels / MOST_LABELS))
  local rows, targets = labelled:take(spread), labels:take(spread):one_hot(classes)
  local positions, linked = shortlist.points.positions:take(rows), shortlist:linked_among(rows)
  local distances = positions:squared_distances()
  local best, name, most = space, "", evidence(space:kernel(distances, linked), targets)
  for aspect = 1, #space.aspects do
    local own = (positions * space.aspects[aspect]:sqrt()):squared_distances()
    for step, share in ipairs(SHARES) do
      local focused = space:focused_on(aspect, share)
      local found = evidence(focused:kernel((1 - share) * distances + share * own, linked), targets) - COST * step
      if found > most then
        best, name, most = focused, ("%d:%g"):format(aspect, share), found
      end
    end
  end
  return best, name
end

return focus
