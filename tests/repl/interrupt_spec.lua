local Terminal = require "terminal"
local support = require "support"

describe("Ctrl-C in the REPL", function()
  local terminal
  before_each(function()
    terminal = Terminal.open()
    terminal:press("local kept = 'still here' function spin() print 'busy' while true do end end", "Enter")
    terminal:await("\nmn> local.*\nmn>$")
  end)
  after_each(function()
    local _ <close> = terminal
  end)

  local function start(source)
    terminal:paste(source)
    terminal:press("Enter")
    terminal:await("\nbusy$")
  end

  local function assert_stops()
    terminal:press("C-c")
    terminal:await("interrupted\n[(%d. s)\n]*mn>$")
    terminal:press("kept", "Enter")
    terminal:answers("still here")
  end

  it("drops the line at the prompt", function()
    terminal:press("kept = nil", "C-c")
    terminal:await("nil\nmn>$")
    terminal:press("kept", "Enter")
    terminal:answers("still here")
  end)

  for _, case in ipairs {
    { "a loop", "spin()" },
    { "a pcall loop", "while true do pcall(spin) end" },
    { "nested coroutines", "while true do coroutine.resume(coroutine.create(coroutine.wrap(spin))) end" },
    { "a pcall loop in a coroutine", "coroutine.wrap(function() while true do pcall(spin) end end)()" },
    { "a long native call", "local p = mn.random(1):normal(1000000, 8) print 'busy' mn.graph.nearest(p)" },
    { "a wait for input", "print 'busy' io.read()" },
    { "cleanup that never ends", [[do
        local _ <close> = setmetatable({}, { __close = function() while true do pcall(function() end) end end })
        spin()
      end]] },
  } do
    it("stops " .. case[1], function()
      start(case[2])
      assert_stops()
    end)
  end

  it("lets cleanup in C and in Lua finish", function()
    start([[do
      local file <close> = io.open("log", "w")
      local _ <close> = setmetatable({}, { __close = function() for i = 1, 3 do file:write(i) end end })
      pcall(spin)
      file:write("went on")
    end]])
    assert_stops()
    assert.equal("123", support.read(terminal.folder .. "/log"))
  end)

  it("keeps the session when pressed again and again during a call that cannot stop", function()
    -- Closing a pipe ends `cat`, then waits for the rest of the command, and goes on waiting after a signal.
    start([[io.popen("trap '' INT; cat; echo busy; until [ -e done ]; do sleep 0.1; done", "w"):close()]])
    terminal:press("C-c")
    terminal:await("%^C")
    os.execute("sleep 2") -- the time after which a script would be ended
    terminal:press("C-c")
    terminal:await("Stopping when this step ends")
    support.write(terminal.folder .. "/done", "")
    terminal:await("interrupted\n[(%d. s)\n]*mn>$")
    terminal:press("kept", "Enter")
    terminal:answers("still here")
  end)
end)
