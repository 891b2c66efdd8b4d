-- The simulations behind assurance_bench.py. Arguments: a measure, the number of runs (if negative, so many a class),
-- and labelled sets.
-- It prints JSON: for each set, a list of each run's figures.
local Answers = require "meniscus.learning.answers"
local json = require "meniscus.host.json"
local labelled_set = require "meniscus.simulate.labelled_set"
local mn = require "meniscus"
local new_episode = require "meniscus.simulate.episode"
local outlook = require "meniscus.learning.outlook"
local review = require "meniscus.learning.review"
local split = require "meniscus.simulate.split"
local unfamiliar = require "meniscus.learning.unfamiliar"

local ROUND, MOST_ROUNDS = 5, 60
local measures = {}

local function spend(episode, labels)
  while episode.spent < math.min(labels, episode.size) do
    episode:step(nil, math.max(ROUND, episode.spent // 50 * ROUND))
  end
  return episode
end

local function of_class(set, rows, class, wanted)
  return rows:take(set.truth:take(rows):totensor():eq(class):eq(wanted and 1 or 0):nonzero())
end

local function random_labels(set, random, count)
  local episode = new_episode(set, random)
  episode:step("random", count)
  return episode
end

function measures.stop(set, random)
  local episode = new_episode(set, random)
  repeat
    episode:step(nil, ROUND)
  until outlook(episode.learner, episode.answers).enough or episode.spent >= ROUND * MOST_ROUNDS
  local labels, at_stop = episode.spent, episode:scores().macro_f1
  return { labels, at_stop, spend(episode, 3 * labels):scores().macro_f1 }
end

-- The share of the flipped labels that are in the review's top tenth.
function measures.review(set, random)
  local found = {}
  for index, episode in ipairs { spend(new_episode(set, random), 100), random_labels(set, random, 200) } do
    local true_answers, answers, flipped = episode.answers, Answers.new(), {}
    local count, classes = #true_answers.items, true_answers.classes
    for _, place in ipairs(random:sample(count, count // 20)) do
      flipped[true_answers.items[place]] = random:integer(#classes - 1)
    end
    for place, item in ipairs(true_answers.items) do
      answers:add(item, classes[(true_answers.labels[place] + (flipped[item] or 0) - 1) % #classes + 1])
    end
    found[index] = 0
    for _, suspect in ipairs(review(episode.learner, answers, count // 10)) do
      found[index] = found[index] + (flipped[suspect.item] and 1 or 0) / (count // 20)
    end
  end
  return found
end

-- Held-out novelty, and whether each image is of the class that was left out of the pool or only of its labels.
function measures.novelty(set, random, run)
  local class, training, test = (run - 1) % #set.classes + 1, split(set, random)
  local known = of_class(set, training, class, false)
  local all = mn.indices.concat { known, of_class(set, training, class, true) }
  local absent = spend(new_episode(set, random, nil, known, test), 40)
  local unlabelled = new_episode(set, random, nil, all, test)
  unlabelled:tell(absent.answers.items)
  local result = { new = set.truth:take(test):totensor():eq(class):totable() }
  for name, episode in pairs { absent = absent, unlabelled = unlabelled } do
    local model = episode.learner:classifier(episode.answers):model()
    result[name] = select(2, model:predict(set.pool:features(set.items:take(test)))):reshape(-1):totable()
  end
  local late = spend(absent, 200).learner:classifier(absent.answers):model()
  result.late = select(2, late:predict(set.pool:features(set.items:take(test)))):reshape(-1):totable()
  local group = unfamiliar(unlabelled.learner, unlabelled.answers)[1]
  result.purity = group and group:totensor():gt(#known):mean() or 0
  return result
end

-- The labels until a class that is cut down to 1% of the pool is first met, and what random picks take on average.
function measures.rare(set, random, run)
  local class, training, test = (run - 1) % #set.classes + 1, split(set, random)
  local common = of_class(set, training, class, false)
  local members = of_class(set, training, class, true)
  local rare = members:take(random:sample(#members, (#common + 49) // 99))
  local pool = mn.indices.concat { common, rare }
  local episode = new_episode(set, random, nil, pool:take(random:permutation(#pool)), test)
  while true do
    local before = episode.spent
    for place, name in ipairs(episode:step(nil, ROUND)) do
      if name == set.classes[class] then
        return { before + place, (#pool + 1) / (#rare + 1) }
      end
    end
  end
end

local results = {}
for index = 3, #arg do
  local set, runs = labelled_set(arg[index], {}), {}
  for run = 1, tonumber(arg[2]) > 0 and tonumber(arg[2]) or -tonumber(arg[2]) * #set.classes do
    runs[run] = measures[arg[1]](set, mn.random(run), run)
  end
  results[index - 2] = runs
end
print(json.encode(results))
