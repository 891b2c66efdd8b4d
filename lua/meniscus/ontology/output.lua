local fail = require "meniscus.fail"
local files = require "meniscus.host.files"
local lfs = require "lfs"
local spare = require "meniscus.disk.spare"

---Saves an ontology in the syntax that a file's name asks for.
local output = {}

local MARK = "# Written by Meniscus.\n"
local OTHER_FORMATS = " csv tsv xlsx rdf xml owx ofn omn nt json jsonld yaml lua mat npy png svg html pdf "

local function ending_of(path)
  local ending = path:lower():match("%.(%w+)$") or ""
  if OTHER_FORMATS:find(" " .. ending .. " ", 1, true) then
    fail("cannot write .%s; choose .ttl for Turtle, or .txt for Meniscus's notation", ending)
  end
  return ending
end

---Refuses a command's output path before the work starts. What someone else wrote holds more than a copy would, such
---as comments and axioms, so it is never replaced.
---@param path string
---@param input string the ontology that the command reads
function output.check(path, input)
  ending_of(path)
  local facts, folder = lfs.attributes(path), path:match("^(.*/)") or "."
  if facts and files.resolve(path) == files.resolve(input) then
    fail("%s is the ontology that is being read; choose another name", path)
  elseif facts and facts.mode == "directory" then
    fail("%s is a folder; name a file", path)
  elseif not facts and not files.is_writable(folder) then
    fail("cannot write %s: its folder is missing or read-only", path)
  end
  spare(path, MARK, "an ontology that Meniscus wrote")
end

---@param ontology mn.Ontology
---@param path string
function output.save(ontology, path)
  local ending = ending_of(path)
  files.save(path, MARK .. ((ending == "ttl" or ending == "owl") and ontology:turtle() or ontology:text()))
end

return output
