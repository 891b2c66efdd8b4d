local shared = require "meniscus.cli.shared"

---@type mn.Command
return {
  summary = "Save the classifier as one file",
  details = "`meniscus predict MODEL IMAGES` and the C library read it without the project.",
  example = "meniscus export frames/ model.safetensors",

  arguments = function(parser)
    shared.pool_argument(parser)
    parser:argument("model", "The file to write."):argname("MODEL")
    parser:flag("--with-encoder", "Put the encoder's weights in the file too, for a machine with no network.")
    shared.project_options(parser)
    shared.json_flag(parser)
  end,

  run = function(arguments)
    local model = shared.open(arguments):export(arguments.model, { with_encoder = arguments.with_encoder })
    local data = { model = arguments.model, classes = model.classes, hash = model:hash() }
    shared.report(arguments, data, ("Saved %s: %s"):format(arguments.model, model))
  end,
}
