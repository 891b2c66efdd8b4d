---Says whether more labels are likely to help, and which classes are weak.
---
---Learning slows down. So if the second half of the labels changed few of the pool's answers, many more will not add
---much. That needs no test labels, and it is no estimate of accuracy.
local Classifier = require "meniscus.learning.classifier"
local novelty = require "meniscus.learning.novelty"
local random = require "meniscus.random"
local statistics = require "meniscus.statistics"
local tensor = require "meniscus.tensor"
local text = require "meniscus.text"
local unfamiliar = require "meniscus.learning.unfamiliar"

---Whether to go on labelling. It is plain data, and holds no claim of accuracy, which only an audit can make.
---@class mn.Outlook
---@field enough boolean more labels are unlikely to help much
---@field words string the advice, in a sentence or two
---@field weak { class: string, why: string }[] the weakest first; `why` is a phrase such as "has only 2 labels"

local FEWEST_IN_ALL, FEWEST_IN_CLASS = 20, 3
local WEAK_F1 = 0.8

-- Images that are truly in between change sides however many labels there are, so more change is allowed with more.
local SETTLED_PER_ROOT, MOST_SETTLED = 0.005, 0.12

local FEWEST_MISSED = 5

---The classifier of the first half of each class's labels.
---@param learner mn.Learner
---@param situation mn.Situation
---@param classes string[]
---@return mn.RidgeClassifier
local function halfway(learner, situation, classes)
  local given = situation.labels:one_hot(#classes)
  local kept = (given:cumsum(1):le((given:sum(1) / 2):ceil()) * given):any(2):nonzero()
  local half = { shortlist = situation.shortlist, labelled = situation.labelled:take(kept) }
  half.labels = situation.labels:take(kept)
  local answers = { items = half.shortlist.items:take(half.labelled), labels = half.labels, classes = classes }
  return Classifier.fit(learner, answers --[[@as mn.Answers]], half --[[@as mn.Situation]])
end

---The classes with few labels, and those whose F1 is low by the classifier's own probabilities.
---@param classifier mn.RidgeClassifier
---@param counts mn.Tensor of labels
---@return { class: string, why: string }[]
local function weak_classes(classifier, counts)
  local classes, chances = classifier.classes, (classifier.landmark_scores * classifier.sharpness):softmax()
  local confusion = chances:argmax(2):one_hot(#classes):matmul(chances, { transpose = "left" })
  local f1 = 2 * confusion:diagonal() / (confusion:sum(1) + confusion:sum(2) + 1e-6)
  local rivals = ((confusion + confusion:transpose()) * (1 - tensor.identity(#classes))):argmax(2)
  local weak = {}
  for _, class in ipairs((f1 - counts:lt(FEWEST_IN_CLASS)):argsort()) do
    local why = counts[class] < FEWEST_IN_CLASS and "has only " .. text.count(math.floor(counts[class]), "label")
      or f1[class] < WEAK_F1 and ('is hard to tell from "%s"'):format(classes[rivals[class]])
    weak[#weak + 1] = why and { class = classes[class], why = why } or nil
  end
  return weak
end

---A class with no label shows as one group that has more unfamiliar images than chance gives the whole pool.
---@param learner mn.Learner
---@param answers mn.Answers
---@param situation mn.Situation
---@return boolean
local function misses_a_class(learner, answers, situation)
  local _, flagged = unfamiliar(learner, learner.shortlisted(answers), situation)
  return flagged > math.max(novelty.chance(#situation.labelled) * #situation.shortlist.items, FEWEST_MISSED)
end

---@param learner mn.Learner
---@param answers mn.Answers
---@param situation? mn.Situation
---@return mn.Outlook
local function outlook(learner, answers, situation)
  local labels, classes = #answers.labels, answers.classes
  if answers:count() + #answers.withheld >= learner.size then
    return { enough = #classes > 1, weak = {}, words = "Every image has an answer." }
  elseif #classes < 2 then
    local words = labels == 0 and "There are no labels yet. A few dozen often do."
      or "Only one class is known so far. The next images are chosen to find others."
    return { enough = false, weak = {}, words = words }
  end
  situation = situation or learner:situation(answers, random(0))
  local classifier = Classifier.fit(learner, learner.shortlisted(answers), situation)
  local counts = situation.labels:counts(#classes)
  local before = halfway(learner, situation, classes).landmark_scores:argmax(2)
  local agreement = statistics.scores(classifier.landmark_scores:argmax(2), before, #classes).macro_f1
  local excess = (1 - agreement) / math.min(SETTLED_PER_ROOT * math.sqrt(labels), MOST_SETTLED)
  local weak, lone = weak_classes(classifier, counts), counts:min() < 2

  local words = excess > 2 and "More labels will help: recent ones changed many of the answers."
    or excess > 1 and "More labels should help a little: recent ones still changed some answers."
    or (labels < FEWEST_IN_ALL or lone) and "The answers are steady, but it is early. Label a few more."
    or misses_a_class(learner, answers, situation)
      and "A group of images looks like no labelled one, and may be a new class. Label a few more."
  if words then
    return { enough = false, weak = weak, words = words }
  end
  words = "More labels are unlikely to help much: the answers have settled. An audit will tell how accurate they are."
  return { enough = true, weak = weak, words = words }
end

return outlook
