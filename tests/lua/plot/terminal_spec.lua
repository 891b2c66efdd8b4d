local support = require "support"

local FIGURE = 'require("meniscus").plot.lines({ 1, 3, 2 }):show()'

local function script(code)
  return support.write(support.folder() .. "/show.lua", code)
end

-- What a script writes to a pseudo-terminal of 60 columns and 20 rows, with only these variables set.
local function shown(variables, code)
  local command = ("stty cols 60 rows 20; env -i %s %s run %s")
    :format(variables, support.quote(support.program), script(code or FIGURE))
  return support.shell("script -qec %s /dev/null", command).out
end

local function block_rows(output)
  local rows = {}
  for line in output:gsub("\27%[[%d;]*m", ""):gmatch("([^\r\n]+)") do
    rows[#rows + 1] = utf8.len(line)
  end
  return rows
end

describe("a picture in the terminal", function()
  it("uses the protocol of the terminal that the environment names", function()
    assert.matches("^\27_Ga=T,f=32,", shown("TERM=xterm-kitty"))
    assert.matches("^\27%]1337;File=", shown("TERM=xterm-256color TERM_PROGRAM=iTerm.app LC_TERMINAL=iTerm2"))
    assert.matches("^\27P[%d;]*q.*\27\\", shown("TERM=foot"))
  end)

  it("falls back to half blocks, fitted to the window", function()
    local output = shown("TERM=xterm-256color")
    assert.truthy(output:find("▀") or output:find("▄"))
    local rows = block_rows(output)
    assert.equal(18, #rows)
    assert.near(18 * 2 * 680 / 420, rows[1], 1)
  end)

  it("uses half blocks inside tmux, unless told otherwise", function()
    assert.equal(18, #block_rows(shown("TERM=xterm-kitty TMUX=/tmp/tmux,1,0")))
    assert.matches("^\27P", shown("TERM=xterm-kitty TMUX=/tmp/tmux,1,0 MENISCUS_GRAPHICS=sixel"))
    assert.matches('did you mean "sixel"', shown("MENISCUS_GRAPHICS=sixl"))
  end)

  it("shows a 12-bit image in its true shade", function()
    local output = shown("TERM=xterm-256color COLORTERM=truecolor MENISCUS_GRAPHICS=blocks", [[
      local mn = require "meniscus"
      mn.plot.show(mn.image.from_tensor(mn.tensor.full({ 2, 2 }, 3212), "u16"))]])
    assert.matches("8;2;200;200;200", output, 1, true)
  end)

  it("is only described where standard output is not a terminal", function()
    local output = support.must("MENISCUS_GRAPHICS=kitty %s run %s", support.program, script(FIGURE))
    assert.equal("mn.Figure: 1 line through 3 points (680 × 420)\n", output)
  end)

  it("leaves no thread behind, since workers are forked later", function()
    for _, protocol in ipairs { "kitty", "iterm2", "sixel", "blocks" } do
      assert.matches("new threads: 0", shown("MENISCUS_GRAPHICS=" .. protocol, ([[
        local function threads() return io.open("/proc/self/status"):read("a"):match("Threads:%%s*(%%d+)") end
        local before = threads()
        %s
        print("new threads: " .. threads() - before)]]):format(FIGURE)):sub(-40))
    end
  end)
end)
