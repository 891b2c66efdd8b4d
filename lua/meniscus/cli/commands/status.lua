local notify = require "meniscus.notify"
local shared = require "meniscus.cli.shared"

---@type mn.Command
return {
  summary = "Show what is labelled, whether more labels would help, and what to do next",
  example = "meniscus status frames/\nmeniscus status frames/ --report record.html",

  arguments = function(parser)
    shared.pool_argument(parser)
    parser:option("--report", "Also write a quality record, as one HTML page."):argname("FILE")
    shared.project_options(parser)
    shared.json_flag(parser)
  end,

  run = function(arguments)
    local project = shared.open(arguments)
    if arguments.report then
      project:report(arguments.report)
      notify("wrote %s", arguments.report)
    end
    shared.report(arguments, project:status())
  end,
}
