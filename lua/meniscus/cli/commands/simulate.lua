local mn = require "meniscus"
local notify = require "meniscus.notify"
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
    parser:argument("set", "A folder with a subfolder for each class, or a CSV with a label column."):argname("SET")
    parser:option("--strategy", "Names, scripts and agents' files, with commas between.", "default"):argname("A,B")
      :convert(shared.names)
    parser:option("--reward", "For mcral: rewards to compare, such as cross-entropy+bonus,mine.lua."):argname("A,B")
      :convert(shared.names)
    parser:option("--state", "For mcral: a script that gives the columns of its agent's state."):argname("FILE")
    parser:option("--budget", "Labels for each strategy.", "100"):argname("N"):convert(count)
    parser:option("--batch", "Labels a round.", "5"):argname("K"):convert(count)
    parser:option("--replications", "Random splits.", "10"):argname("R"):convert(count)
    parser:option("--jobs", "Replications at once; one a core by default."):argname("J"):convert(count)
    parser:option("--seed", "Decides the splits.", "1"):argname("S"):convert(shared.whole_number(0))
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
    local comparison = mn.simulate(arguments.set, {
      strategies = arguments.strategy,
      rewards = arguments.reward,
      state = arguments.state,
      budget = arguments.budget,
      batch = arguments.batch,
      replications = arguments.replications,
      jobs = arguments.jobs,
      seed = arguments.seed,
      group = arguments.group,
      encoder = arguments.encoder,
      tune = arguments.tune,
      classifier = arguments.classifier,
      precision = arguments.precision,
    })
    shared.report(arguments, comparison)
    comparison:plot():save(stem .. ".png"):save(stem .. ".svg")
    notify("the plot is in %s.png and %s.svg", stem, stem)
  end,
}
