-- Runs every Lua example: those in comments each by itself, and those of a page one after another, as if they were
-- pasted into the REPL. In a page, a comment before a block changes that:
--   <!-- file: mine.lua -->   the block, in any language, is saved under this name
--   <!-- fragment -->         the block is not run
local embedded = require "meniscus.host.embedded"
local support = require "support"

local PLAYER = support.write(support.folder() .. "/player.lua", [[
  mn, help = require "meniscus", require "repl.commands".help
  local session = require "repl.session".new(_G)
  for _, block in ipairs { dofile(arg[1]) } do
    if block.file then
      mn.folders.make(block.file:match("^(.*)/") or ".")
      assert(io.open(block.file, "w")):write(block.code):close()
    else
      require "repl.display".show(session:run(block.code, block.path, block.line))
    end
  end
  session:close()
]])

local function blocks_of(text, path)
  local blocks = {}
  for start, language, code in text:gmatch("()```(%w*)\n(.-)```") do
    local before, lines = text:sub(1, start - 1):gsub("\n", "\n")
    local note = before:match("<!%-%- ([^\n]-) %-%->%s*$") or ""
    local file = note:match("^file: (.+)")
    if file or language == "lua" and note ~= "fragment" then
      blocks[#blocks + 1] = { code = code, path = path, line = lines + 2, file = file }
    end
  end
  return blocks
end

local function assert_runs(blocks)
  local entries, home = {}, support.folder()
  for i, block in ipairs(blocks) do
    entries[i] = ("{ code = %q, path = %q, line = %d, file = %q }")
      :format(block.code, block.path, block.line, block.file)
  end
  local list = support.write(home .. "/blocks.lua", "return " .. table.concat(entries, ",\n"))
  local result = support.shell("cd %s && XDG_DATA_HOME=%s MENISCUS_CACHE=%s %s run %s %s", support.folder(), home,
    home .. "/cache", support.program, PLAYER, list)
  assert.equal(0, result.status, result.err)
end

describe("the example", function()
  for _, path in ipairs(embedded.list("")) do
    local comments = embedded.read(path):gsub("[^\n]+", function(line)
      return line:match("^%s*%-%-%-(.*)") or ""
    end)
    for _, block in ipairs(path:find("/.*%.lua$") and blocks_of(comments, path) or {}) do
      it(("at %s:%d runs"):format(path, block.line), function()
        assert_runs { block }
      end)
    end
  end

  for path in support.must("ls README.md docs/*.md"):gmatch("[^\n]+") do
    local blocks = blocks_of(support.read(path), path)
    if blocks[1] then
      it("in " .. path .. " runs", function()
        assert_runs(blocks)
      end)
    end
  end
end)
