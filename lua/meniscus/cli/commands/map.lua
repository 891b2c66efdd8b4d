local lfs = require "lfs"
local mn = require "meniscus"
local shared = require "meniscus.cli.shared"

---An argparse action that gathers "a=1,b=2" into a table. A value without a name adds to the one before: "a=1,2".
---@param several boolean whether a name may have several values
---@return function
local function gather(several)
  return function(arguments, target, word)
    local gathered, name = arguments[target].by_name or {}, nil
    for _, piece in ipairs(shared.names(word) or { "" }) do
      local named, value = piece:match("^([^=]-)%s*=%s*(.+)$")
      if named and not gathered[named] then
        name, gathered[named] = named, several and { value } or value
      elseif not named and name and several then
        table.insert(gathered[name], piece)
      else
        local words = "cannot read '%s' in '%s'; write name=value,name=value with decimal points, each name once"
        arguments.problem = words:format(piece, word)
      end
    end
    arguments[target] = { by_name = gathered }
  end
end

---An argparse action that gathers "a,b" into a list.
---@param arguments table
---@param target string
---@param word string
local function append(arguments, target, word)
  for _, name in ipairs(shared.names(word) or {}) do
    table.insert(arguments[target], name)
  end
end

---@type mn.Command
return {
  summary = "Show which settings give which class, and advise a change",
  details = "Takes a project with its settings in a CSV or in its paths, or else a plain table. Prints how well the "
    .. "settings explain the classes, and draws phase diagrams. With --from and --want, it finds the smallest change "
    .. "that lands safely in the wanted class.",
  example = "meniscus map frames/ settings.csv --from pressure=-4.5,volts=52,time=30 --want exit\n"
    .. "meniscus map frames/ --pattern 'V-{volts}_t-{time}'\n"
    .. "meniscus map results.csv --class drops --settings volts,time,gap --slice gap=5,6,7",

  arguments = function(parser)
    local function list(name, help, argname, action)
      parser:option(name, help):argname(argname):count("*"):init({}):action(action)
    end
    parser:argument("pool", "A pool that has labels, or a CSV with a row for each run."):argname("POOL|TABLE")
    parser:argument("settings", "A CSV with a column file, and one for each setting."):argname("SETTINGS"):args("?")
      :target("table")
    parser:option("--pattern", "Instead, where the paths hold the settings."):argname("'V-{volts}_t-{time}'")
    parser:option("--class", "A plain table's column of outcomes."):argname("COLUMN")
    parser:option("--settings", "The columns that are settings."):argname("A,B"):convert(shared.names)
    parser:option("--x", "The setting across the diagram."):argname("NAME")
    parser:option("--y", "The setting up the diagram."):argname("NAME")
    list("--slice", "Where to cut the other settings: a panel for each value.", "A=1,2", gather(true))
    list("--from", "The present settings.", "A=1,B=2", gather(false))
    parser:option("--want", "The class to get to."):argname("CLASS")
    list("--hold", "Settings that must not change.", "A,B", append)
    list("--step", "Settings that change only by whole steps.", "A=0.5", gather(false))
    list("--tie", "Settings that follow others, such as echo=-dwell or fall=2*rise+1.", "A=-B", append)
    parser:option("--margin", "The drift to allow for, as a share of each range."):argname("M"):convert(tonumber)
    parser:option("--probability", "The least that counts as safe; up to 0.95."):argname("P"):convert(tonumber)
    parser:option("--out", "Saves the diagram as NAME.png and NAME.svg.", "map"):argname("NAME")
    shared.project_options(parser)
    shared.json_flag(parser)
  end,

  check = function(arguments)
    local sources = (arguments.table and 1 or 0) + (arguments.pattern and 1 or 0) + (arguments.class and 1 or 0)
    local limited = arguments.hold[1] or arguments.step.by_name or arguments.tie[1] or arguments.margin
    return arguments.problem
      or sources > 1 and "give only one of a table of settings, --pattern and --class"
      or sources == 0 and not mn.pool.is_table(arguments.pool) and "give a table of settings, or --pattern"
      or arguments.pattern and arguments.settings and "--pattern names the settings, so leave out --settings"
      or arguments.class and lfs.attributes(arguments.pool, "mode") == "directory"
        and "--class is for a plain table; with a folder, give a table of settings or --pattern"
      or arguments.class and next(shared.settings(arguments))
        and "a plain table has no project, so --group, --encoder and their like do not apply"
      or not arguments.from.by_name ~= not arguments.want and "advice needs both --from and --want"
      or (limited or arguments.probability) and not arguments.want and "limits on advice need --from and --want"
      or nil
  end,

  run = function(arguments)
    local stem = shared.figure_stem(arguments.out, "map", arguments.pool)
    local map = (arguments.table or arguments.pattern)
        and mn.map.join(shared.open(arguments), shared.pick(arguments, "table pattern settings"))
      or mn.map.read(arguments.pool, shared.pick(arguments, "class settings"))
    local limits = shared.pick(arguments, "hold tie margin probability")
    limits.step = arguments.step.by_name
    local advice = arguments.want and map:advise(arguments.from.by_name, arguments.want, limits)
    local figure = map:plot { x = arguments.x, y = arguments.y, slices = arguments.slice.by_name, advice = advice }
    local summary = map:summary()
    summary.advice = advice
    shared.report(arguments, summary, tostring(map) .. (advice and "\n\n" .. tostring(advice) or ""))
    shared.save_figure(figure, stem)
  end,
}
