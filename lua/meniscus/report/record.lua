---A project's quality record: one page that says what the classifier is, what it learnt from, and how well it did.
local audits = require "meniscus.audit"
local files = require "meniscus.host.files"
local gather = require "meniscus.project.gather"
local history = require "meniscus.project.history"
local indices = require "meniscus.indices"
local lists = require "meniscus.lists"
local new_report = require "meniscus.report"
local notify = require "meniscus.notify"
local plot = require "meniscus.plot"
local pools = require "meniscus.pool"
local process = require "meniscus.host.process"
local random = require "meniscus.random"
local results = require "meniscus.audit.result"
local tensor = require "meniscus.tensor"
local text = require "meniscus.text"

local COLUMNS, WIDTH = 6, 840
local MOST_PICTURED_CLASSES, MOST_PICTURED_MISTAKES, MOST_LISTED_MISTAKES = 16, 18, 100
local MOST_EVENTS, MOST_LISTED_LABELS = 60, 300

local METHOD = "The model classified all of those images, and a random sample was drawn from each predicted class, in "
  .. "proportion to the square root of its size. It was listed in random order, without the predictions, and kept "
  .. "out of training. Each answer is weighted by the number of images that it stands for. Recall is the share of a "
  .. "class that the model finds, and precision the share of its answers for that class that are right. The 95% "
  .. "intervals are Clopper and Pearson's, widened for the weights and for any groups. Each holds by itself, for "
  .. "images like these, and takes the answers to be right."

---@param audit? mn.AuditResult
---@return boolean valid
---@return string words
local function verdict(audit)
  if not audit then
    return false, "Not audited: nothing here says how accurate this model is."
  elseif audit.stale then
    return false, ("Stale: audit %d judged an earlier model, %.12s, and says nothing of this one."):format(
      audit.id, audit.model)
  elseif audit.answered < audit.asked then
    return false, ("Unfinished: audit %d has answers for %d of its %d images."):format(
      audit.id, audit.answered, audit.asked)
  elseif not audit.accuracy then
    return false, ("Not measured: no image of audit %d could be given a class."):format(audit.id)
  end
  return true, ("Audited on %s. Accuracy, with its 95%% interval, is %s for %s."):format(
    text.count(audit.asked, "image"), results.percent(audit.accuracy), audit.scope)
end

---@param count integer
---@return integer? count unless it is 0
local function if_any(count)
  return count > 0 and count or nil
end

