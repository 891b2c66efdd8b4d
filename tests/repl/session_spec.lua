local support = require "support"

local function repl(input, folder)
  folder = folder or support.folder()
  return support.shell("cd %s && %s <%s", folder, support.program, support.write(support.folder() .. "/input", input))
end

local function assert_prints(expected, input)
  assert.same({ status = 0, out = expected, err = "" }, repl(input))
end

describe("the REPL without a terminal", function()
  it("prints expressions, keeps the last in _, and hides one that ends in a semicolon", function()
    assert_prints("2\n7\n1\tnil\tx\n4\n", "1 + 1\n_ * 3;\n_ + 1 -- seven\n1, nil, 'x'\nx = 3; x + 1\n")
  end)

  it("reads on while an entry is unfinished", function()
    assert_prints("3\n1\na\nb\n5\n",
      "1 +\n2\nfor i = 1, 1 do\nprint(i)\nend\n[[a\nb]]\nfunction(x)\nreturn x end;\n_(5)")
  end)

  it("shares locals with closures, and hides an old one as a file would", function()
    assert_prints("1\n6\n7\t0\nnil\n", [[
local n = 0
local function count() n = n + 1 return n end
count()
n = 5
count()
local n = n - 6
count(), n
rawget(_G, "n")]])
  end)

  it("keeps more locals than one function may have", function()
    local lines = {}
    for i = 1, 300 do
      lines[i] = ("local v%d = %d"):format(i, i)
    end
    assert_prints("301\n", table.concat(lines, "\n") .. "\nv1 + v300")
  end)

  it("keeps constants constant, and closes variables at the end", function()
    local result = repl([[
local limit <const>, other = 5, 6
limit = 1
local function closer(name) return setmetatable({}, { __close = function() print(name) end }) end
local a <close> = closer "a"
local b <close> = closer "b"
limit + other]])
    assert.equal("11\nb\na\n", result.out)
    assert.equal("stdin:2: attempt to assign to const variable 'limit'\n", result.err)
  end)

  it("goes on when a global hides one of Lua's own", function()
    assert_prints('{ "crack", 1 }\n2\n',
      "type, table = 'crack', 1\n{ type, table }\nshared = 2\nload 'return shared' ()")
  end)

  it("keeps what the statements before a failure did", function()
    assert.same({ status = 1, out = "1\n", err = "stdin:1: no\n" }, repl("local a = 1; error 'no'\na"))
  end)

  it("points at the user's line", function()
    assert.matches("^stdin:3: no help on", repl("\n\nmn.help 'qqqq'").err)
    assert.equal("stdin:1: unexpected symbol near '*'\n", repl("1 + * 2").err)
    assert.matches("^stdin:1: unfinished string", repl("'open\n").err)
    assert.matches("^stdin:1: 'end' expected", repl("do").err)
  end)

  it("runs shell commands in order, and fails with them", function()
    assert.same({ status = 1, out = "1\n2\n", err = "the command ended with status 3\n" }, repl("1\n!echo 2\n!exit 3"))
  end)

  it("gives help on names, values and words", function()
    for _, entry in ipairs { "?folders.make", "f=mn.folders.make\n?f", "help(mn.folders.make)", "??missing folders" } do
      assert.matches("mn.folders.make(path)", repl(entry).out, 1, true)
    end
    assert.matches(":save FILE", repl("help").out)
  end)

  it("saves what succeeded as a script that prints the same", function()
    local folder = support.folder()
    local session = repl([[
local show = { 1, 2 } -- the name that the script would have used
error "left out"
#show + 1;
_ * 2 -- a comment
(print)("call")
!mkdir -p made
{ show = show }
:save saved.lua]], folder)
    local expected = "6\ncall\n{ show = { 1, 2 } }\n"
    assert.equal(expected .. "Saved. To run it: meniscus run saved.lua\n", session.out)
    local replay = support.must("cd %s && rmdir made && %s run saved.lua && rmdir made", folder, support.program)
    assert.equal(expected, replay)
    assert.matches("exists already", repl(":save saved.lua", folder).err)
  end)
end)
