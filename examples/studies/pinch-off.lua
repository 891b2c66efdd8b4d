-- The case study of Li, Segura, Li, Zhou and Sun, "Multiclass Reinforced Active Learning for Droplet Pinch-Off
-- Behaviors Identification in Inkjet Printing", 2023, doi:10.1115/1.4057002. Section and figure numbers are theirs.
--
--   meniscus study pinch-off --script >mine.lua    makes a copy to change
--   meniscus study mine.lua --quick                runs it
local Split = require "meniscus.mcral.split"
local evidence = require "meniscus.study.evidence"
local fail = require "meniscus.fail"
local figures = require "meniscus.mcral.figures"
local lfs = require "lfs"
local mn = require "meniscus"
local new_episode = require "meniscus.simulate.episode"
local policy = require "meniscus.mcral.policy"
local steering = require "meniscus.mcral.steering"

local describe, values = evidence.describe, evidence.values

local METHODS =
  { "kmeans", "al", "mcral", "mcral-intrinsic", "supervised-untuned", "supervised", "random", "margin", "default" }
local NODES = { "plain", "featured" } -- the paper's, which are all 1, and ours, with position, width and degree
local PAPER_BONUS = { 0.5, 0.45, 0.2 }
local SWEEPS = {
  { symbol = "m", name = "Amount", measure = "Fall in cross-entropy", values = { 0.125, 0.25, 0.5, 1, 2 } },
  { symbol = "n", name = "Threshold", measure = "Weighted F1", values = { 0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6 } },
  { symbol = "z", name = "Threshold", measure = "Minimum F1", values = { 0, 0.1, 0.2, 0.3, 0.4 } },
}
local GIVEN, PILOTS, LONGEST_SEARCH = 7, 5, 500

------------------------------------------------------------------------------------------------------------------------
-- Data and features (section 4.1)

