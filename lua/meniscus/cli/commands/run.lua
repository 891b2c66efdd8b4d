local fail = require "meniscus.fail"
local scripts = require "meniscus.scripts"

---@type mn.Command
return {
  summary = "Run a Lua script",
  details = "The library is `mn`, and the arguments are in `arg` and `...`.",
  example = "meniscus run study.lua frames/ 20",

  arguments = function(parser)
    parser:argument("script", 'A Lua file; "-" reads standard input.'):argname("SCRIPT")
    parser:argument("args", "Passed on as they are."):argname("ARGS"):args("*")
  end,

  run = function(arguments)
    local name = arguments.script == "-" and "=stdin" or "@" .. arguments.script
    local chunk, problem = load(scripts.read_file(arguments.script), name, "t")
    if not chunk then
      return fail("%s", problem)
    end
    _G.arg = table.move(arguments.args, 1, #arguments.args, 1, { [0] = arguments.script })
    chunk(table.unpack(arguments.args))
  end,
}
