local crops = require "meniscus.cut.folder"
local json = require "meniscus.host.json"
local new_model = require "meniscus.model.model"

---Joins a fitted classifier with all that says how its features are made.
---@param classifier mn.Classifier
---@param pool mn.Pool that it was fitted on
---@param no_event? string
---@return mn.Model
local function assemble(classifier, pool, no_event)
  local encoder, texts = pool.encoder, { no_event = no_event, group = pool.grouping.pattern }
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
