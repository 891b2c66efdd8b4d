local fail = require "meniscus.fail"

---@type mn.Command
return {
  summary = "Finish a command that was run with --shard",
  details = "Prints and writes what the command would have without --shard, and adds the shards' features to the "
    .. "cache. If a shard is lost, unfinished or of another job, it prints the command that runs that one again.",
  example = "meniscus merge embed-shards",

  arguments = function(parser)
    parser:argument("folder", "Where the shards put their work."):argname("FOLDER")
  end,

  run = function(arguments)
    local usage = require "meniscus.cli.usage"
    local name, words = require "meniscus.shards.merge"(arguments.folder)
    local whole, problem = usage.parse(name, words)
    if not whole then
      return fail("%s", problem)
    end
    require "meniscus.shards.job".depend_on(require "meniscus.shards.record".inputs(whole))
    return usage.command(name).run(whole)
  end,
}
