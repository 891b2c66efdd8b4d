---A project's tuned GCN, which is kept beside its database under the encoder's name.
local fail = require "meniscus.fail"
local gather = require "meniscus.project.gather"
local indices = require "meniscus.indices"
local lfs = require "lfs"
local random = require "meniscus.random"
local text = require "meniscus.text"

local tuning = {}

local LABELS_A_CLASS = 50

---@param store mn.Store
---@param name any the encoder's
---@return string? path nothing unless it is a GCN
local function path_of(store, name)
  return (name == "gcn" or name == "gcn-geometry") and ("%s/%s.safetensors"):format(store.folder, name) or nil
end

---@param store mn.Store
---@param name any the encoder's
---@return mn.Encoder? tuned if the project has tuned that one
function tuning.encoder(store, name)
  local path = path_of(store, name)
  return path and lfs.attributes(path) and require "meniscus.encoder".open(require "meniscus.gcn".load(path)) or nil
end

---@param store mn.Store
---@param pool mn.Pool
---@param iterations? integer
---@return number weighted_f1
function tuning.tune(store, pool, iterations)
  if not path_of(store, store:setting("encoder")) then -- before another encoder is downloaded or run
    fail("only a GCN can be tuned, and this project has none: choose --encoder gcn or gcn-geometry")
  end
  local answers = gather(store, pool:encode())
  if #answers.classes < 2 then
    fail("tuning needs labels of two classes or more. Start with: meniscus next %s", text.shell_word(pool.path))
  end
  local tuned, generator, labels = require "meniscus.learning.tuned", random(0), indices(answers.labels)
  local chosen = tuned.draw(labels, #answers.classes, LABELS_A_CLASS, generator)
  local graphs, name = tuned.graphs(pool, indices(answers.items):take(chosen)), pool.encoder:name()
  local untuned = require "meniscus.encoder".open(name):gcn() --[[@as mn.Gcn]]
  local network, score = untuned:tune(graphs, labels:take(chosen), { iterations = iterations, random = generator })
  network:save(path_of(store, name) --[[@as string]])
  return score
end

---@param store mn.Store
function tuning.forget(store)
  local path = path_of(store, store:setting("encoder"))
  if path and lfs.attributes(path) then
    assert(os.remove(path))
  end
end

return tuning
