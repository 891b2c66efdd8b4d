local mn = require "meniscus"
local scripts = require "meniscus.scripts"
local shared = require "meniscus.cli.shared"

---@type mn.Command
return {
  summary = "Compare strategies, with a labelled set answering",
  details = "Prints and plots macro-F1 on a held-out quarter against the labels used, with 95% intervals and random "
    .. "beside it. The built-in strategies are: "
    .. table.concat(scripts.names("strategies"), ", ")
    .. ". The built-in rewards are: "
    .. table.concat(scripts.names("rewards"), ", ")
    .. ".",
  example = "meniscus simulate sorted/ --strategy default,margin,mine.lua --budget 50",

  arguments = function(parser)
    local count = shared.whole_number(1)
    parser:argument("set", "Class folders, a CSV with a label column, or a pool that has labels."):argname("SET")
    parser:option("--strategy", "Names, scripts and agents' files, with commas between.", "default"):argname("A,B")
      :convert(shared.names)
    parser:option("--reward", "For mcral: rewards to compare, such as cross-entropy+bonus,mine.lua."):argname("A,B")
      :convert(shared.names)
    shared.state_option(parser)
    parser:option("--budget", "Labels for each strategy.", "100"):argname("N"):convert(count)
    parser:option("--batch", "Labels a round.", "5"):argname("K"):convert(count)
    shared.replication_options(parser, "Random splits.", "10")
    parser:option("--out", "Saves the plot as NAME.png and NAME.svg.", "simulation"):argname("NAME")
    shared.group_option(parser)
    shared.encoder_options(parser)
    parser:flag("--tune", "Tune the GCN for each split, on five training images a class. They count as labels.")
    shared.classifier_option(parser)
    shared.shard_options(parser)
    shared.json_flag(parser)
  end,

  run = function(arguments)
    local stem = shared.figure_stem(arguments.out, "simulation", arguments.set)
    local options = shared.pick(arguments, "state budget batch replications jobs seed group encoder tune classifier \z
      precision")
    options.strategies, options.rewards = arguments.strategy, arguments.reward
    local comparison = mn.simulate(arguments.set, options)
    shared.report(arguments, comparison)
    shared.save_figure(comparison:plot(), stem)
  end,
}
