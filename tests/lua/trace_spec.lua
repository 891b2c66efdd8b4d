local support = require "support"
local trace = require "meniscus.trace"

local function message_of(source, path)
  return select(2, xpcall(assert(load(source, "@" .. (path or "mine.lua"))), trace.locate))
end

describe("trace.locate", function()
  it("puts the user's line before the library's refusal", function()
    assert.equal("mine.lua:2: no", message_of('\nrequire "meniscus.fail"("no")'))
    assert.equal("lua/mine.lua:1: no", message_of('require "meniscus.fail"("no")', "lua/mine.lua"))
  end)

  it("replaces a position inside the library", function()
    assert.matches("^mine.lua:1: attempt to index", message_of('require "meniscus.spelling".nearest("a", { true })'))
  end)

  it("gives the innermost position, once", function()
    assert.equal("my file.lua:2: no", message_of('local function f()\nerror("no")\nend\nf()', "my file.lua"))
    assert.equal("mine.lua:2: no", message_of('coroutine.wrap(function()\nerror("no")\nend)()'))
    assert.equal("other.lua:7: no", message_of('error("other.lua:7: no", 0)'))
  end)

  it("takes no other text for a position", function()
    assert.equal("mine.lua:1: at 10:30: no", message_of('error("at 10:30: no", 0)'))
  end)

  it("gives the bare message when no frame is the user's", function()
    local run = coroutine.wrap(xpcall)
    assert.same({ false, "no" }, { run(require "meniscus.fail", trace.locate, "no") })
  end)

  it("describes errors that are not strings", function()
    assert.equal("mine.lua:1: 42", message_of("error(42)"))
    assert.equal("mine.lua:1: no", message_of('error { message = "no" }'))
    assert.equal("mine.lua:1: no", message_of('error(setmetatable({}, { __tostring = function() return "no" end }))'))
    assert.equal("mine.lua:1: an error was raised with no message", message_of("error()"))
  end)

  it("adds the traceback when MENISCUS_TRACE is set", function()
    local script = support.write(support.folder() .. "/a.lua", 'print(xpcall(error, require "meniscus.trace".locate))')
    assert.matches("stack traceback", support.must("MENISCUS_TRACE=1 %s run %s", support.program, script))
  end)
end)
