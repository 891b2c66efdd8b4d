-- Small pools and tables for the specs.
local mn = require "meniscus"
local support = require "support"

local fixtures = {}

-- A folder of simulated frames in class folders. Returns it, and the classes by name.
function fixtures.frames(count, seed)
  local folder, classes = support.folder(), {}
  for _, frame in ipairs(mn.droplets.write(folder, { count = count, seed = seed })) do
    classes[frame.file] = frame.class
  end
  return folder, classes
end

-- Points around three centres, `gap` apart, and their classes "a", "b" and "c".
function fixtures.blobs(count, gap, seed)
  local classes = {}
  for row = 1, count do
    classes[row] = (row - 1) % 3 + 1
  end
  classes = mn.indices(classes)
  return classes:one_hot(5) * gap + mn.random(seed or 1):normal(count, 5), classes:lookup { "a", "b", "c" }
end

-- A project's labels, by class.
function fixtures.counts(project)
  local counts = {}
  for _, class in ipairs(project:status().classes) do
    counts[class.name] = class.labels
  end
  return counts
end

function fixtures.file(name, bytes)
  return support.write(support.folder() .. "/" .. name, bytes)
end

-- The same points as an unlabelled .npy pool. Returns its path and the classes.
function fixtures.table(count, gap, seed)
  local rows, classes = fixtures.blobs(count, gap, seed)
  local path = support.folder() .. "/rows.npy"
  rows:save(path)
  return path, classes
end

-- Runs a function and returns what it wrote to standard error, then its results.
function fixtures.notices(work, ...)
  local written, stderr = {}, io.stderr
  rawset(io, "stderr", {
    write = function(_, ...)
      written[#written + 1] = table.concat { ... }
    end,
  })
  local results = table.pack(pcall(work, ...))
  rawset(io, "stderr", stderr)
  assert(results[1], results[2])
  return table.concat(written), table.unpack(results, 2, results.n)
end

-- Asserts that a function fails with a message that holds these words.
function fixtures.refused(words, work, ...)
  local done, problem = pcall(fixtures.notices, work, ...)
  assert(not done, "it did not fail; expected: " .. words)
  assert(tostring(problem):find(words, 1, true), ("expected: %s\n     got: %s"):format(words, problem))
end

return fixtures
