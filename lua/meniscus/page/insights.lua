---What the ranking worker computes for the page, as plain data in which an image is its id.
local fail = require "meniscus.fail"
local indices = require "meniscus.indices"
local layout = require "meniscus.layout"
local tensor = require "meniscus.tensor"

local insights = {}

---Those that are computed on request, the most pressing first.
insights.KINDS = { "audit", "model", "record", "labels", "evidence", "grid", "review", "unfamiliar", "map" }
insights.QUEUE_LENGTH = 24

---Those that wait until every image is encoded, since the model changes until then.
insights.OF_WHOLE_POOL = { audit = true, model = true, record = true }

---Those that leave a file on the board, with its name.
insights.FILES = { model = "model.safetensors", record = "record.html", labels = "labels.csv" }

local GRID_SAMPLE, GRID_LENGTH, MAP_POINTS = 10000, 200, 2000

-- A poor classifier doubts most labels and finds every class weak, which tells nobody where to look.
local REVIEWED_SHARE, FEWEST_REVIEWED, MOST_REVIEWED, MOST_WEAK = 0.1, 10, 200, 3

---@class mn.PageItem
---@field id string
---@field name? string
---@field label? string
---@field predicted? string
---@field confidence? number
---@field unfamiliar? boolean
---@field x? number
---@field y? number

---@param ranker mn.Ranker
---@return mn.Model
local function model_of(ranker)
  return ranker.model or fail("label images of two classes first")
end

---@param ranker mn.Ranker
---@param items mn.Indices|integer[]
---@return mn.PageItem[] items with their predictions, if there is a model
local function predicted(ranker, items)
  local pool, listed = ranker.project.pool, {}
  local predictions = ranker.model and #items > 0 and ranker.model:predict(pool:part(items):encode())
  for index, id in ipairs(pool:ids(items)) do
    listed[index] = { id = id }
    if predictions then
      local row = predictions.pool:find_id(id) --[[@as integer]]
      listed[index].predicted = predictions.classes[predictions.labels[row]]
      listed[index].confidence = predictions.confidence[row]
      listed[index].unfamiliar = predictions.novelty[row] > 1 or nil
    end
  end
  return listed
end

---@param ranker mn.Ranker
---@param names string[]
---@return mn.PageItem[]
local function named(ranker, names)
  local items = {}
  for index, name in ipairs(names) do
    items[index] = ranker.project.pool:find(name)
  end
  return predicted(ranker, items)
end

---@param ranker mn.Ranker
---@return mn.PageItem[]
function insights.queue(ranker)
  return named(ranker, ranker.project:next(insights.QUEUE_LENGTH))
end

---@param ranker mn.Ranker
---@return table
function insights.outlook(ranker)
  local outlook, weak, why = ranker.project:outlook(), {}, {}
  for index = 1, math.min(#outlook.weak, MOST_WEAK, #ranker.answers.classes // 2) do
    weak[index], why[index] = outlook.weak[index].class, outlook.weak[index].why
  end
  return { enough = outlook.enough, advice = outlook.words, weak = weak, why = why }
end

---Every class at once, since they all come from the same predictions.
---@param ranker mn.Ranker
---@return table<string, { items: mn.PageItem[], total: integer }>
function insights.grid(ranker)
  local model, pool, answers, grids = model_of(ranker), ranker.project.pool, ranker.answers, {}
  local open = tensor.ones(#pool)
  open[indices.concat { answers.items, answers.skipped, answers.withheld }] = 0
  local items = open:nonzero()
  if #items == 0 then
    return grids
  end
  local predictions = model:predict(pool:part(items:slice(1, math.min(#items, GRID_SAMPLE))):encode())
  for class, name in ipairs(predictions.classes) do
    local members = predictions.labels:totensor():eq(class):nonzero()
    local confidence, surest = predictions.confidence:take(members):top(math.min(#members, GRID_LENGTH))
    grids[name] = { total = #members, items = {} }
    for index, id in ipairs(predictions.pool:ids(members:take(surest))) do
      grids[name].items[index] = { id = id, predicted = name, confidence = confidence[index] }
    end
  end
  return grids
end

---The layout is kept, so that the points stay where they are while their colours change.
---@param ranker mn.Ranker
---@return mn.PageItem[]
function insights.map(ranker)
  if not ranker.plane then
    local round = ranker.project:round()
    local rows = indices.range(math.min(round.size, MAP_POINTS))
    local points = layout.embed(round.features:take(rows))
    points = points - points:min(1)
    ranker.plane = { items = round.items:take(rows), points = points / points:max(1):maximum(1e-6) }
  end
  local items = predicted(ranker, ranker.plane.items)
  for index, point in ipairs(ranker.plane.points:totable()) do
    items[index].x, items[index].y = point[1], point[2]
  end
  return items
end

---@param ranker mn.Ranker
---@return mn.PageItem[]
function insights.review(ranker)
  model_of(ranker)
  local items, count = {}, math.max(FEWEST_REVIEWED, math.ceil(REVIEWED_SHARE * #ranker.answers.items))
  for index, suspect in ipairs(ranker.project:review(math.min(count, MOST_REVIEWED))) do
    local id = ranker.project.pool:ids({ suspect.item })[1]
    items[index] = suspect.doubt > 0.5 and { id = id, predicted = suspect.suggested, confidence = suspect.doubt } or nil
  end
  return items
end

---@param ranker mn.Ranker
---@return mn.PageItem[][]
function insights.unfamiliar(ranker)
  local groups = ranker.answers.items[1] and ranker.project:unfamiliar() or fail("label some images first")
  for index, names in ipairs(groups) do
    groups[index] = named(ranker, names)
  end
  return groups
end

---The image need not be among those that are encoded.
---@param ranker mn.Ranker
---@param id string
---@return { class: string, heat: number[][] }
function insights.evidence(ranker, id)
  local pool = ranker.whole.pool
  local image <close> = pool:image(pool:find_id(id) or fail("the image has left the pool"))
  local evidence = model_of(ranker):evidence(image)
  return { class = evidence.class, heat = evidence.seen:totable() }
end

---@param ranker mn.Ranker
---@param wanted { count: integer, images: string? } from the pool, unless it names other images
---@return integer id
function insights.audit(ranker, wanted)
  model_of(ranker)
  return ranker.project:audit({ count = wanted.count, images = wanted.images or ranker.project.pool.path }).id
end

---@param ranker mn.Ranker
function insights.model(ranker)
  model_of(ranker):save(ranker.board:path(insights.FILES.model))
end

---@param ranker mn.Ranker
function insights.record(ranker)
  model_of(ranker)
  ranker.whole:report(ranker.board:path(insights.FILES.record))
end

---@param ranker mn.Ranker
function insights.labels(ranker)
  local path = ranker.board:path(insights.FILES.labels)
  os.remove(path) -- since labels are never saved over a file
  ranker.whole:export_labels(path)
end

return insights
