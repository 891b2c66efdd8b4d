-- Holds the library's exports, its comments and docs/reference to each other.
local catalogue = require "meniscus.help.catalogue"
local lfs = require "lfs"
local mn = require "meniscus"
local peek = require "meniscus.help.peek"
local support = require "support"

-- A module's table, or the methods of a native object. A class that is private to a Lua file has neither, but there
-- the comments are read from the very lines that define its functions.
local function exports_of(class)
  if class.path:find("^runtime/stubs/") then
    require(support.read(class.path):match("@meta (%S+)"))
  end
  return class.module and require(class.module) or debug.getregistry()[class.name]
end

describe("the reference", function()
  for _, class in ipairs(catalogue.public) do
    it("has just the functions that " .. class.name .. " has", function()
      local exports, known, faults = exports_of(class), {}, {}
      for _, member in ipairs(class.members) do
        known[member.key] = true
      end
      for _, member in ipairs(catalogue.members(class)) do
        known[member.key] = true
        local is_native = member.is_method and member.path:find("^runtime/stubs/")
        local value = class.name == "mn" and mn[member.key] or peek.field(exports, member.key)
        if (exports or is_native) and member.kind == "function" and not value then
          table.insert(faults, member.name .. " does not exist")
        elseif member.kind == "function" and member.text == "" then
          table.insert(faults, member.name .. " has no description")
        end
      end
      for _, fields in ipairs(class.name ~= "mn" and peek.tables(exports) or {}) do
        for key, value in pairs(fields) do
          if type(value) == "function" and not known[key] and not key:find("^__") then
            table.insert(faults, key .. " is not documented")
          end
        end
      end
      assert.equal("", table.concat(faults, "; "))
    end)
  end

  it("has no two types of one name, which help would mix", function()
    local twice = support.must([[grep -rhE '^---@(class|alias) ' lua | grep -oE '^[^ ]+ [^ :]+' | sort | uniq -d]])
    assert.equal("", twice)
  end)

  it("describes each of mn's fields", function()
    for _, member in ipairs(catalogue.members(catalogue.types.mn)) do
      assert.not_equal("", catalogue.member(catalogue.types.mn, member.key).text, member.name)
    end
  end)

  it("is current in docs/reference (if not, run ./dev reference)", function()
    local pages = require "meniscus.help.reference".pages()
    for name in lfs.dir("docs/reference") do
      if name:find("%.md$") then
        assert.is_true(pages[name] == support.read("docs/reference/" .. name), name .. " is out of date")
        pages[name] = nil
      end
    end
    assert.is_nil(next(pages), "a page is missing")
  end)
end)
