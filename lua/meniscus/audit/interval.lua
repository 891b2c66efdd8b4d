---Intervals for a share of a weighted sample whose images may come in groups.
---
---Each bound is a quantile of the beta distribution that has the mean and variance of the sample with one more image in
---it, which goes against that bound and weighs as much as an unseen one could (Fay and Feuer 1997). So a sample with no
---mistakes still gets an honest bound. With equal weights and no groups this is exactly Clopper and Pearson's interval.

local TAIL = 0.025

---A share from 0 to 1, with its 95% interval.
---@class mn.Estimate
---@field value number
---@field low number
---@field high number

---@class mn.Trial
---@field weight number how many images it stands for
---@field success boolean
---@field group any

---Stirling's series, after stepping up to where it is exact.
---@param x number
---@return number
local function log_gamma(x)
  if x < 10 then
    return log_gamma(x + 1) - math.log(x)
  end
  return (x - 0.5) * math.log(x) - x + 0.5 * math.log(2 * math.pi) + 1 / (12 * x) - 1 / (360 * x ^ 3)
end

---The beta distribution's chance of a value under x, by its hypergeometric series.
---@param x number
---@param a number
---@param b number
---@return number
local function beta_below(x, a, b)
  if x > (a + 1) / (a + b + 2) then
    return 1 - beta_below(1 - x, b, a)
  end
  local term, sum, count = 1.0, 0.0, 0
  while term > 1e-10 do
    sum, term, count = sum + term, term * x * (a + b + count) / (a + 1 + count), count + 1
  end
  return sum / a * math.exp(a * math.log(x) + b * math.log(1 - x) + log_gamma(a + b) - log_gamma(a) - log_gamma(b))
end

---@param trials mn.Trial[]
---@param outcome boolean
---@param unseen number the weight of one more trial, with the other outcome
---@return number bound the least share that `outcome` may have
local function lower_bound(trials, outcome, unseen)
  local total, hits = unseen, 0
  for _, trial in ipairs(trials) do
    total, hits = total + trial.weight, hits + (trial.success == outcome and trial.weight or 0)
  end
  local share = hits / total
  if share == 0 or share == 1 then
    return share
  end

  local variance = (unseen * share) ^ 2
  for _, trial in ipairs(trials) do
    variance = variance + (trial.weight * ((trial.success == outcome and 1 or 0) - share)) ^ 2
  end
  local size, low, high = share * (1 - share) * total ^ 2 / variance, 0.0, 1.0
  for _ = 1, 24 do
    local middle = (low + high) / 2
    if beta_below(middle, size * share, size * (1 - share)) < TAIL then
      low = middle
    else
      high = middle
    end
  end
  return low
end

---@param trials mn.Trial[]
---@param unseen_success number the most that one more success could weigh
---@param unseen_failure number
---@return mn.Estimate? estimate nothing without trials
local function interval(trials, unseen_success, unseen_failure)
  local total, successes = 0, 0
  for _, trial in ipairs(trials) do
    total, successes = total + trial.weight, successes + (trial.success and trial.weight or 0)
  end
  return trials[1] and {
    value = successes / total,
    low = lower_bound(trials, true, unseen_failure),
    high = 1 - lower_bound(trials, false, unseen_success),
  }
end

return interval
