---The library, as in `local mn = require "meniscus"`. Each module loads when it is first used.
---@class mn
---@field image mn.image
---@field view mn.view
---@field droplets mn.droplets
---@field shadowgraph mn.shadowgraph
---@field tensor mn.tensor
---@field indices mn.indices
---@field random mn.random
---@field graph mn.graph
---@field layout mn.layout
---@field plot mn.plot
---@field archive mn.archive
---@field encoder mn.encoder
---@field folders mn.folders
---@field help mn.help
local mn = {}

return setmetatable(mn, {
  __index = function(_, name)
    mn[name] = require("meniscus." .. name)
    return mn[name]
  end,
})
