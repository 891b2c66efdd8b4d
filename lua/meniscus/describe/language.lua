---Descriptions of images, as directions in the space that a vision-language model shares between images and text.
local encoders = require "meniscus.encoder"
local indices = require "meniscus.indices"
local notify = require "meniscus.notify"
local tensor = require "meniscus.tensor"

local language = {}

local PHRASINGS = {
  "$looks",
  "$name: $looks",
  "$about with $looks",
  "$about showing $name: $looks",
  "a photo of $looks",
  "an image of $name, which looks like $looks",
}

-- An image that is more like one of these than like any description matches none.
local FOILS = {
  "a photo of a person",
  "a photo of an animal",
}

-- A sentence may have 64 tokens.
local LONGEST_LOOKS = 160

---@param described mn.Descriptions
---@param pool mn.Pool
---@return mn.Encoder
function language.encoder(described, pool)
  return encoders.open(described.encoder, { precision = pool.options.precision })
end

---Encodes a pool, with whichever encoder it was opened.
---@param pool mn.Pool
---@param encoder mn.Encoder
---@return fun(items: mn.Indices): mn.Tensor embeddings
function language.embedder(pool, encoder)
  local features, warning = pool.native:encode(encoder, pool.view)
  if warning then
    notify("the features could not be cached: %s", warning)
  end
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

---@param task mn.DescribingTask
---@return mn.Reading
function language.read(task)
  local described, encoder = task.described, language.encoder(task.described, task.pool)
  local values = language.embedder(task.pool, encoder)(task.situation.shortlist.items):normalise()
  local texts, attributes, foils = language.vectors(described)
  local centred = texts - texts:mean(1)
  local classes = tensor.zeros(#task.classes, texts:size(2))
  for index, description in ipairs(described.classes) do
    for class = 1, #task.classes do
      if task.by_class[class] == description then
        classes[class] = centred[index]
      end
    end
  end
  return {
    values = values,
    classes = classes,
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
