local notify = require "meniscus.notify"
local shared = require "meniscus.cli.shared"
local strategies = require "meniscus.learning.strategy"

---@type mn.Command
return {
  summary = "Print the best images to label now",
  details = "Paths are relative to POOL, one a line. They stay the same until a label arrives or the pool changes.",
  example = "meniscus next frames/ -n 5",

  arguments = function(parser)
    shared.pool_argument(parser)
    parser:option("-n", "How many.", "5"):argname("N"):convert(shared.whole_number(1))
    parser:option("--strategy", "A built-in strategy, a script, or an agent's file.", "default"):argname("NAME")
    parser:option("--reward", "For mcral: names and script paths, joined by +."):argname("A+B")
    shared.state_option(parser)
    shared.project_options(parser)
    shared.json_flag(parser)
  end,

  run = function(arguments)
    local strategy = strategies.configure(arguments.strategy, shared.pick(arguments, "reward state"))
    local names = shared.open(arguments):next(arguments.n, strategy)
    if #names == 0 then
      notify("every image in %s has an answer", arguments.pool)
    end
    if #names > 0 or arguments.json then
      shared.report(arguments, { files = names }, table.concat(names, "\n"))
    end
  end,
}
