local json = require "meniscus.host.json"
local mn = require "meniscus"
local shared = require "meniscus.cli.shared"
local viewing = require "meniscus.viewing"

---An argparse converter for whole numbers with commas, or an x, between them.
---@param form string
---@return fun(word: string): integer[]?, string?
local function numbers(form)
  return function(word)
    local list = {}
    for part in (word .. ","):gmatch("(.-)[,x]") do
      list[#list + 1] = math.tointeger(tonumber(part)) or -1
    end
    if #list == select(2, form:gsub("%u+", "")) and math.min(table.unpack(list)) >= 0 then
      return list
    end
    return nil, ("'%s' is not %s in whole numbers"):format(word, form)
  end
end

---@type mn.Command
return {
  summary = "Set and show what the model sees of each image",
  details = "Describes the view, and draws a sample of the images before and after it. Options add to the view, "
    .. "which is kept with the project and its exported models. Changing it keeps every label.",
  example = "meniscus view frames/ --auto\nmeniscus view micrographs/ --region 0,0,1024,700 --flatten",

  arguments = function(parser)
    parser:argument("pool", "A folder of images."):argname("POOL")
    parser:flag("--auto", "Start from the view that the images suggest.")
    parser:flag("--reset", "Start from the whole, unchanged image.")
    parser:option("--region", "Look only at this part."):argname("LEFT,TOP,WIDTH,HEIGHT")
      :convert(numbers("LEFT,TOP,WIDTH,HEIGHT"))
    parser:option("--mask", "Hide what is black in this image."):argname("IMAGE")
    parser:option("--background", "Subtract this image, or the pool's median."):argname("IMAGE|median")
    parser:flag("--flatten", "Even out the light.")
    shared.object_options(parser)
    parser:option("--rig", "Erase what is attached to the edge and at least this wide."):argname("PIXELS")
      :convert(shared.whole_number(1))
    parser:flag("--silhouette", "Show objects as white on black, with their holes filled.")
    parser:option("--follow", "Crop around the objects."):argname("WIDTHxHEIGHT"):convert(numbers("WIDTHxHEIGHT"))
    parser:option("--without", "Remove a step, such as silhouette."):argname("STEP"):choices(viewing.STEPS):count("*")
    parser:option("--black", "The value that counts as black in 16-bit and float images."):argname("LEVEL")
      :convert(tonumber)
    parser:option("--white", "The value that counts as white in them."):argname("LEVEL"):convert(tonumber)
    parser:option("--out", "Save the pictures here, not as view.png in the project."):argname("PICTURE")
    shared.project_option(parser)
    shared.json_flag(parser)
  end,

  check = function(arguments)
    for _, step in ipairs(arguments.without) do
      if arguments[step] then
        return ("give --%s or --without %s, not both"):format(step, step)
      end
    end
    local format = arguments.out and (arguments.out:match("%.%a+$") or "")
    return format and format ~= ".png" and format ~= ".svg" and "--out must end in .png or .svg" or nil
  end,

  run = function(arguments)
    if arguments.out then
      shared.figure_stem(arguments.out, "view", arguments.pool)
    end
    local changes = shared.pick(arguments, "auto reset black white " .. table.concat(viewing.STEPS, " "))
    for _, step in ipairs(arguments.without) do
      changes[step] = false
    end
    local shown = mn.open(arguments.pool, { project = arguments.project }):view(changes)
    local sheet = arguments.out or shown.folder .. "/view.png"
    shown:sheet():save(sheet)
    local data = { view = json.decode(shown.view:text()), notes = shown.notes, out = sheet }
    shared.report(arguments, data, ("%s\nBefore and after: %s"):format(shown, sheet))
  end,
}
