local ridge = require "meniscus.learning.ridge"
local tensor = require "meniscus.tensor"

---What is still unknown about a round's images, as a Gaussian process that has seen every answered one.
---Seeing another image needs no label, so a strategy can plan a whole batch.
---@class mn.Posterior
---@field variance mn.Tensor how unlike all that were seen each image is, from 0 to 1
---@field private covariance mn.Tensor given the answered images
---@field private seen mn.Tensor a row v for each image seen since, which takes v vᵀ off the covariance
---@field private importance mn.Tensor
---@field private surplus mn.Tensor what is in it for the images that each stands for, which are not copies of it
---@field private influence mn.Tensor for each image, its squared covariances summed by importance
local Posterior = {}
Posterior.__index = Posterior

local posteriors = {}

---@param kernel mn.Tensor
---@param answered mn.Indices
---@return mn.Tensor explained what the answered images tell of each image, as a column
local function explained_by(kernel, answered)
  if #answered == 0 then
    return tensor.zeros(1, #kernel)
  end
  local likeness = kernel:take(answered)
  local factor = (likeness:take(answered, 2) + ridge.NOISE * tensor.identity(#answered)):cholesky()
  return factor:solve(likeness, { assume = "lower" })
end

---The variances alone, which take far less work than a posterior.
---@param kernel mn.Tensor
---@param answered mn.Indices
---@return mn.Tensor
function posteriors.variance(kernel, answered)
  return (kernel:diagonal() - explained_by(kernel, answered):norm(1) ^ 2):maximum(0)
end

---@param kernel mn.Tensor
---@param answered mn.Indices
---@param importance mn.Tensor
---@param weights? mn.Tensor how many images of a larger pool each stands for
---@return mn.Posterior
function posteriors.new(kernel, answered, importance, weights)
  local weighted, explained = importance * (weights or 1), explained_by(kernel, answered)
  local known <close> = explained:matmul(explained, { transpose = "left" })
  local covariance = kernel - known
  local squares <close> = covariance * covariance
  return setmetatable({
    covariance = covariance,
    variance = covariance:diagonal():maximum(0),
    seen = tensor.zeros(1, #kernel),
    importance = weighted,
    surplus = weighted - importance,
    influence = squares:matmul(weighted),
  }, Posterior)
end

---For each image, how much seeing it would lower the variance of all images, summed by their importance.
---@return mn.Tensor
function Posterior:gain()
  return (self.influence - self.surplus * self.variance ^ 2) / (self.variance + ridge.NOISE)
end

---Takes one more image as seen.
---@param image integer
function Posterior:see(image)
  local seen = self.seen
  local column = self.covariance[image] - seen:take({ image }, 2):reshape(-1):matmul(seen)
  local step = column / math.sqrt(self.variance[image] + ridge.NOISE)
  local weighted = step * self.importance
  local spread = self.covariance:matmul(weighted) - seen:matmul(weighted):matmul(seen)
  self.influence = self.influence - 2 * step * spread + step * step * step:dot(weighted)
  self.variance = (self.variance - step * step):maximum(0)
  self.seen = tensor.concat { seen, step:reshape(1, -1) }
end

return posteriors
