local mn = require "meniscus"
local scripts = require "meniscus.scripts"
local shared = require "meniscus.cli.shared"
local text = require "meniscus.text"

---@return table<string, string> summaries by name
---@return string words
local function catalogue()
  local summaries, rows = {}, {}
  for index, name in ipairs(scripts.names("studies")) do
    summaries[name] = (scripts.load("studies", "study", name)).summary
    rows[index] = { name, summaries[name] }
  end
  return summaries, text.columns(rows, "l")
end

---@type mn.Command
return {
  summary = "Run a paper's whole experiment",
  details = "Writes results.csv and report.html. A study that was stopped goes on where it was, and the numbers are "
    .. "the same for any --jobs. Without a name, it lists the studies.",
  example = "meniscus study pinch-off --quick\nmeniscus study pinch-off --data sorted/ --methods al,mcral --out mine\n"
    .. "meniscus study train-agent --reward macro-f1+mine.lua",

  arguments = function(parser)
    parser:argument("study", "A built-in study, or a script's path."):argname("STUDY"):args("?"):target("name")
    parser:option("--data", "Class folders, a CSV with a label column, or for zero-shot .mat files."):argname("SET")
    parser:option("--methods", "Only these, and no sweeps."):argname("A,B"):convert(shared.names)
    shared.replication_options(parser, "Random splits; as many as in the paper by default.")
    parser:option("--out", "The folder for the results; the study's name by default."):argname("FOLDER")
    parser:option("--with", "Changes one of the study's own settings."):argname("KEY=VALUE"):count("*")
    parser:option("--ontology", "Short for --with ontology=FILE."):argname("FILE")
    parser:option("--reward", "Short for --with reward=A+B."):argname("A+B")
    shared.group_option(parser)
    parser:flag("--quick", "A small form of the study, to see that it works.")
    shared.shard_options(parser)
    parser:flag("--script", "Print the study's script, to make a copy of your own.")
    shared.json_flag(parser)
  end,

  check = function(arguments)
    for _, change in ipairs(arguments.with) do
      if not change:find(".=.") then
        return ("--with takes KEY=VALUE, not '%s'"):format(change)
      end
    end
    return nil
  end,

  run = function(arguments)
    if not arguments.name then
      shared.report(arguments, catalogue())
    elseif arguments.script then
      io.write((scripts.read("studies", "study", arguments.name)))
    else
      local changes = shared.pick(arguments, "ontology reward")
      for _, change in ipairs(arguments.with) do
        local key, value = change:match("(.-)=(.*)")
        changes[key] = value
      end
      local options = shared.pick(arguments, "data methods replications quick group seed jobs out")
      options.with = changes
      local folder = mn.study(arguments.name, options)
      local written = { results = folder .. "/results.csv", report = folder .. "/report.html" }
      shared.report(arguments, written, written.results .. "\n" .. written.report)
    end
  end,
}
