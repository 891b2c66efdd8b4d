local shared = require "meniscus.cli.shared"

---@type mn.Command
return {
  summary = "Show what is labelled, and what to do next",
  example = "meniscus status frames/",

  arguments = function(parser)
    shared.pool_argument(parser)
    shared.project_options(parser)
    shared.json_flag(parser)
  end,

  run = function(arguments)
    shared.report(arguments, shared.open(arguments):status())
  end,
}
