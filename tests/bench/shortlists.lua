-- Macro-F1 over 20 to 100 labels when the default strategy sees the whole pool, a uniform shortlist or a screened one.
-- usage: meniscus run shortlists.lua SET SHORTLIST SPLITS. Prints a line of three means for each split.
local Learner = require "meniscus.learning.learner"
local Space = require "meniscus.learning.space"
local mn = require "meniscus"

local path, shortlist, splits = ...
local pool, choose = mn.pool.open(path), require "meniscus.learning.strategy".load("default").choose
local size = tonumber(shortlist)
local METHODS = { { size = math.maxinteger }, { size = size }, { size = size, sample = "screened" } }
Space.MOST_LANDMARKS = 512

for seed = 1, tonumber(splits) do
  local episode, means = mn.episode(pool, { seed = seed }), {}
  for index, method in ipairs(METHODS) do
    episode:restart()
    means[index] = 0
    for round = 1, 10 do
      Learner.MOST_CANDIDATES = method.size
      episode:step({ choose = choose, sample = method.sample }, 10)
      Learner.MOST_CANDIDATES = 256
      means[index] = means[index] + (round % 2 == 0 and episode:scores().macro_f1 / 5 or 0)
    end
  end
  print(table.unpack(means))
end
