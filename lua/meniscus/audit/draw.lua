---Starts an audit of a project's present model, or extends the one that it has.
local audits = require "meniscus.audit"
local draws = require "meniscus.project.draws"
local fail = require "meniscus.fail"
local files = require "meniscus.host.files"
local gather = require "meniscus.project.gather"
local groups = require "meniscus.pool.groups"
local indices = require "meniscus.indices"
local models = require "meniscus.model"
local notify = require "meniscus.notify"
local option = require "meniscus.options"
local random = require "meniscus.random"
local sample = require "meniscus.audit.sample"
local tensor = require "meniscus.tensor"
local text = require "meniscus.text"

local USUAL_COUNT, MOST_COUNT = 100, 10000

---@class mn.AuditOptions
---@field count? integer how many images the audit holds in all, 100 by default; a larger number extends it
---@field images? string a folder or table to draw from; by default that of the last audit, or else the pool
---@field group? string which of those images belong together, if not as in the pool: a pattern, a CSV or "none"

---What a draw works from.
---@class mn.AuditFrame
---@field predictions mn.Predictions
---@field open mn.Tensor 1 for each image that the audit is about
---@field trained table<string, boolean> the groups that have a training label

---Images with an answer in the project are no fair test, and neither are their copies elsewhere.
---@param store mn.Store
---@param pool mn.Pool the project's
---@param predictions mn.Predictions for the images to draw from
---@return mn.AuditFrame
local function frame_of(store, pool, predictions)
  local answers, source, trained = gather(store, pool), predictions.pool, {}
  local open = tensor.ones(#source)
  for _, id in ipairs(pool:ids(indices.concat { answers.items, answers.skipped })) do
    open[{ source:find_id(id) }] = 0
  end
  for _, row in ipairs(source ~= pool and draws.trained_on(store) or {}) do
    open[{ source:find_id(row.item) }] = 0
  end
  for _, name in ipairs(groups.of(pool, answers.items)) do
    if name then
      trained[text.key(name)] = true
    end
  end
  return { predictions = predictions, open = open, trained = trained }
end

---@param store mn.Store
---@param audit mn.Audit
---@param frame mn.AuditFrame
---@param count integer in all
local function fill(store, audit, frame, count)
  local predictions, source, open = frame.predictions, frame.predictions.pool, frame.open:copy()
  local sizes = predictions.labels:take(open:nonzero()):counts(#predictions.classes)
  local images, drawn = audit:images(), tensor.zeros(#sizes)
  if count <= #images then
    return
  elseif count < sizes:gt(0):sum() then
    fail("an audit needs an image of each predicted class, so at least %.0f, not %d", sizes:gt(0):sum(), count)
  end
  for _, image in ipairs(images) do
    open[source:find_id(image.item)], drawn[image.stratum] = 0, drawn[image.stratum] + 1
  end

  -- Nobody chooses the seed, so nobody can try several.
  local generator = random(tonumber(files.digest(audit.model .. audit.contents .. audit.id):sub(1, 12), 16), #images)
  local left = open:nonzero()
  local items = left:take(sample(predictions.labels:take(left), drawn:totable(), count - #images, generator))
  local ids, names = source:ids(items), source:names(items)
  for index, name in ipairs(groups.of(source, items)) do
    local stratum, group = predictions.labels[items[index]], name and text.key(name) or nil
    draws.add_image(store, audit.id, {
      item = ids[index],
      file = names[index],
      stratum = stratum,
      population = math.floor(sizes[stratum]),
      predicted = predictions.classes[stratum],
      group = group,
      group_trained = frame.trained[group] and 1 or 0,
    })
  end
end

---@param store mn.Store
---@param pool mn.Pool
---@param model mn.Model
---@param options mn.AuditOptions
---@param author string
---@return mn.Audit
local function draw(store, pool, model, options, author)
  local last, hash = audits.latest(store, pool), model:hash()
  local count = options.count and option.count("the number of images", options.count)
  if count and count > MOST_COUNT then
    fail("an audit holds at most %d images, not %d", MOST_COUNT, count)
  end
  local path = last and last.source
  if options.images then
    path = files.resolve(options.images) or fail("there is no folder or table %s", options.images)
    path = path ~= files.resolve(pool.path) and path or nil
  end

  if options.group and not path then
    fail("the pool's groups are a setting of its project: meniscus status POOL --group HOW")
  end

  -- A camera's folder grows, which must not take a half-answered audit away from the user.
  local current = last and last.model == hash and last.source == path and last or nil
  if current and not pcall(models.load, current:model_file()) then -- it was lost, and fitting gave the same again
    os.remove(current:model_file())
    model:save(current:model_file())
  end
  if current and (count or 0) <= #current:images() and (not options.images or current:pending()[1]) then
    return current
  end

  if last and path and not files.resolve(path) then
    fail("audit %d drew from %s, which is gone. Name the images: meniscus audit POOL IMAGES", last.id, path)
  end
  local frame = frame_of(store, pool, model:predict(path or pool))
  local source = frame.predictions.pool
  if not frame.open:any() then
    fail("every image in %s has a training answer, so none is a fair test. Audit other images.", source.path)
  elseif options.group then
    groups.assign(source, options.group)
  end
  local contents = files.digest(table.concat(source:ids(frame.open:nonzero())))
  store:for_writing():transaction(function()
    last = audits.latest(store)
    if last and last.model == hash and last.source == path and last.contents == contents then
      return fill(store, last, frame, count or 0)
    end
    local classes = model.classes
    draws.add_audit(store, { model = hash, source = path, contents = contents, classes = classes, author = author })
    local audit = audits.latest(store) --[[@as mn.Audit]]
    fill(store, audit, frame, count or USUAL_COUNT)
    model:save(audit:model_file())
    if last then
      local other = last.model == hash and "other images" or "another model"
      notify("audit %d was of %s, so this is a new sample", last.id, other)
    end
  end)
  return audits.latest(store, pool) --[[@as mn.Audit]]
end

return draw
