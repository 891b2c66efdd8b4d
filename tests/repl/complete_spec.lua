local Session = require "repl.session"
local complete = require "repl.complete"
local mn = require "meniscus"
local support = require "support"

describe("completion", function()
  local session = Session.new({ mn = mn, setmetatable = setmetatable, error = error })
  session:run([[
    local settings = { voltage = 1, volume = 2, runs = { { speed = 3 } }, ["not a name"] = 4 }
    local matrix = mn.tensor.zeros(2, 2)
    local trap = setmetatable({}, { __index = error, __pairs = error, __call = error })
  ]], "test")

  local function completed(text)
    return text .. complete(session, text)
  end

  for _, case in ipairs {
    { "x = sett", "ings" },
    { "whi", "le" },
    { "settings.v", "ol" },
    { "settings.runs[1].s", "peed" },
    { "settings['runs'][1].s", "peed" },
    { "('a'):up", "per" },
    { "mn.fol", "ders" },
    { "mn.graph.nea", "rest" },
    { "matrix:chol", "esky" },
    { "mn.tensor { 1 }:transpose():chol", "esky" },
    { "mn.graph.nearest(matrix, { met", "ric = " },
    { "mn.graph.connect(f(1, 2), { k = 1, w", "eights = " },
    { "mn.graph.nearest(matrix, { queries = mat", "rix" },
    { "matrix:inverse { ", "assume = " },
    { "?chol", "esky" },
    { ":s", "ave " },
    { "trap.a.b", "" },
    { "trap():a", "" },
    { ")]}.", "" },
  } do
    it(("adds %q to %s"):format(case[2], case[1]), function()
      assert.equal(case[1] .. case[2], completed(case[1]))
    end)
  end

  it("offers only names that can follow", function()
    assert.same({ "runs", "voltage", "volume" }, select(2, complete(session, "settings.")))
    assert.same({ "metric", "queries" }, select(2, complete(session, "mn.graph.nearest(matrix, { k = 1, ")))
  end)

  it("completes paths in strings and commands", function()
    local folder = support.folder()
    support.write(mn.folders.make(folder .. "/run 1") .. "/it's é.png", "")
    assert.equal("f('" .. folder .. "/run 1/", completed("f('" .. folder .. "/r"))
    assert.equal("f('" .. folder .. "/run 1/it\\'s é.png'", completed("f('" .. folder .. "/run 1/"))
    assert.equal(":save " .. folder .. "/run 1/", completed(":save " .. folder .. "/"))
    assert.equal("'/no/such/", completed("'/no/such/"))
  end)
end)
