---Intervals for a share of a weighted sample whose images may come in groups.
---
---Each bound is a quantile of the beta distribution that has the mean and variance of the sample with one more image in
---it, which goes against that bound and weighs as much as an unseen one could (Fay and Feuer 1997). So a sample with no
---mistakes still gets an honest bound. With equal weights and no groups this is exactly Clopper and Pearson's interval.
---With groups, the variance is taken between them where that is larger, and the unseen image brings company.


local TAIL = 0.025

-- A sample with few mistakes cannot show how they gather in groups, so this correlation is assumed for the unseen one.
local LIKENESS = 0.35

---A share from 0 to 1, with its 95% interval.
---@class mn.Proportion
---@field value number
---@field low number
---@field high number

---@class mn.AuditTrial
---@field weight number how many images it stands for
---@field success boolean
---@field group? any

---Stirling's series, after stepping up to where it is exact.
---@param x number
---@return number
local function log_gamma(x)
  if x < 10 then
    return log_gamma(x + 1) - math.log(x)
  end
  return (x - 0.5) * math.log(x) - x + 0.5 * math.log(2 * math.pi) + 1 / (12 * x) - 1 / (360 * x ^ 3)
end

---The beta distribution's chance of a value under x, by a series that converges quickly below the mean.
---@param x number
---@param a number
---@param b number
---@return number
local function beta_below(x, a, b)
  local mirrored = x > (a + 1) / (a + b + 2)
  if mirrored then
    x, a, b = 1 - x, b, a
  end
  local term, sum, count = 1.0, 0.0, 0
  while term > 1e-10 do
    sum, term, count = sum + term, term * x * (a + b + count) / (a + 1 + count), count + 1
  end
  local log_beta = log_gamma(a) + log_gamma(b) - log_gamma(a + b)
  local chance = sum / a * math.exp(a * math.log(x) + b * math.log(1 - x) - log_beta)
  return mirrored and 1 - chance or chance
end

---@param a number
---@param b number
---@return number quantile the beta distribution's, at the lower tail
local function beta_tail(a, b)
  local low, high = 0.0, 1.0
  for _ = 1, 24 do
    local middle = (low + high) / 2
    if beta_below(middle, a, b) < TAIL then
      low = middle
    else
      high = middle
    end
  end
  return low
end

---@param trials mn.AuditTrial[]
---@param value fun(trial: mn.AuditTrial): number
---@return number alone the sum of the values' squares
---@return number together the same for each group's total
---@return integer groups
local function squares(trials, value)
  local alone, together, totals, places = 0, 0, {}, {}
  for _, trial in ipairs(trials) do
    local place, amount = places[trial.group or trial] or #totals + 1, value(trial)
    places[trial.group or trial], totals[place], alone = place, (totals[place] or 0) + amount, alone + amount ^ 2
  end
  for _, total in ipairs(totals) do
    together = together + total ^ 2
  end
  return alone, together, #totals
end

---@param trials mn.AuditTrial[]
---@param unseen_success number the most that one more success could weigh
---@param unseen_failure number
---@return mn.Proportion? estimate nothing without trials
local function interval(trials, unseen_success, unseen_failure)
  if not trials[1] then
    return nil
  end
  local total, successes = 0, 0
  for _, trial in ipairs(trials) do
    total, successes = total + trial.weight, successes + (trial.success and trial.weight or 0)
  end
  local value = successes / total
  local weights, group_weights, groups = squares(trials, function(trial)
    return trial.weight
  end)
  local within, between = squares(trials, function(trial)
    return trial.weight * ((trial.success and 1 or 0) - value)
  end)
  local company = 1 + LIKENESS * (group_weights / weights - 1)
  local excess = groups < #trials and math.max(between * groups / math.max(groups - 1, 1) - within, 0) or 0

  ---@param outcome boolean
  ---@param seen number the weight of the trials with that outcome
  ---@param unseen number
  local function least(outcome, seen, unseen)
    local share = seen / (total + unseen)
    if share == 0 or share == 1 then
      return share
    end
    local variance = excess + (unseen * share) ^ 2 + squares(trials, function(trial)
      return trial.weight * ((trial.success == outcome and 1 or 0) - share)
    end)
    local size = share * (1 - share) * (total + unseen) ^ 2 / variance
    return beta_tail(size * share, size * (1 - share))
  end
  return {
    value = value,
    low = least(true, successes, unseen_failure * company),
    high = 1 - least(false, total - successes, unseen_success * company),
  }
end

return interval
