-- What the specs of tiny and real towers share.
local mn = require "meniscus"

local checks = { SENTENCE = "A photo of a long, thin hairline crack." }

-- Asserts that eight evenly spaced features are those that transformers gives.
function checks.sampled(vector, expected, tolerance)
  local distance = (vector:reshape(8, -1):slice(2, 1, 1):reshape(8) - mn.tensor(expected)):abs():max()
  assert(distance < tolerance, ("a feature is off by %g"):format(distance))
end

function checks.cosine(first, second)
  return (first:reshape(1, -1):normalise(2) * second:reshape(1, -1):normalise(2)):sum()
end

-- An image's first block, and the encoder.
function checks.pooled(name, image, precision)
  local encoder = mn.encoder.open(name, { precision = precision })
  return encoder:encode(image):slice(1, 1, encoder:blocks()[1].width), encoder
end

return checks