---A GCN's 256 features are nearly multiples of each other, and the MLP cannot find their differences in its 200 epochs.
---So they give way to their principal components, down to the level of rounding, each with a variance of 1.
local function whiten(features)
  local scaled = (features - features:mean(1)) / features:std(1):maximum(1e-6)
  local variances, axes = (scaled:matmul(scaled, { transpose = "left" }) / #scaled):eigen()
  local kept = variances:ge(1e-6 * variances[1]):nonzero()
  return scaled:matmul(axes:take(kept, 2)) / variances:take(kept):maximum(1e-12):sqrt()
end

---As in the paper, the GCN is tuned once. So all replications share its validation set, and none tests on it.
local function gcn_features(study, set, validation, variants)
  return study:keep(variants, function(nodes)
    local graphs = {}
    for image, item in ipairs(set.items) do
      graphs[image] = mn.graph.pixels(set.pool:image(item), { view = set.pool.view })
    end
    local random = mn.random(study.seed)
    local untuned = mn.gcn.new { node_features = nodes == "featured", random = random }
    local settings = { iterations = study.quick and 100 or 1000, random = random }
    local tuned = untuned:tune(validation:lookup(graphs), set.truth:take(validation), settings)
    return { untuned = whiten(untuned:embed(graphs)), tuned = whiten(tuned:embed(graphs)) }
  end)
end

local function load_data(study)
  local path = study.data or study.folder .. "/kept/droplets"
  local encoder, nodes = study.settings.encoder, study.settings.nodes
  if nodes ~= NODES[1] and nodes ~= NODES[2] then
    fail('nodes are "%s" or "%s", not "%s"', NODES[1], NODES[2], nodes)
  elseif not study.data and not lfs.attributes(path .. "/settings.csv") then
    mn.droplets.write(path)
  end
  local is_table = mn.pool.is_table(path)
  -- The GCN needs no encoder, but the quickest one finds the images that cannot be read.
  local set = study:labelled_set(path, encoder ~= "gcn" and encoder or not is_table and "shape" or nil)
  local data = { path = path, set = set, sizes = set.truth:counts(#set.classes) }
  if data.sizes:min() <= GIVEN then
    local smallest = set.classes[data.sizes:argmin()]
    fail('the study needs %d images of each class, but "%s" has %d', GIVEN + 1, smallest, data.sizes:min())
  elseif is_table or encoder ~= "gcn" then
    local features = set.pool:features(set.items)
    data.features = { tuned = features, untuned = features }
    data.source = is_table and "the table's own" or ('from the encoder "%s"'):format(encoder)
  else
    data.validation = Split.draw_validation(set, mn.random(study.seed))
    data.gcn = gcn_features(study, set, data.validation, study.methods and { nodes } or NODES)
    data.features, data.source = data.gcn[nodes], ("the whitened outputs of a GCN with %s nodes"):format(nodes)
  end
  return data
end

------------------------------------------------------------------------------------------------------------------------
-- The methods (sections 4.2 and 4.3). Each takes a split and returns a result, with every label that it used counted.

local function result_of(scores, labelled)
  return { weighted_f1 = scores.weighted_f1, macro_f1 = scores.macro_f1, f1 = scores.f1:totable(), labels = #labelled }
end

local function asking_by(score)
  return function(split)
    return result_of(split:classify(split:ask_by(score)))
  end
end

local function with_bonus(split, bonus)
  local paid, steps = split:reinforce("cross-entropy+" .. bonus)
  local scores, labelled, predicted = split:classify(paid)
  local result = result_of(scores, labelled)
  result.bonus_share = values(steps, function(step)
    return step.rewards[2] ~= 0 and 1 or 0
  end):sum() / math.max(#steps, 1) -- the smallest pool is all seeds, and takes no step
  return result, labelled, predicted
end

local methods = {}

function methods.kmeans(split)
  local classes, truth = #split.set.classes, split.set.truth:take(split.test)
  local centres = split.features:take(split.training):kmeans(classes, { random = mn.random(split.seed) })
  local clusters = split.features:take(split.test):squared_distances(centres):argmin(2)
  return result_of(mn.statistics.scores(truth, mn.statistics.match(truth, clusters, classes), classes), {})
end

methods.al = asking_by(function(observation)
  return 1 - observation.probabilities:max(2)
end)

methods.margin = asking_by(function(observation)
  return -observation.margin
end)

function methods.random(split)
  local order = mn.random(split.seed + 2):uniform(#split.pool)
  return asking_by(function()
    return order
  end)(split)
end

function methods.mcral(split)
  local paid, steps = split:reinforce("cross-entropy")
  local result = result_of(split:classify(paid))
  result.steps = {}
  for index, step in ipairs(steps) do
    result.steps[index] = { step.rewards[1], step.after.weighted_f1, step.after.minimum_f1 }
  end
  return result
end

methods["mcral-intrinsic"] = function(split, data)
  local result, labelled, predicted = with_bonus(split, data.bonus)
  result.images = mn.indices.concat({ labelled, split.test }):totable() -- what figure 5 may know
  result.classes = mn.indices.concat({ split.set.truth:take(labelled), predicted }):totable()
  return result
end

function methods.supervised(split)
  return result_of(split:classify())
end

methods["supervised-untuned"] = function(split, data)
  return result_of(split:classify(nil, data.features.untuned))
end

---Meniscus's own strategy and classifier, on the same features and from the same first labels.
function methods.default(split)
  local set, pool = split.set, mn.pool.open(split.features)
  local _, items = pool:listing()
  local rows = { pool = pool, items = items, truth = set.truth, classes = set.classes }
  local episode = new_episode(rows, mn.random(split.seed), nil, split.training, split.test)
  local given = #episode:tell(mn.indices.concat { split.seeds, mn.indices.range(#split.pool + 1, #split.training) })
  while episode.spent < given + split:allowance() do
    episode:step("default", math.min(5, given + split:allowance() - episode.spent))
  end
  local result = result_of(episode:scores(), mn.indices.range(episode.spent))

  -- The paper takes its first labels as given. A person must search for them, and pays for the others that turn up.
  local found, complete = {}, 0
  episode:restart()
  while complete < #set.classes and episode.spent < math.min(episode.size, LONGEST_SEARCH) do
    for _, class in ipairs(episode:step("default", 5)) do
      found[class] = (found[class] or 0) + 1
      complete = complete + (found[class] == GIVEN and 1 or 0)
    end
  end
  result.search = episode.spent - given
  return result
end

------------------------------------------------------------------------------------------------------------------------
-- The bonus (section 4.5)

local function bonus_of(numbers)
  return ("bonus:%.4g:%.4g:%.4g"):format(table.unpack(numbers))
end

---The trials of the three sweeps. A quick study takes only the two ends of each, and the paper's own value.
local function plan_sweeps(quick)
  local sweeps = {}
  for which, sweep in ipairs(SWEEPS) do
    local points = {}
    for index, value in ipairs(sweep.values) do
      local numbers = { table.unpack(PAPER_BONUS) }
      numbers[which] = value
      if not quick or index == 1 or index == #sweep.values or value == PAPER_BONUS[which] then
        points[#points + 1] = { value = value, trial = bonus_of(numbers) }
      end
    end
    sweeps[which] = { symbol = sweep.symbol, name = sweep.name, measure = sweep.measure, points = points }
  end
  return sweeps
end

---Sets the bonus from five runs without it, on splits of their own.
local function run_pilots(study, data)
  local pilots = study:keep({ "pilots" }, function()
    local all_steps, labels = {}, mn.tensor.zeros(#data.set.truth)
    for pilot = 1, PILOTS do
      local split = Split.new(data.set, data.features.tuned, mn.random(study.seed, -pilot), data.validation)
      local paid, steps = split:reinforce("cross-entropy")
      table.move(steps, 1, #steps, #all_steps + 1, all_steps)
      labels[mn.indices.concat { split.pool:take(paid:nonzero()), split.validation }] = 1
    end
    return { bonus = mn.tensor { mn.mcral.tune_bonus(all_steps) }, labels = labels }
  end).pilots
  -- Rounded down, so that a score which equals a threshold still reaches it.
  return bonus_of(((pilots.bonus * 1000 + 0.01):floor() / 1000):totable()), pilots.labels:sum()
end

------------------------------------------------------------------------------------------------------------------------
-- The paper's claims

local function f1_of(results)
  return values(results, "weighted_f1")
end

---In each replication, the mean F1 of the larger half of the classes less that of the smaller half.
local function lead_of_large_classes(data, results)
  local large, small = data.sizes:gt(data.sizes:median()), data.sizes:lt(data.sizes:median())
  if results and large:any() and small:any() then
    return values(results, "f1"):matmul(large / large:sum() - small / small:sum())
  end
end

local function judge_claims(data, results, missed)
  local rows = { { "The paper's claim", "Here", "Grounds (the closest call)" } }
  local function claim(words, name, differences)
    rows[#rows + 1] = { words, evidence.judge { differences and { name = name, values = differences } } }
  end
  local function compare(words, better, worse)
    local differences = {}
    for _, first in ipairs(better) do
      for _, second in ipairs(worse) do
        local gain = results[first] and results[second] and f1_of(results[first]) - f1_of(results[second])
        differences[#differences + 1] = gain and { name = first .. " − " .. second, values = gain }
      end
    end
    rows[#rows + 1] = { words, evidence.judge(differences) }
  end

  local active = { "al", "mcral", "mcral-intrinsic" }
  compare("MCRAL beats uncertainty sampling with the same number of labels.", { "mcral" }, { "al" })
  compare("The intrinsic reward improves MCRAL further.", { "mcral-intrinsic" }, { "mcral" })
  compare("Clustering, with no labels, is the worst.", active, { "kmeans" })
  compare("Supervised learning, with all labels, is the best.", { "supervised" }, active)
  compare("Tuning the GCN on the validation set helps.", { "supervised" }, { data.gcn and "supervised-untuned" })
  if results["plain/tuned"] and data.features ~= data.gcn.plain then
    compare("Tuning helps with the paper's own plain nodes.", { "plain/tuned" }, { "plain/untuned" })
  end

  local mcral = results["mcral-intrinsic"] or results.mcral
  local share = mcral and 100 * values(mcral, "labels") / #data.set.truth
  claim("MCRAL needs around 18% of the labels (taken as under 20%).", "", share and 20 - share)
  rows[#rows][3] = share and describe(share, "%.1f") .. "% of the images" or rows[#rows][3]
  local lead, plain_lead = lead_of_large_classes(data, mcral), lead_of_large_classes(data, results.al)
  claim("The larger classes are recognised better.", "larger − smaller classes", lead)
  claim("MCRAL gains mainly in the larger classes.", "that lead − al's", lead and plain_lead and lead - plain_lead)

  for which, sweep in ipairs(SWEEPS) do
    local paper, rivals = bonus_of(PAPER_BONUS), {}
    for _, point in ipairs(data.sweeps and data.sweeps[which].points or {}) do
      local name = ("%g − %g"):format(PAPER_BONUS[which], point.value)
      local gain = f1_of(results[paper]) - f1_of(results[point.trial])
      rivals[#rivals + 1] = point.trial ~= paper and { name = name, values = gain } or nil
    end
    local words = ("The bonus is best at %s = %g."):format(sweep.symbol, PAPER_BONUS[which])
    rows[#rows + 1] = { words, evidence.judge(rivals) }
  end

  local words = "A phase diagram from MCRAL's answers steers the process to each class."
  rows[#rows + 1] = missed and { words, missed == 0 and "held" or "did not hold", 4 - missed .. " of 4 in figure 5" }
    or { words, "not tested", "It takes mcral-intrinsic and the simulator." }
  return rows
end

------------------------------------------------------------------------------------------------------------------------
-- The report

local function explain_labels(report, data, results)
  report:paragraph(
    "Labels count the validation set, the seeds and the distinct images of all five episodes. The methods al (least "
      .. "confident), margin and random get as many as mcral, and the same MLP. So does default, but with Meniscus's "
      .. "own strategy and classifier. k-means has its clusters named in the way that suits the test set best."
  )
  if results.default then
    local labels, search = values(results.default, "labels"), values(results.default, "search")
    local words = "The paper takes %d images of each class as given. To find them with the default strategy, a person "
      .. "gives %s more labels (the search stops at %d). That would bring mcral's count from %.0f to about %.0f."
    report:paragraph(words, GIVEN, describe(search, "%.0f"), LONGEST_SEARCH, labels:mean(), (labels + search):mean())
  end
  if results["mcral-intrinsic"] then
    local share = describe(values(results["mcral-intrinsic"], "bonus_share") * 100, "%.0f")
    report:paragraph("mcral-intrinsic adds %s to the reward, and %s%% of its steps earned that.", data.bonus, share)
  end
end

local function compare_nodes(report, results)
  local rows = { { "Nodes", "Untuned", "Tuned", "Gain from tuning" } }
  for index, nodes in ipairs(NODES) do
    local untuned, tuned = f1_of(results[nodes .. "/untuned"]), f1_of(results[nodes .. "/tuned"])
    rows[index + 1] = { nodes, describe(untuned), describe(tuned), describe(tuned - untuned, "%+.3f") }
  end
  report:heading("The GCN's features"):table(rows, "lr"):paragraph(
    "Weighted F1 of supervised learning. The paper's nodes are plain: each is just 1, so until the biases are tuned "
      .. "all features are multiples of one number. Featured nodes know their position, local width and degree."
  )
end

---Figure 5, or why there is none. Only the simulated droplets have a process to try the diagram's advice on.
local function draw_phases(study, data, results)
  local result, settings = (results["mcral-intrinsic"] or {})[1], data.path .. "/settings.csv"
  if not (result and lfs.attributes(settings)) then
    return { problem = "it takes mcral-intrinsic, and a settings.csv in the images' folder" }
  elseif not study.data then
    return steering.walk(steering.fit(data.set, result, settings))
  end
  local drawn, diagram = pcall(function()
    return steering.fit(data.set, result, settings):plot()
  end)
  return drawn and { diagram = diagram } or { problem = diagram }
end

local function show_phases(report, phases)
  report:heading("From settings to classes")
  if phases.problem then
    return report:paragraph("There is no figure 5: %s.", phases.problem)
  end
  local words = "Figure 5. A phase diagram from mcral-intrinsic's labels and test predictions in one replication.%s"
  report:figures({ phases.diagram }, words, phases.rows and " The table tries its advice on the simulator." or "")
  if phases.rows then
    report:table(phases.rows, "lrrrl")
  end
end

local function write_report(study, data, results)
  local phases = draw_phases(study, data, results)
  local report = study:report("Reinforced active learning of pinch-off behaviours"):paragraph(
    "The case study of Li, Segura, Li, Zhou and Sun (2023, doi:10.1115/1.4057002), repeated on %s: %d images in %d "
      .. "classes. The features are %s. Replications: %d, from seed %d.%s",
    study.data or "simulated droplets, not on the paper's photographs",
    #data.set.truth,
    #data.set.classes,
    data.source,
    #results[data.methods[1]],
    study.seed,
    study.quick and " This is the quick form, which shows that the study runs and little more." or ""
  )
  report:heading("The paper's claims"):table(judge_claims(data, results, phases.missed), "lvl"):paragraph(
    "Numbers are differences within replications, with 95%% intervals. A claim held if each interval that it rests on "
      .. "lies above 0, and did not hold if one lies below. Otherwise it was not shown, which is no proof of the "
      .. "opposite. The replications split the same images again%s, so the intervals speak for these images alone.",
    data.gcn and " and share one tuned GCN" or ""
  )
  figures.methods(report, results, data.methods)
  explain_labels(report, data, results)
  if data.sweeps and data.gcn then
    compare_nodes(report, results)
  end
  figures.classes(report, results, data.set)
  show_phases(report, phases)
  if data.sweeps then
    figures.bonus(report, results, data.sweeps, data.bonuses)
    local words = "A bonus that every step earns, or none, tells the agent nothing. The setting auto gives %s, from %d "
      .. "pilot runs without a bonus, whose %d labels are not counted above."
    report:paragraph(words, data.auto, PILOTS, data.pilot_labels)
  end
  report:save()
end

------------------------------------------------------------------------------------------------------------------------

---Adds the trials that only the whole study has to `methods`, and returns their names.
local function add_sweeps(study, data)
  local trials = {}
  local function add(trial, method)
    trials[#trials + 1], methods[trial] = not methods[trial] and trial or nil, method
  end
  local function add_bonus(bonus)
    add(bonus, function(split)
      return (with_bonus(split, bonus))
    end)
  end
  data.sweeps = plan_sweeps(study.quick)
  for _, sweep in ipairs(data.sweeps) do
    for _, point in ipairs(sweep.points) do
      add_bonus(point.trial)
    end
  end
  add_bonus(data.auto)
  data.bonuses = { table.unpack(trials) }
  for _, nodes in ipairs(data.gcn and NODES or {}) do
    for _, tuning in ipairs { "untuned", "tuned" } do
      add(nodes .. "/" .. tuning, function(split)
        return result_of(split:classify(nil, data.gcn[nodes][tuning]))
      end)
    end
  end
  return trials
end

local function run(study)
  local whole, bonus = not study.methods, "bonus:" .. study.settings.bonus
  policy.reward(bonus) -- refuses a wrong one before any work is done
  local data = load_data(study)
  if whole or bonus == "bonus:auto" then
    data.auto, data.pilot_labels = run_pilots(study, data)
  end
  data.methods, data.bonus = {}, bonus == "bonus:auto" and data.auto or bonus
  for _, method in ipairs(study.methods or METHODS) do
    data.methods[#data.methods + 1] = not (whole and not data.gcn and method == "supervised-untuned") and method or nil
  end
  local sweeps = whole and add_sweeps(study, data) or {}

  local trials = table.move(sweeps, 1, #sweeps, #data.methods + 1, { table.unpack(data.methods) })
  local results = study:replicate(trials, function(random)
    local split = Split.new(data.set, data.features.tuned, random, data.validation)
    return function(trial)
      return methods[trial](split, data)
    end
  end)
  local columns = { "weighted_f1", "macro_f1", "labels", "bonus_share" }
  study:save_table("results.csv", results, data.methods, columns)
  if whole then
    study:save_table("sweeps.csv", results, sweeps, columns)
  end
  write_report(study, data, results)
end

---@type mn.StudyScript
return {
  summary = "Reinforced active learning of droplet pinch-off (Li et al. 2023)",
  methods = METHODS,
  replications = { full = 50, quick = 4 },
  settings = { encoder = "gcn", nodes = "featured", bonus = table.concat(PAPER_BONUS, ":") },
  run = run,
}
