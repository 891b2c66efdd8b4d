---Fits the linear maps that take each block of features to its part of a position. docs/methods.md has the recipe.
local graph = require "meniscus.graph"
local indices = require "meniscus.indices"
local native = require "meniscus.native.model"
local tensor = require "meniscus.tensor"

local projection = {}

local SURVEYED, KEPT, FLOOR_COMPONENT = 96, 48, 21
local NEIGHBOURS, NUISANCE_FLOOR = 5, 0.2
local VARIED_SIZES, VARIED_OBJECTS = 0.5, 0.02
local BACKGROUND_RIDGE, LEAST_SKEW, MOST_SKEW = 1.5, 0.3, 3
local SCALE_SAMPLE = 512

-- An aspect's share of the distance until the labels ask for more. Silhouettes have little else to go by.
local ASPECT_SHARE, ASPECT_SHARES = 0.03, { shape = 0.5 }

---@param deviations mn.Tensor
---@return mn.Tensor scales 0 for a constant feature
function projection.reciprocal(deviations)
  return deviations:gt(1e-12):where(1 / deviations, 0)
end

---The leading variances and axes of centred rows, from the smaller of their two Gram matrices.
---@param rows mn.Tensor
---@param most integer
---@param minor? integer the place of that variance
---@return mn.Tensor variances each raised by a minor one, so that dividing by them does not amplify noise
---@return mn.Tensor axes as columns
---@return number floor that minor variance
function projection.principal_axes(rows, most, minor)
  local tall = #rows >= rows:size(2)
  local gram = rows:matmul(rows, { transpose = tall and "left" or "right" })
  local variances, vectors = gram:eigen(math.max(1, math.min(most, #rows - 1, #gram)))
  local floor = math.max(variances[math.min(minor or FLOOR_COMPONENT, #variances)], 1e-3 * variances[1], 1e-12)
  local axes = tall and vectors or rows:matmul(vectors, { transpose = "left" }):normalise(1)
  return variances:maximum(0) + floor, axes, floor
end

---An embedding's leading components.
---@class mn.Survey
---@field components mn.Tensor
---@field rows mn.Tensor the landmarks along them
---@field variances mn.Tensor

---@param centred mn.Tensor
---@return mn.Survey
local function survey(centred)
  local deviations = centred:std(1)
  local scales = projection.reciprocal(deviations + 0.1 * deviations:mean())
  local units = (centred * scales):normalise()
  local variances, axes = projection.principal_axes(units, SURVEYED)
  return { components = axes * scales:reshape(-1, 1), rows = units:matmul(axes), variances = variances }
end

---Images that all blocks together find alike are mostly of one class, so the ways in which they still differ are
---mostly nuisance, such as pose and lighting. This damps those.
---@param surveyed mn.Survey
---@param neighbours mn.Indices as many for each landmark in turn
---@return mn.Tensor components
local function damp_nuisance(surveyed, neighbours)
  local rows, width = surveyed.rows, surveyed.rows:size(2)
  local near = rows:take(neighbours):reshape(#rows, -1, width)
  local differences = (near - rows:reshape(#rows, 1, width)):reshape(-1, width)
  local spreads, directions = differences:matmul(differences, { transpose = "left" }):eigen(width)
  local damping = directions * (spreads:maximum(0) + NUISANCE_FLOOR * spreads:mean() + 1e-12) ^ -0.5
  local variances, axes = projection.principal_axes(rows:matmul(damping):normalise(), KEPT)
  return surveyed.components:matmul(damping:matmul(axes * variances ^ -0.1))
end

---@param centred mn.Tensor[] by block
---@param blocks mn.FeatureBlock[]
---@return table<integer, mn.Tensor> components of the blocks that are embeddings
local function fit_embeddings(centred, blocks)
  local surveys, looks, components = {}, {}, {}
  for index, block in ipairs(blocks) do
    if block.kind == "embedding" then
      surveys[index] = survey(centred[index])
      looks[#looks + 1] = (surveys[index].rows * surveys[index].variances ^ -0.25):normalise()
    end
  end
  local neighbours = indices { 1 }
  if looks[1] and #looks[1] > 1 then
    neighbours = graph.nearest(tensor.concat(looks, 2), { k = NEIGHBOURS })
  end
  for index, surveyed in pairs(surveys) do
    components[index] = damp_nuisance(surveyed, neighbours)
  end
  return components
end

---Where images are all of about one size, small differences in it would only add noise. Not so for crops.
---@param centred mn.Tensor
---@param block mn.FeatureBlock
---@return mn.Tensor components
local function fit_measures(centred, block)
  local deviations = centred:std(1)
  local idle = block.kind == "size" and deviations:mean() <= (block.of_objects and VARIED_OBJECTS or VARIED_SIZES)
  if idle or not deviations:gt(1e-12):any() then
    return tensor.zeros(block.width, 1)
  end
  return (projection.reciprocal(deviations) / math.sqrt(block.width)):diagonal()
end

---The first half of the block is how odd a frame's oddest places are, and the second how odd their runners-up. Those
---describe the background, so what they predict is taken away. A measure that marks move has a long upper tail,
---and its lower one shows its noise.
---@param centred mn.Tensor
---@return mn.Tensor components
local function fit_marks(centred)
  local count = centred:size(2) // 2
  local peaks, others, identity = centred:slice(2, 1, count), centred:slice(2, count + 1), tensor.identity(count)
  local scales = projection.reciprocal(others:std(1))
  others = others * scales
  local gram = others:matmul(others, { transpose = "left" }) + BACKGROUND_RIDGE * #centred * identity
  local slopes = gram:solve(others:matmul(peaks, { transpose = "left" })) * scales:reshape(-1, 1)
  local components = tensor.concat { identity, -slopes }
  local rest = centred:matmul(components)
  local skew = ((rest * projection.reciprocal(rest:std(1))) ^ 3):mean(1)
  local noise = rest:median(1) - rest:quantile(0.1, 1)
  return components * ((skew:clamp(0, MOST_SKEW) + LEAST_SKEW) / (noise + 0.3 * noise:mean() + 1e-3)):sqrt()
end

---Each block's share of the squared distance of a typical pair, and what that distance is before any scaling.
---The mean holds it up where most frames are nearly the same.
---@param blocks mn.FeatureBlock[]
---@param distances mn.Tensor[] by block
---@return table<integer, number> shares the blocks that describe looks have one share between them
---@return table<integer, number> typical
local function share_out(blocks, distances)
  local looks, shares, typical, rest = 0 * distances[1], {}, {}, 1
  for index, block in ipairs(blocks) do
    if block.kind == "aspect" then
      local median = distances[index]:median()
      typical[index] = math.max(median, 0.5 * distances[index]:mean())
      shares[index] = typical[index] > 1e-9 and (median > 1e-6 and ASPECT_SHARES[block.name] or ASPECT_SHARE) or 0
      rest = rest - shares[index]
    elseif block.kind == "size" then
      typical[index] = distances[index]:mean()
    else
      looks = looks + distances[index]
    end
  end
  local by_look = math.max(looks:median(), 0.5 * looks:mean())
  local sized = blocks[#blocks].kind == "size" and typical[#blocks] > 1e-9
  for index in ipairs(blocks) do
    shares[index] = shares[index] or math.max(rest, ASPECT_SHARE) / (sized and by_look > 1e-9 and 2 or 1)
    typical[index] = typical[index] or by_look
  end
  return shares, typical
end

---@param features mn.Tensor the landmarks'
---@param blocks mn.FeatureBlock[]
---@return table<string, mn.Tensor> parts "mean", "lengths" and "components.N", which put a typical pair 1 apart
---@return mn.Tensor aspects a row for each: 1 / its share in its own dimensions, and 0 in the others
function projection.fit(features, blocks)
  local parts, centred, first = { mean = features:mean(1), lengths = tensor.zeros(#blocks) }, {}, 1
  for index, block in ipairs(blocks) do
    local last = first + block.width - 1
    centred[index], first = features:slice(2, first, last) - parts.mean:slice(1, first, last), last + 1
  end
  local components, owners = fit_embeddings(centred, blocks), {}
  for index, block in ipairs(blocks) do
    parts.lengths[index] = components[index] and 1 or 0
    local fit = block.kind == "aspect" and block.name == "marks" and block.width % 2 == 0 and fit_marks or fit_measures
    parts["components." .. index] = components[index] or fit(centred[index], block)
    owners[index] = tensor.full({ parts["components." .. index]:size(2) }, index)
  end

  local owner, distances, aspects = tensor.concat(owners), {}, {}
  local sample = native.project(parts, features:slice(1, 1, math.min(#features, SCALE_SAMPLE)))
  for index in ipairs(blocks) do
    distances[index] = sample:take(owner:eq(index):nonzero(), 2):squared_distances()
  end
  local shares, typical = share_out(blocks, distances)
  for index, block in ipairs(blocks) do
    local gain = typical[index] > 1e-9 and math.sqrt(shares[index] / typical[index]) or 0
    parts["components." .. index] = parts["components." .. index] * gain
    parts.lengths[index] = parts.lengths[index] * gain
    aspects[#aspects + 1] = block.kind == "aspect" and gain > 0 and owner:eq(index) / shares[index] or nil
  end
  return parts, aspects[1] and tensor.stack(aspects) or tensor.zeros(0, #owner)
end

return projection
