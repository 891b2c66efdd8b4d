-- What `cmake --install` gives beside the library, staged with DESTDIR as a packager would.
local support = require "support"
local usage = require "meniscus.cli.usage"

describe("an installation", function()
  local prefix

  setup(function()
    local stage = support.folder()
    support.must("DESTDIR=%s cmake --install %s --prefix /opt/mine", stage, support.build)
    prefix = stage .. "/opt/mine"
  end)

  it("has a program that needs no source tree", function()
    local out = support.must("cd / && env -u MENISCUS_SOURCE %s/bin/meniscus study", prefix)
    assert.matches("pinch-off", out, 1, true)
  end)

  it("has a manual page with every command, and every option that --help lists", function()
    local page = support.read(prefix .. "/share/man/man1/meniscus.1"):gsub("\\&", ""):gsub("\\%-", "-")
    for _, name in ipairs(usage.NAMES) do
      local section = assert((page .. "\n.SS"):match('\n%.SS "meniscus ' .. name .. '"(.-\n)%.SS'), name)
      for option in usage.parser(name):get_help():gmatch("\n +(%-%-[%w-]+)") do
        assert.matches("\n.B\n" .. option, section, 1, true)
      end
    end
    assert.not_matches("--worker", page, 1, true)
  end)

  it("has docs whose links, unless into the sources, lead to installed files", function()
    for path in support.must("find %s/share/doc/meniscus -name '*.md'", prefix):gmatch("[^\n]+") do
      for link in support.read(path):gsub("```.-```", ""):gmatch("%]%(([%w./_-]+)[#)]") do
        local file <close> = io.open(path:match("^.*/") .. link)
        assert(file or link:find("^%.%./lua/"), ("%s links to %s"):format(path, link))
      end
    end
  end)

  it("completes in bash, which splits words at an equals sign", function()
    local script = [[
      . /usr/share/bash-completion/bash_completion
      __load_completion meniscus
      COMP_LINE='meniscus next pool --strategy=ma' COMP_WORDS=(meniscus next pool --strategy = ma) COMP_CWORD=5
      COMP_POINT=${#COMP_LINE}
      _meniscus meniscus
      echo "${COMPREPLY[@]}"
    ]]
    local out = support.must("PATH=%s/bin:$PATH XDG_DATA_DIRS=%s/share bash -c %s", prefix, prefix, script)
    assert.equal("margin\n", out)
  end)
end)
