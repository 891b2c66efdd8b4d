local shared = require "meniscus.cli.shared"
local text = require "meniscus.text"

---@type mn.Command
return {
  summary = "Check this machine, and say what to fix",
  details = "It uses no network. The exit status is 1 if anything is wrong.",
  example = "meniscus doctor",

  arguments = shared.json_flag,

  run = function(arguments)
    local checks, rows, ok = require "meniscus.cli.doctor"(), {}, true
    for index, check in ipairs(checks) do
      rows[index], ok = { check.ok and "ok" or "FAILED", check.name, check.detail }, ok and check.ok
    end
    shared.report(arguments, { ok = ok, checks = checks }, text.columns(rows, "l"))
    return ok and 0 or 1
  end,
}
