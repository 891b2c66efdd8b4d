-- Crosses the genome with an earlier round's, class by class. A walk in the mate keeps the two from being the same.
local walk = require "meniscus.scripts".load("operators", "operator", "walk")

return function(genome, random, earlier)
  local mate = walk(earlier[1] and random:pick(earlier) or genome, random)
  local from_mate = random:uniform(#genome.classes, 1):lt(0.5)
  return genome:select(from_mate:where(mate.selected, genome.selected))
end
