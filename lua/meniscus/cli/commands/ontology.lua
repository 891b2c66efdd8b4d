local mn = require "meniscus"
local notify = require "meniscus.notify"
local output = require "meniscus.ontology.output"
local shared = require "meniscus.cli.shared"
local text = require "meniscus.text"
local tuning = require "meniscus.cli.tune_ontology"

local function file_arguments(parser)
  parser:argument("file", 'OWL, a CSV, Meniscus\'s notation, or "printing" for the built-in one.'):argname("FILE")
  parser:flag("--no-imports", "Leave out the ontologies that it imports.")
end

local function choice_arguments(parser)
  file_arguments(parser)
  parser:option("--under", "Only the classes below this one."):argname("CLASS")
  parser:option("--relations", "Only these, or these kinds: morphology, cause, material, other."):argname("A,B")
    :convert(shared.names)
  shared.json_flag(parser)
end

local function load(arguments)
  return mn.ontology.load(arguments.file, { imports = not arguments.no_imports })
end

---@type mn.Command
local show = {
  summary = "Print the tree, the sentences and the matrix",
  example = "meniscus ontology show printing --under crack --out matrix.png",
  arguments = function(parser)
    choice_arguments(parser)
    parser:option("--out", "Also draw the matrix in a .png or .svg file."):argname("PICTURE")
  end,
  run = function(arguments)
    local ontology = load(arguments)
    local overview = mn.ontology.overview(ontology, shared.pick(arguments, "under relations"))
    if arguments.out then
      mn.ontology.plot(ontology, { classes = overview.leaves, relations = arguments.relations }):save(arguments.out)
    end
    shared.report(arguments, overview)
  end,
}

---@type mn.Command
local check = {
  summary = "Find classes that cannot be told apart; the exit status is 1 if there are any",
  example = "meniscus ontology check defects.owl",
  arguments = choice_arguments,
  run = function(arguments)
    local findings = mn.ontology.check(load(arguments), shared.pick(arguments, "under relations"))
    shared.report(arguments, findings)
    return findings.passed and 0 or 1
  end,
}

---@type mn.Command
local convert = {
  summary = "Write it as Turtle for Protégé, or in Meniscus's notation",
  example = "meniscus ontology convert defects.csv defects.ttl",
  arguments = function(parser)
    file_arguments(parser)
    parser:argument("out", "Turtle if it ends in .ttl or .owl, else the notation. Printed if absent."):argname("OUT")
      :args "?"
  end,
  run = function(arguments)
    local ontology = load(arguments)
    if not arguments.out then
      io.write(ontology:text())
    else
      output.check(arguments.out, arguments.file)
      notify("wrote %s to %s", text.count(#ontology:save(arguments.out):classes(), "class"), arguments.out)
    end
    for _, passed in ipairs(ontology.passed_over) do
      notify("passed over %s (%d)", passed.what, passed.count)
    end
  end,
}

---@type mn.Command
local tune = {
  summary = "Learn from labelled classes which attributes help, and measure the gain on held-out classes",
  example = "meniscus ontology tune defects.txt --data sorted/ --operator default,mine.lua --out tuned.txt",
  arguments = function(parser)
    file_arguments(parser)
    tuning.arguments(parser)
  end,
  run = function(arguments)
    tuning.run(arguments, load(arguments))
  end,
}

local ACTIONS = { "show", "check", "convert", "tune", show = show, check = check, convert = convert, tune = tune }

---@type mn.Command
return {
  summary = "Look at, check, convert or tune an ontology",
  example = table.concat({ show.example, check.example, convert.example, tune.example }, "\n"),

  arguments = function(parser)
    parser:command_target("action")
    for _, name in ipairs(ACTIONS) do
      local action = ACTIONS[name]
      action.arguments(parser:command(name, action.summary .. ".", "Example:\n   " .. action.example))
    end
  end,

  run = function(arguments)
    return ACTIONS[arguments.action].run(arguments)
  end,
}
