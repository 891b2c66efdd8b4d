local settings = require "meniscus.project.settings"
local shared = require "meniscus.cli.shared"

---@type mn.Command
return {
  summary = "Save the features of images",
  details = "These are the features that next and predict use, under the project's settings if IMAGES has a project. "
    .. "Rows are in the order of the paths. A CSV starts with a file column; x.npy has the names in x.json.",
  example = "meniscus embed frames/ --out features.csv",

  arguments = function(parser)
    parser:argument("images", "A folder of images, or one image."):argname("IMAGES")
    parser:option("--out", "A .npy or .csv file."):argname("FILE"):count(1)
    shared.project_options(parser, "")
    shared.shard_options(parser)
    shared.json_flag(parser)
  end,

  -- Shards write no features, and would leave this for the merge to find.
  check = function(arguments)
    local extension = arguments.out:lower():match("%.(%w+)$")
    return extension ~= "npy" and extension ~= "csv" and "--out must end in .npy or .csv" or nil
  end,

  run = function(arguments)
    require "meniscus.shards.images".for_project(arguments.images, shared.settings(arguments))
    local pool = settings.peek(arguments.images, shared.settings(arguments))
    pool:save_features(arguments.out)
    local rows, columns = #pool + pool:copies(), pool:features({ 1 }):size(2)
    shared.report(arguments, {
      out = arguments.out,
      files = arguments.json and pool:listing(),
      blocks = pool:blocks(),
      left_out = pool:problems(),
    }, ("Saved %d x %d features in %s"):format(rows, columns, arguments.out))
  end,
}
