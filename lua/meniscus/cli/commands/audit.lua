local fail = require "meniscus.fail"
local location = require "meniscus.project.location"
local notify = require "meniscus.notify"
local pools = require "meniscus.pool"
local shared = require "meniscus.cli.shared"
local tables = require "meniscus.tables"
local text = require "meniscus.text"

---@param arguments table
---@param project mn.Project
---@param audit mn.Audit
local function ask(arguments, project, audit)
  local names, lines = {}, { tables.line { "file", "label" } }
  for index, image in ipairs(audit:pending()) do
    names[index], lines[index + 1] = image.file, tables.line { image.file, "" }
  end
  local source = audit.source or project.pool.path
  shared.report(arguments, { files = names, source = source }, table.concat(lines):sub(1, -2))
  notify(
    'audit %d asks about %s in %s. Save this list, write in each one\'s class (or "can\'t tell", or "bad image"), '
      .. "and then:\n  meniscus audit %s --answers FILE",
    audit.id, text.count(#names, "image"), source, location.words(project.pool.path, audit.project)
  )
end

---@type mn.Command
return {
  summary = "Measure the classifier on a random sample",
  details = "Prints the images to look at, as CSV. Fill in their labels and give the file back with --answers, which "
    .. "prints accuracy and recall with their intervals. The sample is kept out of training for good. "
    .. "Until a label or setting changes, running it again prints what is still to answer, or else the result.",
  example = "meniscus audit frames/ tomorrow/ >audit.csv\nmeniscus audit frames/ --answers audit.csv",

  arguments = function(parser)
    shared.pool_argument(parser)
    local images = parser:argument("images", "A folder or table to draw from; by default the last audit's, or POOL.")
    images:argname("IMAGES"):args("?")
    local count = parser:option("-n", "How many in all; 100 by default. A larger number extends the audit.")
    count:argname("N"):convert(shared.whole_number(1))
    parser:option("--answers", 'The list, filled in; "-" reads standard input.'):argname("FILE")
    shared.author_option(parser)
    parser:option("--group", "Which of IMAGES belong together, if not as in the pool."):argname("HOW"):target("among")
    shared.project_option(parser)
    shared.json_flag(parser)
  end,

  check = function(arguments)
    if arguments.answers and (arguments.images or arguments.n or arguments.among) then
      return "--answers goes to the audit that was drawn last, so it takes no IMAGES, -n or --group"
    end
    local misplaced = arguments.images and pools.is_table(arguments.images) and not pools.is_table(arguments.pool)
    return misplaced and "IMAGES must be images. To hand in answers, use --answers " .. arguments.images or nil
  end,

  run = function(arguments)
    local project = shared.open(arguments)
    if not arguments.answers then
      local audit = project:audit { count = arguments.n, images = arguments.images, group = arguments.among }
      if audit:pending()[1] then
        return ask(arguments, project, audit)
      end
      notify("audit %d has all of its answers. To extend it, give a larger -n.", audit.id)
      return shared.report(arguments, audit:result(audit.model))
    end
    local audit = table.remove(project:audits())
      or fail("there is no audit to answer. Draw one with: meniscus audit POOL >audit.csv")
    local taught = audit:answer(arguments.answers, project.author)
    if taught.new + taught.changed + taught.unchanged == 0 then
      fail("%s has nothing in its label column; fill that in, and save it as CSV", arguments.answers)
    end
    notify("%d new, %d changed, %d unchanged", taught.new, taught.changed, taught.unchanged)
    local status = project:status()
    shared.report(arguments, status.audit, ("%s\n\n%s"):format(status.audit, status.advice))
  end,
}
