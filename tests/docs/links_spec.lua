-- Every relative link in the pages leads to a file, and to a heading there if it names one.
local lfs = require "lfs"
local support = require "support"

local function prose_of(path)
  return (("\n" .. support.read(path)):gsub("\n```.-\n```", ""))
end

-- As GitHub makes them: lower case, without punctuation, and with hyphens for spaces.
local function anchors_of(path)
  local anchors = {}
  for heading in prose_of(path):gmatch("\n#+ ([^\n]+)") do
    anchors[heading:lower():gsub("[^%w _-]", ""):gsub(" ", "-")] = true
  end
  return anchors
end

describe("the links", function()
  for page in support.must("ls *.md docs/*.md docs/reference/*.md"):gmatch("[^\n]+") do
    it("in " .. page .. " resolve", function()
      local broken = {}
      for link in prose_of(page):gsub("`[^`\n]*`", ""):gmatch("%]%(([^):]+)%)") do
        local file, anchor = link:match("^([^#]*)#?(.*)$")
        local target = file == "" and page or (page:match("^.*/") or "") .. file
        if not lfs.attributes(target) or anchor ~= "" and not anchors_of(target)[anchor] then
          table.insert(broken, link)
        end
      end
      assert.same({}, broken)
    end)
  end
end)
