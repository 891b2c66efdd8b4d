-- Finds an imported ontology on the disk. Nothing is ever fetched.
local Source = require "meniscus.ontology.source"
local lfs = require "lfs"
local vocabulary = require "meniscus.ontology.owl.vocabulary"
local xml = require "meniscus.host.xml"

local ENDINGS = { "", ".owl", ".ttl", ".rdf", ".owx", ".ofn", ".omn", ".nt", ".xml" }

local function is_file(path)
  return lfs.attributes(path, "mode") == "file"
end

---The places that a folder's catalog, as Protégé writes it, gives for an IRI.
local function catalogued(folder, iri)
  local path, places = folder .. "catalog-v001.xml", {}
  if is_file(path) then
    local source = Source.read(path)
    local next_element = source:parsed(xml.elements(source.text))
    for element in function() return { next_element() } end do
      local attributes = {}
      for place = 4, #element, 2 do
        attributes[element[place]] = element[place + 1]
      end
      if not element[1] then
        break
      elseif element[1] == "uri" and attributes.name and attributes.name:gsub("^duplicate:", "") == iri then
        places[#places + 1] = attributes.uri
      end
    end
  end
  return places
end

---A file in the folder that is named like the IRI's last part, whatever its letter case and ending.
local function sibling(folder, iri)
  local stem, by_name = vocabulary.last_part(iri):lower(), {}
  local listed, entries, state = pcall(lfs.dir, folder .. ".")
  if listed then
    for name in entries, state do
      by_name[name:lower()] = by_name[name:lower()] and by_name[name:lower()] < name and by_name[name:lower()] or name
    end
  end
  for _, start in ipairs { stem, stem:match("^(.+)%.%a+$") } do
    for _, ending in ipairs(ENDINGS) do
      local name = by_name[start .. ending]
      if name and is_file(folder .. name) then
        return folder .. name
      end
    end
  end
end

---@param iri string
---@param folders string[] each empty, or ending in a slash
---@return string? path
return function(iri, folders)
  for _, folder in ipairs(folders) do
    for _, place in ipairs(catalogued(folder, iri)) do
      local path = vocabulary.unescape(place):gsub("\\", "/"):gsub("^file:/+", "/")
      path = path:find("^/") and path or folder .. path
      -- A catalog may hold the paths of another machine.
      path = is_file(path) and path or sibling(folder, place)
      if path then
        return path
      end
    end
  end
  return sibling(folders[1], iri) or sibling(folders[2], iri)
end
