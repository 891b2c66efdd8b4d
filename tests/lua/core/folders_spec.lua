local lfs = require "lfs"
local mn = require "meniscus"
local support = require "tests.support"

local script = support.write(
  support.folder() .. "/s.lua",
  [[local folders = require "meniscus.folders" io.write(folders.cache(), " ", folders.data(), " ", folders.models())]]
)

local function folders(variables)
  return support.shell("env -i " .. variables .. " %s run %s", support.program, script)
end

describe("the user's folders", function()
  it("follow our variables, then XDG's, then HOME", function()
    assert.equal(
      "/h/.cache/meniscus /h/.local/share/meniscus /h/.local/share/meniscus/models",
      folders("HOME=/h MENISCUS_CACHE=").out
    )
    local xdg = "HOME=/h XDG_CACHE_HOME=/c XDG_DATA_HOME=/d"
    assert.equal("/c/meniscus /d/meniscus /d/meniscus/models", folders(xdg).out)
    assert.equal("/x /d/meniscus /y", folders(xdg .. " MENISCUS_CACHE=/x MENISCUS_MODELS=/y").out)
    assert.matches("set HOME or MENISCUS_CACHE", folders("").err)
  end)

  it("are made with those above them", function()
    assert.equal("directory", lfs.attributes(mn.folders.make(support.folder() .. "/a/b"), "mode"))
  end)
end)
