---@meta meniscus.layout

---Two-dimensional layouts of points with many coordinates.
---@class mn.layout
local layout = {}

---@class mn.layout.Options
---@field neighbours? integer how many each point tries to keep near; 15 unless given
---@field seed? integer 1 unless given

---Places points in a plane so that neighbours stay together, in the manner of UMAP.
---Only nearness has meaning: the sizes of clusters and the gaps between them have little.
---```lua
---print(mn.layout.embed(mn.tensor { { 0, 0, 1 }, { 0, 1, 1 }, { 9, 9, 0 }, { 9, 8, 0 } }))
---```
---@param points mn.Tensor|number[][] a row for each point
---@param options? mn.layout.Options
---@return mn.Tensor plane a row of two coordinates for each point
function layout.embed(points, options) end

return layout