---@param page mn.Report
---@param pool mn.Pool
---@param status mn.Status
local function add_data(page, pool, status)
  local grouped, groups = pool:groups()
  page:heading("Data"):facts {
    { "Pool", files.resolve(pool.path) },
    { pool.table and "Distinct rows" or "Distinct images", status.images },
    { "Further copies", if_any(status.copies) },
    { "Unreadable", if_any(#status.left_out) },
    { "Groups", grouped and groups .. (pool.grouping.pattern and ", by " .. pool.grouping.pattern or "") or "none" },
    { "Digest of contents", files.digest(table.concat(pool:ids())) },
    { "Project", files.resolve(status.project) },
  }
end

---Adds a table of the project's history under some words, unless it is empty.
---@param page mn.Report
---@param words string
---@param alignment string
---@param rows any[][]
---@param total integer of the rows, with those that were left out
---@return boolean any
local function add_history(page, words, alignment, rows, total)
  if total > 0 then
    local cut = total > #rows - 1 and (" These are the latest %d of %d."):format(#rows - 1, total) or ""
    page:paragraph("%s%s", words, cut):table(rows, alignment)
  end
  return total > 0
end

---@param page mn.Report
---@param store mn.Store
---@param pool mn.Pool
---@param status mn.Status
local function add_labels(page, store, pool, status)
  local rows = { { "class", "labels" } }
  for index, class in ipairs(status.classes) do
    rows[index + 1] = { class.name, class.labels }
  end
  page:heading("Labels"):facts {
    { "Training labels", status.labelled },
    { "Can't tell", if_any(status.cant_tell) },
    { "Bad images", if_any(status.bad_images) },
    { "No longer in the pool", if_any(status.absent) },
    { "Outlook", status.outlook and status.outlook.words },
  }:table(rows, "lr")
  if pool.table and pool.table.labels then
    page:paragraph("Labels in the table's own column count too, and have no author or time.")
  end
  add_history(page, "Who gave answers, and when.", "lllllr", history(store, "days", MOST_EVENTS))
  if not add_history(page, "Answers that were changed afterwards.", "l", history(store, "changes", MOST_EVENTS)) then
    page:paragraph("No answer was changed afterwards.")
  end
  local words = "Classes that were renamed or merged. Elsewhere they go by their present names."
  add_history(page, words, "l", history(store, "renames", MOST_EVENTS))
end

---@param page mn.Report
---@param model mn.Model
---@param pool mn.Pool
---@param status mn.Status
local function add_model(page, model, pool, status)
  local encoder = pool.encoder
  page:heading("Model"):facts {
    { "Hash", model:hash() },
    { "Classes", table.concat(model.classes, ", ") },
    { "Classifier", status.classifier },
    { "Described classes", status.described and #status.described },
    { "Encoder", encoder and encoder:name() .. (status.tuned and ", tuned" or "") or "none: a table of features" },
    { "Its weights", encoder and encoder:weights() },
    { "Its precision", encoder and encoder:precision() },
    { "View", encoder and (pool.view:text() == "{}" and "the whole image, as it is" or pool.view:text()) },
    { "Meniscus", process.version() },
  }
end

---The audit's folder may be gone by now, which costs the record only its pictures.
---@param page mn.Report
---@param audit mn.Audit
---@param pool mn.Pool
---@param mistakes mn.AuditImage[]
local function picture_mistakes(page, audit, pool, mistakes)
  local source, items, captions = pool, {}, {}
  if audit.source then
    if not files.resolve(audit.source) then
      return notify("%s is gone, so the record has no pictures of the audit's mistakes", audit.source)
    end
    source = pools.open(audit.source, { view = pool.view, encode = false })
  end
  for number, image in ipairs(mistakes) do
    local item = #items < MOST_PICTURED_MISTAKES and source:find_id(image.item)
    if item then
      items[#items + 1], captions[#items + 1] = item, ("%d. %s"):format(number, image.class)
    end
  end
  if items[1] then
    local title = ("%d of them, as the model sees them"):format(#items)
    page:titled(title, source:sheet(items, { captions = captions, columns = COLUMNS, width = WIDTH }))
  end
end

---@param page mn.Report
---@param audit mn.Audit
---@param pool mn.Pool
local function add_mistakes(page, audit, pool)
  local mistakes, rows = {}, { { "", "image", "is", "was taken for" } }
  for _, image in ipairs(audit:images()) do
    if image.class and image.class ~= image.predicted then
      mistakes[#mistakes + 1] = image
      rows[#rows + 1] = #rows <= MOST_LISTED_MISTAKES and { #rows, image.file, image.class, image.predicted } or nil
    end
  end
  local cut = #mistakes > #rows - 1 and (" These are the first %d."):format(#rows - 1) or ""
  page:heading("Mistakes"):paragraph("The audit found %s.%s", text.count(#mistakes, "mistake"), cut)
  if mistakes[1] then
    page:table(rows, "rl")
    if not pool.table then
      picture_mistakes(page, audit, pool, mistakes)
    end
  end
end

---@param page mn.Report
---@param audit mn.Audit
---@param result mn.AuditResult
local function add_audit(page, audit, result)
  page:heading("Audit"):facts {
    { "Number", result.id },
    { "Drawn", ("%s by %s"):format(audit.time:gsub("T", " "):sub(1, 16), audit.author) },
    { "Of the model", result.model .. (result.stale and " (not the present one)" or "") },
    { "About", result.scope },
    { "Answered", ("%d of %d"):format(result.answered, result.asked) },
    { "Accuracy", results.percent(result.accuracy) },
  }
  if not result.accuracy then
    return
  end
  page:table(results.by_class(result), "lr")
  for _, caveat in ipairs(result.caveats) do
    page:paragraph("%s", caveat)
  end
  page:paragraph("Method. %s", METHOD)
  local names, counts = lists.field(result.classes, "name"), tensor(result.confusion):round()
  local axes = { rows = names, columns = names, values = true, y_label = "true class", x_label = "predicted class" }
  local matrix = plot.heat_map(counts:gt(0):where(counts, 0 / 0), axes)
  page:titled("Confusion matrix: estimated numbers, among all the images that the audit is about", matrix)
end

---Earlier audits are shown, so that nobody can draw until a sample is kind.
---@param page mn.Report
---@param earlier mn.Audit[]
local function add_earlier(page, earlier)
  local rows = { { "audit", "drawn", "from", "model", "answered", "accuracy" } }
  for index, audit in ipairs(earlier) do
    local result = audit:result()
    rows[index + 1] = {
      audit.id, audit.time:sub(1, 10), audit.source or "the pool", audit.model:sub(1, 12),
      ("%d of %d"):format(result.answered, result.asked), results.percent(result.accuracy),
    }
  end
  page:heading("Earlier audits"):table(rows, "rlllr")
end

---@param page mn.Report
---@param pool mn.Pool
---@param answers mn.Answers
local function add_examples(page, pool, answers)
  local shown, labels = math.min(#answers.classes, MOST_PICTURED_CLASSES), indices(answers.labels):totensor()
  local cut = shown < #answers.classes and (", for the first %d classes"):format(shown) or ""
  page:heading("Examples"):paragraph("Training images drawn at random, as the model sees them%s.", cut)
  for class = 1, shown do
    local members = indices(answers.items):take(labels:eq(class):nonzero())
    local items = members:take(random(class):sample(#members, math.min(#members, COLUMNS)))
    local title = ("%s: %d of %d"):format(answers.classes[class], #items, #members)
    page:titled(title, pool:sheet(items, { columns = COLUMNS, width = WIDTH }))
  end
end

---@param project mn.Project
---@param store mn.Store
---@param path string
local function write_record(project, store, path)
  local pool = project.pool
  local page = new_report(path, "Classifier record: " .. (files.resolve(pool.path) or pool.path):match("[^/]*$"))
  local model, status, all = project:model(), project:status(), audits.all(store)
  local audit = table.remove(all)
  local result = audit and audit:result(model:hash())

  page:paragraph("Model %.12s. Written %s. All times are in UTC.", model:hash(), os.date("!%Y-%m-%d %H:%M"))
  page:banner(verdict(result))
  add_model(page, model, pool, status)
  add_data(page, pool, status)
  add_labels(page, store, pool, status)
  if result then
    add_audit(page, audit, result)
  end
  if result and result.accuracy then
    add_mistakes(page, audit, pool)
  end
  if all[1] then
    add_earlier(page, all)
  end
  if not pool.table and status.labelled > 0 then
    add_examples(page, pool, (gather(store, pool)))
  end
  page:heading("Sign-off"):paragraph("For the model whose hash is %s.", model:hash()):banner(verdict(result))
  local places = { { "", "name", "date", "signature" }, { "Prepared by", "", "", "" }, { "Approved by", "", "", "" } }
  page:table(places, "lw"):heading("Appendix: the labels")
  local words = "The training answers as they stand. The project's database keeps every one."
  add_history(page, words, "l", history(store, "labels", MOST_LISTED_LABELS))
  page:save()
end

return write_record
