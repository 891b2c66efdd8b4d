local shared = require "meniscus.cli.shared"
local text = require "meniscus.text"

local OPENING = [[
%d simulated frames of an inkjet drop pinching off, in four classes. Each round, Meniscus asks about five and the
simulator answers. The scores are on the frames that it has not asked about.

labels  classes found  accuracy  macro-F1]]

local CLOSING = [[

In FOLDER: frames/, predictions.csv, examples.png and model.safetensors.

Now on a folder of your own:

  meniscus label images/                       a page asks about the most useful images, and says when to stop
  meniscus predict images/ >predictions.csv    a class and a confidence for every image
  meniscus export images/ model.safetensors    then: meniscus predict model.safetensors tomorrow/]]

---@param result mn.DemoResult
local function print_round(result)
  if #result.rounds == 1 then
    print(OPENING:format(result.frames))
  end
  local round = result.rounds[#result.rounds]
  print(("%6d  %13d  %8.3f  %8.3f"):format(round.labels, round.classes, round.accuracy, round.macro_f1))
end

---@type mn.Command
return {
  summary = "Run the whole job on simulated droplets",
  example = "meniscus demo --out /tmp/droplets",

  arguments = function(parser)
    parser:option("--out", "The folder for the frames and the results.", "meniscus-demo"):argname("FOLDER")
    shared.encoder_options(parser)
    shared.json_flag(parser)
  end,

  run = function(arguments)
    local on_round = arguments.json and function() end or print_round
    local result = require "meniscus.cli.demo"(arguments.out, arguments, on_round)
    shared.report(arguments, result, (CLOSING:gsub("FOLDER", { FOLDER = text.shell_word(arguments.out) })))
  end,
}
