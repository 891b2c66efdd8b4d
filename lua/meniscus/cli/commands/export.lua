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
    local model = shared.open(arguments):export(arguments.model, { with_encoder = arguments.with_encoder })
    local data = { model = arguments.model, classes = model.classes, hash = model:hash() }
    shared.report(arguments, data, ("Saved %s: %s"):format(arguments.model, model))
  end,
}
