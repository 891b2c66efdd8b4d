local lists = require "meniscus.lists"
local shared = require "meniscus.cli.shared"
local text = require "meniscus.text"

local LABELS = 'A CSV with the columns file,label ("-" reads standard input), a .json from Label Studio, or a folder '
  .. "with copies of the images in a subfolder for each class."

---@type mn.Command
return {
  summary = "Record labels",
  details = 'A label is a class, or else "can\'t tell" (or "?"), "bad image", or "no label" to withdraw one. '
    .. "A row with an empty label is passed over. If any row is faulty, nothing is changed.",
  example = "meniscus teach frames/ labels.csv\nmeniscus teach frames/ sorted/\nmeniscus teach sorted/ --from-folders\n"
    .. "meniscus teach frames/ --merge scratches scratch",

  arguments = function(parser)
    shared.pool_argument(parser)
    local labels = parser:argument("labels", LABELS)
    labels:argname("LABELS"):args("?")
    parser:flag("--from-folders", "Take the names of POOL's subfolders as the labels.")
    parser:option("--rename", "Give a class another name."):args(2):argname { "OLD", "NEW" }
    parser:option("--merge", "Make one class part of another."):args(2):argname { "FROM", "INTO" }
    shared.author_option(parser)
    shared.project_options(parser)
    shared.json_flag(parser)
  end,

  check = function(arguments)
    local given = lists.keys(shared.pick(arguments, "labels from_folders rename merge"))
    return #given ~= 1 and "give one of LABELS, --from-folders, --rename and --merge" or nil
  end,

  run = function(arguments)
    local project = shared.open(arguments)
    if arguments.rename then
      project:rename_class(table.unpack(arguments.rename))
    elseif arguments.merge then
      project:merge_classes(table.unpack(arguments.merge))
    end
    local taught = arguments.from_folders and project:teach_from_folders() or project:teach(arguments.labels or {})
    local status = project:status { counts_only = true }
    local counts = ("%d new, %d changed, %d unchanged. "):format(taught.new, taught.changed, taught.unchanged)
    local words = ("%sNow %s in %s."):format(
      (arguments.labels or arguments.from_folders) and counts or "",
      text.count(status.labelled, "label"),
      text.count(#status.classes, "class")
    )
    local novel = taught.classes[1] and ("\nNew classes: %s"):format(table.concat(taught.classes, ", ")) or ""
    shared.report(arguments, { taught = taught, labelled = status.labelled, classes = status.classes }, words .. novel)
  end,
}
