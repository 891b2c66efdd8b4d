local notify = require "meniscus.notify"
local shared = require "meniscus.cli.shared"
local text = require "meniscus.text"

---@type mn.Command
return {
  summary = "Save the classifier as one file, or the labels",
  details = "`meniscus predict MODEL IMAGES` and the C library read it without the project. "
    .. "Labels are saved in a form that `teach` reads, and never over a file or folder that exists.",
  example = "meniscus export frames/ model.safetensors\nmeniscus export frames/ --labels sorted/",

  arguments = function(parser)
    shared.pool_argument(parser)
    parser:argument("model", "The file to write."):argname("MODEL"):args("?")
    parser:flag("--with-encoder", "Put the encoder's weights in the file too, for a machine with no network.")
    parser
      :option("--labels", 'Save the labels instead: as .csv ("-" prints it), as .json for Label Studio, or as folders.')
      :argname("OUT")
    shared.project_options(parser)
    shared.json_flag(parser)
  end,

  check = function(arguments)
    local named = (arguments.model or ""):lower()
    if named:find("%.csv$") or named:find("%.json$") or named:find("/$") then
      return "MODEL is a file such as model.safetensors. To save the labels, use --labels " .. arguments.model
    elseif arguments.labels and arguments.with_encoder then
      return "--with-encoder is for a model, not for --labels"
    end
    return not arguments.model == not arguments.labels and "give either MODEL or --labels" or nil
  end,

  run = function(arguments)
    if arguments.labels then
      local count = #shared.open(arguments):export_labels(arguments.labels)
      local words = ("Saved %s in %s"):format(text.count(count, "answer"), arguments.labels)
      if arguments.labels ~= "-" then
        shared.report(arguments, { out = arguments.labels, count = count }, words)
      end
      return
    end
    local project = shared.open(arguments)
    local model = project:export(arguments.model, { with_encoder = arguments.with_encoder })
    shared.report_model(arguments, model, arguments.model, "Saved ")
    local audit = table.remove(project:audits())
    if audit and audit.model ~= model:hash() then
      notify("audit %d is stale: it judged another model, which is %s", audit.id, audit:model_file())
    end
  end,
}
