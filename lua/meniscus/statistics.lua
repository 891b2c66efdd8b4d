local graph = require "meniscus.graph"
local indices = require "meniscus.indices"
local tensor = require "meniscus.tensor"

---Scores for classifiers, and intervals for their means.
---@class mn.statistics
local statistics = {}

---@class mn.Scores
---@field accuracy number
---@field macro_f1 number the mean F1 of the classes that occur or are predicted
---@field weighted_f1 number the same, weighted by how often each occurs
---@field minimum_f1 number the lowest F1 of the classes that occur or are predicted
---@field f1 mn.Tensor each class's F1; 0 for one that neither occurs nor is predicted
---@field confusion mn.Tensor counts, with a row for each true class and a column for each predicted one

---Compares predicted classes with the true ones.
---```lua
---print(mn.statistics.scores({ 1, 1, 2, 2 }, { 1, 2, 2, 2 }, 2).macro_f1)
---```
---@param truth mn.Indices|integer[]
---@param predicted mn.Indices|integer[]
---@param classes integer how many there are
---@return mn.Scores
function statistics.scores(truth, predicted, classes)
  local confusion = indices(truth):one_hot(classes):matmul(indices(predicted):one_hot(classes), { transpose = "left" })
  local right, occurring = confusion:diagonal(), confusion:sum(2)
  local involved = occurring + confusion:sum(1)
  local f1 = 2 * right / involved:maximum(1)
  return {
    accuracy = right:sum() / #truth,
    macro_f1 = f1:sum() / involved:gt(0):sum(),
    weighted_f1 = f1:dot(occurring) / #truth,
    minimum_f1 = (f1 + involved:eq(0)):min(),
    f1 = f1,
    confusion = confusion,
  }
end

---The mean of -log(the probability given to the true class), which counts as at least 2^-23.
---```lua
---print(mn.statistics.cross_entropy({ 1, 2 }, { { 0.9, 0.1 }, { 0.4, 0.6 } }))
---```
---@param truth mn.Indices|integer[]
---@param probabilities mn.Tensor|table a row for each image and a column for each class
---@return number
function statistics.cross_entropy(truth, probabilities)
  local logs = tensor(probabilities):maximum(2 ^ -23):log()
  return -indices(truth):one_hot(logs:size(2)):dot(logs) / #truth
end

---Gives each cluster a class of its own, in the way that makes the weighted F1 highest.
---It looks at the true classes, so its score is the most that the clustering could be worth.
---```lua
---local points, truth = mn.tensor { { 0 }, { 1 }, { 10 }, { 11 } }, { 2, 2, 1, 1 }
---local _, clusters = points:kmeans(2, { random = mn.random(1) })
---print(mn.statistics.match(truth, clusters, 2))
---```
---@param truth mn.Indices|integer[]
---@param clusters mn.Indices|integer[] each image's cluster, from 1 to `classes`
---@param classes integer how many there are
---@return mn.Indices predicted each image's class
function statistics.match(truth, clusters, classes)
  local shared = statistics.scores(clusters, truth, classes).confusion
  local occurring = shared:sum(1)
  local f1 = 2 * shared / (shared:sum(2):reshape(classes, 1) + occurring):maximum(1)
  return graph.assign(f1 * occurring):take(clusters)
end

---Student's t at 97.5%. From five degrees of freedom on, Fisher's series is right to three digits.
---@param freedom integer
---@return number
local function student(freedom)
  return ({ 12.706, 4.303, 3.182, 2.776 })[freedom]
    or 1.95996 + 2.37227 / freedom + 2.82250 / freedom ^ 2 + 2.55585 / freedom ^ 3 + 1.58953 / freedom ^ 4
end

---The mean of independent runs, and half the width of its 95% interval, which is NaN for a single run.
---```lua
---print(mn.statistics.interval { { 0.70 }, { 0.74 }, { 0.78 } })
---```
---@param runs mn.Tensor|table a row for each run
---@return mn.Tensor mean
---@return mn.Tensor half_width
function statistics.interval(runs)
  runs = tensor(runs)
  local count = #runs
  return runs:mean(1), runs:std(1) * (count > 1 and student(count - 1) / math.sqrt(count - 1) or 0 / 0)
end

return statistics
