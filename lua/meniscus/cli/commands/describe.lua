local shared = require "meniscus.cli.shared"

---@type mn.Command
return {
  summary = "Recognise classes from their descriptions",
  details = "`predict` then covers the described classes, with labels or without, and `next` looks for a first example "
    .. "of each. The descriptions are kept in the project, and replace any earlier ones.",
  example = "meniscus describe frames/ defects.csv\nmeniscus describe frames/ --remove",

  arguments = function(parser)
    shared.pool_argument(parser)
    local help = 'A CSV with the columns class,description, any other ontology, or "printing".'
    parser:argument("ontology", help):argname("ONTOLOGY"):args("?")
    parser:option("--about", 'What all of the images show, such as "a grey steel surface".'):argname("PHRASE")
    parser:option("--seen", "Another process's images, in a folder for each described class."):argname("FOLDER")
    parser:option("--language-encoder", "A SigLIP model on the hub or in a folder."):argname("NAME")
    parser:flag("--remove", "Remove the descriptions. Labels stay.")
    shared.project_options(parser)
    shared.json_flag(parser)
  end,

  check = function(arguments)
    return not arguments.ontology == not arguments.remove and "give either ONTOLOGY or --remove" or nil
  end,

  run = function(arguments)
    local project = shared.open(arguments)
    if arguments.remove then
      project:remove_descriptions()
    else
      project:describe(arguments.ontology, shared.pick(arguments, "about seen language_encoder"))
    end
    shared.report(arguments, project:status())
  end,
}
