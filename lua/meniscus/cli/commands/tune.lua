local shared = require "meniscus.cli.shared"

---@type mn.Command
return {
  summary = "Tune a project's GCN on its labels",
  details = "For the encoders gcn and gcn-geometry. The tuned weights stay with the project and go into the models "
    .. "that it exports. Five labels a class are enough to try; tuning does not always help.",
  example = "meniscus tune frames/ --encoder gcn",

  arguments = function(parser)
    shared.pool_argument(parser)
    parser:flag("--undo", "Go back to the untuned weights.")
    shared.project_options(parser)
    shared.json_flag(parser)
  end,

  run = function(arguments)
    local score = shared.open(arguments):tune { undo = arguments.undo }
    local words = score and ("Tuned. The labels that chose the weights reached a weighted F1 of %.2f."):format(score)
    shared.report(arguments, { tuned = score ~= nil, weighted_f1 = score }, words or "The encoder is untuned.")
  end,
}
