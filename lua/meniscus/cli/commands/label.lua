local shared = require "meniscus.cli.shared"

---@type mn.Command
return {
  summary = "Label images in a browser, the most useful first",
  details = "The page is served to this computer alone, at an address that holds a secret, until Ctrl-C. "
    .. "From another computer, reach it through an SSH tunnel.",
  example = "meniscus label frames/\nmeniscus label frames/ --audit tomorrow/\n"
    .. "meniscus label frames/ --port 9000 --no-open",

  arguments = function(parser)
    shared.pool_argument(parser)
    parser:option("--port", "8642 by default, or any if that is taken."):argname("N"):convert(shared.whole_number(0))
    parser:flag("--no-open", "Only print the address; do not open a browser.")
    parser:option("--audit", "Another day's images, for the page's audits to draw from."):argname("FOLDER")
    shared.author_option(parser)
    shared.project_options(parser)
    parser:option("--worker"):choices({ "encode", "rank" }):hidden(true)
  end,

  run = function(arguments)
    local project = shared.open(arguments)
    if arguments.worker then
      local store = require "meniscus.project.store".open(arguments.project)
      local board = require "meniscus.page.board".of(store, arguments.port)
      return require("meniscus.page." .. arguments.worker)(project, store, board)
    end
    project:label { port = arguments.port, open = not arguments.no_open, audit = arguments.audit }
  end,
}
