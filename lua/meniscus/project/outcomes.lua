local fitting = require "meniscus.project.fitting"
local gather = require "meniscus.project.gather"
local text = require "meniscus.text"

---As `Project:outcomes`. A pool in which every image has an answer is not encoded.
---@param store mn.Store
---@param pool mn.Pool
---@return table<integer, string> classes by item
---@return table<integer, boolean> labelled
local function outcomes(store, pool)
  local predictions = gather(store, pool):count() < #pool and fitting.model(store, pool):predict(pool)
  local answers, labelled = gather(store, pool), {}
  local classes = predictions and predictions.labels:lookup(predictions.classes) or {}
  for index, item in ipairs(answers.items) do
    classes[item], labelled[item] = answers.classes[answers.labels[index]], true
  end
  for _, item in ipairs(answers.skipped) do
    classes[item] = nil
  end
  local no_event = store:setting("no event")
  for item, class in pairs(no_event and classes or {}) do
    classes[item] = text.key(class) ~= text.key(no_event or "") and class or nil
  end
  return classes, labelled
end

return outcomes
