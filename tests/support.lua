-- What the specs share: scratch folders, real data, and running programs.
local lfs = require "lfs"
local process = require "meniscus.host.process"

local support = {}

support.build = os.getenv("MENISCUS_BUILD") or lfs.currentdir() .. "/build"
support.program = support.build .. "/meniscus"

function support.quote(word)
  return "'" .. tostring(word):gsub("'", [['\'']]) .. "'"
end

local root = io.popen("mktemp -d"):read("l")
support.cleaner = setmetatable({}, {
  __gc = function()
    os.execute(("chmod -R u+w %s; rm -rf %s"):format(root, root))
  end,
})

local folders = 0

-- A new empty folder, removed when the run ends.
function support.folder()
  folders = folders + 1
  local folder = root .. "/" .. folders
  assert(lfs.mkdir(folder))
  return folder
end

function support.write(path, bytes)
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(bytes))
  return path
end

function support.read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read("a")
end

-- Waits until every file written so far is old enough for the cache to trust that it stays the same.
function support.settle()
  local written = lfs.attributes(support.folder(), "change")
  while os.time() < written + 2 do
    process.sleep(50)
  end
end

-- Runs a shell command, formatted with its quoted arguments. Returns { status, out, err }.
function support.shell(format, ...)
  local words = { ... }
  for i, word in ipairs(words) do
    words[i] = support.quote(word)
  end
  local log = root .. "/stderr"
  local pipe = assert(io.popen(("(%s) 2>%s </dev/null"):format(format:format(table.unpack(words)), log)))
  local out = pipe:read("a")
  local _, _, status = pipe:close()
  return { status = status, out = out, err = support.read(log) }
end

-- The same for a command that must succeed. Returns its output.
function support.must(format, ...)
  local result = support.shell(format, ...)
  assert(result.status == 0, result.err)
  return result.out
end

-- Asserts that the call raises an error with these words in it.
function support.refuses(words, work, ...)
  local done, problem = pcall(work, ...)
  assert(not done and tostring(problem):find(words, 1, true), ("expected %q, got %s"):format(words, problem))
end

-- The path of a real data set, or nil, when the spec should call pending().
function support.data(name)
  local data = os.getenv("MENISCUS_DATA")
  return data and lfs.attributes(data .. "/" .. name) and data .. "/" .. name or nil
end

return support
