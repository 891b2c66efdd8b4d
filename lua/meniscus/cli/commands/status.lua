local models = require "meniscus.model"
local notify = require "meniscus.notify"
local shared = require "meniscus.cli.shared"

---@type mn.Command
return {
  summary = "Show what is labelled, whether more labels would help, and what to do next",
  details = "Of an exported model, it shows the classes and the hash.",
  example = "meniscus status frames/\nmeniscus status frames/ --report record.html",

  arguments = function(parser)
    parser:argument("pool", "A pool, or a model's .safetensors file."):argname("POOL|MODEL")
    parser:option("--report", "Also write a quality record, as one HTML page."):argname("FILE")
    shared.project_options(parser)
    shared.json_flag(parser)
  end,

  run = function(arguments)
    if arguments.pool:find("%.safetensors$") and not arguments.report then
      return shared.report_model(arguments, models.load(arguments.pool), arguments.pool, "")
    end
    local project = shared.open(arguments)
    if arguments.report then
      project:report(arguments.report)
      notify("wrote %s", arguments.report)
    end
    shared.report(arguments, project:status())
  end,
}
