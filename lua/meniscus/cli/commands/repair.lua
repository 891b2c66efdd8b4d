local shared = require "meniscus.cli.shared"
local text = require "meniscus.text"

---@type mn.Command
return {
  summary = "Rebuild a damaged project from what can still be read",
  details = "Stop any `meniscus label` on it first. The damaged file is kept beside the new one.",
  example = "meniscus repair frames/",

  arguments = function(parser)
    shared.pool_argument(parser)
    shared.project_option(parser)
    shared.json_flag(parser)
  end,

  run = function(arguments)
    local repair = require "meniscus.project.repair"(arguments.pool, arguments.project)
    local latest = repair.latest and (", up to %s. Any later ones are lost"):format(repair.latest) or ""
    local lines = { ("Kept %s%s."):format(text.count(repair.answers, "answer"), latest) }
    for _, part in ipairs(repair.lost) do
      lines[#lines + 1] = ("Lost %s."):format(part)
    end
    lines[#lines + 1] = "The damaged file is now " .. repair.original
    shared.report(arguments, repair, table.concat(lines, "\n"))
  end,
}
