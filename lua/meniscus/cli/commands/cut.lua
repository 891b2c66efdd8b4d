local mn = require "meniscus"
local shared = require "meniscus.cli.shared"

---@type mn.Command
return {
  summary = "Cut images into a pool of their objects, and measure each",
  details = "Writes a PNG crop of each object, objects.csv and parents.csv. It finds the objects through the images' "
    .. "view if they have one. Cutting again replaces the crops and keeps their labels.",
  example = "meniscus cut micrographs/ --out defects/ --um-per-px 0.8",

  arguments = function(parser)
    parser:argument("images", "A folder of images, or one."):argname("IMAGES")
    parser:option("--out", "A folder for the crops."):argname("POOL"):count(1)
    parser:option("--um-per-px", "The side of a pixel in micrometres."):argname("X"):convert(tonumber)
    shared.object_options(parser)
    parser:option("--least-area", "Leave out smaller objects."):argname("PIXELS"):convert(shared.whole_number(1))
    parser:option("--margin", "Around each object; 4 by default."):argname("PIXELS"):convert(shared.whole_number(0))
    parser:option("--project", "The images' project, if it is not with them."):argname("FOLDER")
    shared.json_flag(parser)
  end,

  run = function(arguments)
    local options = shared.pick(arguments, "out um_per_px polarity threshold least_area margin project")
    local cut = mn.cut(arguments.images, options)
    shared.report(arguments, { out = cut.out, images = #cut.parents, objects = #cut.files }, tostring(cut))
  end,
}
