local labelled_set = require "meniscus.simulate.labelled_set"
local new_episode = require "meniscus.simulate.episode"
local option = require "meniscus.options"
local random = require "meniscus.random"

---@class mn.EpisodeOptions
---@field seed? integer decides the split; 1 by default
---@field group? string a pattern in the paths or a CSV; no group is split between training and test
---@field encoder? string|mn.Encoder a hub's name, a folder, "shape", "gcn" or "gcn-geometry"
---@field tune? boolean tunes the GCN on five training images a class, which count as the first labels
---@field classifier? "ridge"|"mlp" kernel ridge regression by default
---@field precision? "fastest"|"float32"|"int8"

---Starts a labelling loop to step through by hand, with a labelled set answering.
---With the same seed, it has the split of `mn.simulate`'s first replication.
---```lua
---local episode = mn.episode(mn.droplets.pool(60))
---episode:step("default", 10)
---print(episode:scores().macro_f1, episode:round().uncertainty:mean())
---```
---@param set string|mn.Pool class folders, or a table with a `label` column
---@param options? mn.EpisodeOptions
---@return mn.Episode
local function episode(set, options)
  options = option.check(options, { "seed", "group", "encoder", "precision", "tune", "classifier" })
  local generator = random(option.count("seed", options.seed or 1, 0), 1)
  return new_episode(labelled_set(set, options), generator, options.classifier)
end

return episode
