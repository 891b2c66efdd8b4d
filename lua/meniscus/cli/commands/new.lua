local scripts = require "meniscus.scripts"
local text = require "meniscus.text"

---@type mn.Command
return {
  summary = "Write a commented script to start from",
  details = "It also writes a .luarc.json beside it, unless there is one, which gives editors completion and help.",
  example = "meniscus new strategy mine\nmeniscus new reward patient",

  arguments = function(parser)
    parser:argument("kind", "What to write."):choices(scripts.names("starters"))
    parser:argument("name", "It is saved as NAME.lua."):argname("NAME")
  end,

  run = function(arguments)
    local path = scripts.start(arguments.kind, arguments.name)
    print(("Wrote %s. Edit it, then: meniscus check %s"):format(path, text.shell_word(path)))
  end,
}
