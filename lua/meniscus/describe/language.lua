---Descriptions of images, as directions in the space that a vision-language model shares between images and text.
local encoders = require "meniscus.encoder"
local indices = require "meniscus.indices"
local projection = require "meniscus.learning.projection"
local random = require "meniscus.random"
local tensor = require "meniscus.tensor"

local language = {}

local PHRASINGS = { "$name: $looks", "$about with $looks", "$about showing $name: $looks", "a photo of $looks" }

-- An image that is more like one of these than like any description matches none.
local FOILS = { "a page of text", "a screenshot", "a chart", "a cartoon", "a blank image" }
for subject in ("a person,an animal,a plant,food,a vehicle,a building,a landscape,a room"):gmatch("[^,]+") do
  FOILS[#FOILS + 1] = "a photo of " .. subject
end

local COMPONENTS, FLOOR_COMPONENT, COVARIANCE_SAMPLE = 48, 11, 512
local SEEN_SHARE, SEEN_SELECTIVITY = 0.3, 4

-- A sentence may have 64 tokens.
local LONGEST_LOOKS = 160

---@param described mn.Descriptions
---@param pool mn.Pool
---@return mn.Encoder
function language.encoder(described, pool)
  return encoders.open(described.encoder, { precision = pool:open_encoder():precision() })
end

---Encodes a pool a second time, whichever encoder it was opened with.
---@param pool mn.Pool
---@param encoder mn.Encoder
---@return fun(items: mn.Indices): mn.Tensor embeddings
function language.embedder(pool, encoder)
  local features = require "meniscus.pool.features"(pool, encoder)
  local width = encoder:blocks()[1].width
  return function(items)
    return features:take(items):slice(2, 1, width)
  end
end

---A class's phrases, joined into as few lists as the encoder can read whole.
---@param described mn.Descriptions
---@param class mn.Description
---@return string[]
local function looks_of(described, class)
  local lists = {}
  for _, attribute in ipairs(class.attributes) do
    local phrase, last = described.phrases[attribute], lists[#lists]
    if last and #last + #phrase < LONGEST_LOOKS then
      lists[#lists] = last .. ", " .. phrase
    else
      lists[#lists + 1] = phrase
    end
  end
  return lists[1] and lists or { class.label }
end

---@param described mn.Descriptions
---@return mn.Tensor classes the mean of each one's phrasings, at unit length
---@return mn.Tensor? attributes
---@return mn.Tensor foils
function language.vectors(described)
  local encoder, about = encoders.text(described.encoder), described.about or "a photo"
  local sentences, owners, phrases = {}, {}, {}
  for index, class in ipairs(described.classes) do
    for _, looks in ipairs(looks_of(described, class)) do
      for _, phrasing in ipairs(PHRASINGS) do
        sentences[#sentences + 1] = phrasing:gsub("%$(%l+)", { about = about, name = class.label, looks = looks })
        owners[#sentences] = index
      end
    end
  end
  for index, phrase in ipairs(described.phrases) do
    phrases[index] = about .. " with " .. phrase
  end
  local members = indices(owners):one_hot(#described.classes)
  local classes = members:matmul(encoder:embed(sentences):normalise(), { transpose = "left" })
  return classes:normalise(), phrases[1] and encoder:embed(phrases):normalise(), encoder:embed(FOILS):normalise()
end

---Moves each direction towards the examples of another process's classes, as far as they are described like it.
---@param directions mn.Tensor
---@param described mn.Descriptions
---@return mn.Tensor
local function add_seen(directions, described)
  local means, seen = {}, {}
  for index, class in ipairs(described.classes) do
    if class.seen then
      means[#means + 1], seen[#seen + 1] = class.seen, index
    end
  end
  if not seen[1] then
    return directions
  end
  local examples, units = tensor(means), directions:normalise()
  local likeness = units:matmul(units:take(seen), { transpose = "right" }):maximum(0) ^ SEEN_SELECTIVITY
  return directions + SEEN_SHARE * likeness:matmul((examples - examples:mean(1)):normalise())
end

---Damps the few ways in which the pool varies most, such as its lighting, which would sway every description.
---@param directions mn.Tensor
---@param values mn.Tensor
---@return mn.Tensor
local function whiten(directions, values)
  local sample = values:take(random(0):sample(#values, math.min(#values, COVARIANCE_SAMPLE)))
  local variances, axes, floor = projection.principal_axes(sample - sample:mean(1), COMPONENTS, FLOOR_COMPONENT)
  local damping = 1 - (floor / variances):sqrt()
  return directions - (directions:matmul(axes) * damping):matmul(axes, { transpose = "right" })
end

---@param task mn.DescribingTask
---@return mn.Reading
function language.read(task)
  local described, encoder = task.described, language.encoder(task.described, task.pool)
  local values = language.embedder(task.pool, encoder)(task.situation.shortlist.items):normalise()
  local texts, attributes, foils = language.vectors(described)
  return {
    values = values,
    classes = whiten(add_seen(texts - texts:mean(1), described), values),
    attributes = attributes,
    parts = {
      prior_encoder = encoder:name(),
      prior_encoder_weights = encoder:weights(),
      prior_precision = encoder:precision(),
      text_vectors = tensor.concat({ texts, tensor.zeros(#texts, 1) }, 2),
      foils = tensor.concat({ foils, tensor.zeros(#foils, 1) }, 2),
    },
  }
end

return language
