local usage = require "meniscus.cli.usage"

---@type mn.Command
return {
  summary = "Explain a command, or a part of the Lua library",
  example = "meniscus help teach\nmeniscus help mn.simulate",

  arguments = function(parser)
    parser:argument("topic", "A command, or a name in the library."):argname("TOPIC"):args("?")
  end,

  run = function(arguments)
    local topic = arguments.topic
    if not topic then
      print(usage.overview())
    elseif usage.is_command(topic) then
      print(usage.parser(topic):get_help())
    else
      print(require "meniscus.help".text(topic))
    end
  end,
}
