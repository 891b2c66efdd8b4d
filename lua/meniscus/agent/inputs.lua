---What an agent sees of a candidate. Every input is a rank, a share or a likeness from 0 to 1, so that it means the
---same in any pool, whatever its features, size and classes.
local strategies = require "meniscus.learning.strategy"
local tensor = require "meniscus.tensor"

local inputs = {}

-- An agent's file lists these. Rename an input whose meaning changes, so that older agents are refused.
inputs.NAMES = {
  "labels", "classes", "classes seen once", "coverage", "low margin", "median margin", "smallest share", "batch so far",
  "default's rank", "default's score", "margin's rank", "margin", "uncertainty", "uncertainty nearby", "confidence",
  "doubt", "density's rank", "gain's rank", "gain", "variance's rank", "variance", "nearest label's rank",
  "nearest label", "nearest in batch", "class in batch", "class's share", "class's labels", "rival's labels",
}

local RANKS = tensor.linspace(0.02, 0.98, 25)

---The share of the open images that have a lower value, in steps. Equal values get equal ranks.
---@param values mn.Tensor
---@param open mn.Indices
---@return mn.Tensor
local function rank(values, open)
  local steps = values:take(open):sort():take((RANKS * #open):ceil():totable())
  return values:reshape(-1, 1):gt(steps):mean(2)
end

---@param values mn.Tensor
---@param open mn.Indices
---@return mn.Tensor
local function against_best(values, open)
  return (values / math.max(values:take(open):max(), 1e-20)):clamp(0, 1)
end

---The inputs that stay the same through a batch.
---@param round mn.Round
---@param shares mn.Tensor of the pool that each class is predicted to have
---@return table<string, number|mn.Tensor>
local function fixed_inputs(round, shares)
  local open, labels, classes = round.open:nonzero(), #round.labelled, #shares
  local kernel, probabilities, counts = round.kernel, round.probabilities, round.labels:counts(classes)
  local margins, mass, scarcity = round.margin:take(open), kernel:sum(2), 1 / counts:maximum(1)
  local nearest = labels > 0 and kernel:take(round.labelled):max(1) or tensor.zeros(round.size)
  return {
    ["labels"] = labels / (labels + 25),
    ["classes"] = 1 / classes,
    ["classes seen once"] = counts:eq(1):mean(),
    ["low margin"] = margins:quantile(0.1),
    ["median margin"] = margins:median(),
    ["smallest share"] = shares:min() * classes,
    ["margin's rank"] = rank(round.margin, open),
    ["margin"] = round.margin,
    ["uncertainty"] = round.uncertainty,
    ["uncertainty nearby"] = kernel:matmul(round.uncertainty) / mass,
    ["confidence"] = probabilities:max(2),
    ["doubt"] = round.doubt,
    ["density's rank"] = rank(mass, open),
    ["nearest label's rank"] = rank(nearest, open),
    ["nearest label"] = nearest,
    ["class's share"] = (shares / (shares + 1 / classes)):take(round.predicted),
    ["class's labels"] = scarcity:take(round.predicted),
    ["rival's labels"] = scarcity:take((probabilities - round.predicted:one_hot(classes)):argmax(2)),
  }
end

---Follows a batch as it grows. Its picks have no labels yet, but they change what the next is worth.
---@param round mn.Round
---@return fun(default: mn.Tensor, last: integer?): mn.Tensor describe a row for each image, from the default's scores
local function describer(round)
  local shares, open = round.probabilities:mean(1), round.open:copy()
  local seen = fixed_inputs(round, shares)
  -- Each predicted class matters alike, as in macro-F1. The default weighs images by their doubt instead.
  local posterior = round:posterior(1 / (shares:take(round.predicted) + 0.02))
  local zeros = tensor.zeros(round.size)
  local picked, picked_classes, nearest = 0, tensor.zeros(#shares), zeros

  return function(default, last)
    if last then
      posterior:see(last)
      open[last], picked, picked_classes = 0, picked + 1, picked_classes + round.probabilities[last]
      nearest = nearest:maximum(round.kernel[last])
    end
    local candidates, gain, variance = open:nonzero(), posterior:gain(), posterior.variance
    seen["batch so far"], seen["coverage"] = picked / (picked + 3), 1 - variance:mean()
    seen["nearest in batch"] = nearest
    seen["class in batch"] = (picked_classes / (picked_classes + 1)):take(round.predicted)
    seen["default's rank"], seen["default's score"] = rank(default, candidates), against_best(default, candidates)
    seen["gain's rank"], seen["gain"] = rank(gain, candidates), against_best(gain, candidates)
    seen["variance's rank"], seen["variance"] = rank(variance, candidates), variance

    local columns = {}
    for index, name in ipairs(inputs.NAMES) do
      columns[index] = zeros + seen[name]
    end
    return 2 * tensor.stack(columns, 2) - 1
  end
end

---One input of each of some candidates.
---@param rows mn.Tensor
---@param name string
---@return mn.Tensor
function inputs.column(rows, name)
  local place = 1
  while assert(inputs.NAMES[place], name) ~= name do
    place = place + 1
  end
  return rows:take({ place }, 2):reshape(-1)
end

---Picks a batch as `Round:greedy` does, by scores that are made from the inputs.
---@param round mn.Round
---@param count integer
---@param score fun(rows: mn.Tensor, last: integer?, default: mn.Tensor): mn.Tensor gets a row for each image, with the
---inputs stretched to run from -1 to 1
---@return integer[]|mn.Indices images
function inputs.greedy(round, count, score)
  local describe = describer(round)
  -- The default strategy runs as usual, but on a round that takes its scores as advice.
  local advised = setmetatable({}, { __index = round })
  function advised.greedy(_, wanted, advise)
    return round:greedy(wanted, function(last)
      local default = advise(last)
      return score(describe(default, last), last, default)
    end)
  end
  return strategies.load("default").choose(advised, count, {})
end

return inputs
