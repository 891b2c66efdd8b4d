local mn = require "meniscus"
local shared = require "meniscus.cli.shared"

---@type mn.Command
return {
  summary = "Try a script on edge cases",
  details = "A strategy meets no labels, one class, a batch larger than the pool and more; a reward or a state meets "
    .. "a classifier that is always right, or always wrong; an operator meets a class with one gene, or none. It "
    .. "looks for errors, NaN, repeated or labelled picks, and results that change when asked again. The exit status "
    .. "is 1 if any case fails.",
  example = "meniscus check mine.lua",

  arguments = function(parser)
    parser:argument("file", "A function(round, count), (step), (observation) or (genome, random)."):argname("FILE")
    shared.json_flag(parser)
  end,

  run = function(arguments)
    local findings = mn.check(arguments.file)
    shared.report(arguments, findings)
    return findings.passed and 0 or 1
  end,
}
