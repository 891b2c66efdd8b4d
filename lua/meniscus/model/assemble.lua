local crops = require "meniscus.cut.folder"
local json = require "meniscus.host.json"
local lists = require "meniscus.lists"
local new_model = require "meniscus.model.model"

---Joins a fitted classifier with all that says how its features are made.
---@param classifier mn.Classifier
---@param pool mn.Pool that it was fitted on
---@param texts { no_event: string?, training: string? } the project's part
---@return mn.Model
local function assemble(classifier, pool, texts)
  local encoder = pool.encoder
  texts = lists.merge({ group = pool.grouping.pattern }, texts)
  if encoder then
    texts.encoder, texts.encoder_weights, texts.precision = encoder:name(), encoder:weights(), encoder:precision()
    texts.view, texts.unit = pool.view:text(), crops.unit(pool.path)
    local gcn = encoder:gcn()
    if gcn then
      texts["gcn.first"], texts["gcn.second"] = table.unpack(gcn:layers())
    end
  else
    texts.columns = pool.table.columns and json.encode(pool.table.columns)
  end
  return new_model(classifier:model(texts), encoder)
end

return assemble
