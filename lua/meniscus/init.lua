---The library, as in `local mn = require "meniscus"`. Each module loads when it is first used.
---@class mn
---@field open fun(path: string, options?: mn.ProjectOptions): mn.Project
---@field cut fun(source: string, options: mn.CutOptions): mn.Cut
---@field simulate fun(set: string|mn.Pool, options?: mn.SimulateOptions): mn.Comparison
---@field study fun(name: string, options?: mn.StudyOptions): string
---@field episode fun(set: string|mn.Pool, options?: mn.EpisodeOptions): mn.Episode
---@field replicate fun(count: integer, work: function, options?: mn.ReplicateOptions): any[]
---@field check fun(script: mn.Strategy|mn.Reward|mn.State|mn.Operator): mn.Findings
---@field pool mn.pool
---@field model mn.model
---@field map mn.map
---@field statistics mn.statistics
---@field image mn.image
---@field view mn.view
---@field droplets mn.droplets
---@field shadowgraph mn.shadowgraph
---@field micrographs mn.micrographs
---@field tensor mn.tensor
---@field indices mn.indices
---@field random mn.random
---@field graph mn.graph
---@field mlp mn.mlp
---@field replay mn.replay
---@field dqn mn.dqn
---@field mcral mn.mcral
---@field gcn mn.gcn
---@field ontology mn.ontology
---@field zsl mn.zsl
---@field layout mn.layout
---@field plot mn.plot
---@field archive mn.archive
---@field encoder mn.encoder
---@field folders mn.folders
---@field help mn.help
local mn = {}

---@param name any
local function refuse(name)
  local names = require "meniscus.lists".field(require "meniscus.help.catalogue".types.mn.members, "key")
  require "meniscus.fail"('mn has no "%s"%s', name, require "meniscus.spelling".hint(name, names))
end

return setmetatable(mn, {
  __index = function(_, name)
    local found, module = pcall(require, "meniscus." .. tostring(name))
    if not found and module:find(("module 'meniscus.%s' not found"):format(name), 1, true) then
      refuse(tostring(name))
    end
    mn[name] = found and module or error(module, 0)
    return module
  end,
})
