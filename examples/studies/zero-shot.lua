-- The case study of "Ontology-guided attribute learning". Section, table and figure numbers are the paper's.
--
--   meniscus study zero-shot --script >mine.lua    makes a copy to change
--   meniscus study mine.lua --quick                runs it
local Genome = require "meniscus.ontology.genome"
local Split = require "meniscus.zsl.split"
local embedding = require "meniscus.ontology.embedding"
local evidence = require "meniscus.study.evidence"
local fail = require "meniscus.fail"
local files = require "meniscus.host.files"
local json = require "meniscus.host.json"
local lfs = require "lfs"
local lists = require "meniscus.lists"
local mn = require "meniscus"
local search = require "meniscus.ontology.search"
local sets = require "meniscus.zsl.set"

local describe, values, PROTOCOLS = evidence.describe, evidence.values, Split.PROTOCOLS

local METHODS = {
  "strict", "tuned", "best-of-rounds", "shuffled-strict", "shuffled-tuned", "shuffled-best-of-rounds", "untuned", "ale",
  "ridge", "ridge-no-material", "ridge-morphology", "shuffled-ridge", "siglip",
}
local SCENARIOS = { "unseen", "mixed" }
local PRINTED = { unseen = { 1, 1, 0.87, 0.8, 0.64 }, mixed = { 1, 0.9, 0.86, 0.76, 0.66 } }
local PAPER_TH0, THRESHOLDS, MOST_EXAMPLES, SIDE = 0.7, { 0.1, 0.3, 0.5, 0.7, 0.9 }, 10, 224

------------------------------------------------------------------------------------------------------------------------
-- Features and class vectors (section 3.2)

---Encodes the images once for each { encoder, variance of the noise }.
local function encode(study, set, wanted)
  local names, recipes = {}, {}
  for index, recipe in ipairs(wanted) do
    names[index] = ("%s-%g"):format(recipe[1]:gsub("%W", "_"), recipe[2])
    recipes[names[index]] = recipe
    mn.encoder.open(recipe[1]):free() -- any download happens here, and not in several workers at once
  end
  local kept = study:keep(names, function(name)
    local encoder, random, rows = mn.encoder.open(recipes[name][1]), mn.random(study.seed), {}
    for index, item in ipairs(set.items) do
      local pixels = set.pool.view:apply(set.pool:image(item), SIDE, SIDE):transpose(1, 3):transpose(1, 2)
      pixels = pixels + math.sqrt(recipes[name][2]) * random:normal(pixels:shape())
      rows[index] = encoder:encode(mn.image.from_tensor(255 * pixels, "u8"))
    end
    return { features = sets.summary(mn.tensor.stack(rows), encoder) }
  end)
  for index, name in ipairs(names) do
    wanted[index].features = kept[name].features
  end
  return wanted
end

---The set with other features.
local function seen_through(set, features)
  return setmetatable({ features = features }, { __index = set })
end

local function load_features(study, data)
  local wanted, encoder = { { study.settings.encoder, 0 } }, study.settings.encoder
  for other in study.settings.others:gmatch("[^,]+") do
    wanted[#wanted + 1] = other ~= "none" and other ~= encoder and { other, 0 } or nil
  end
  for _, variance in ipairs(study.methods and {} or study.quick and { 1.2 } or { 0.03, 0.3, 0.6, 1.2 }) do
    wanted[#wanted + 1] = { encoder, variance }
  end
  for _, made in ipairs(encode(study, data.set, wanted)) do
    local set = seen_through(data.set, sets.condense(made.features))
    table.insert(made[2] == 0 and data.encoders or {}, { name = made[1], set = set })
    table.insert(made[1] == encoder and data.noisy or {}, { variance = made[2], set = set })
    if made[1] == "siglip" and made[2] == 0 then
      local genome = Genome.new(data.ontology, { classes = set.classes, relations = "morphology" })
      local vectors = embedding(genome, "siglip")(genome)
      data.siglip = { set = seen_through(set, made.features:normalise()), vectors = vectors }
    end
  end
end

local function load_data(study)
  local path, ontology = study.data or study.folder .. "/kept/micrographs", mn.ontology.load(study.settings.ontology)
  if not study.data and not lfs.attributes(path .. "/" .. mn.micrographs.CLASSES[10] .. "/5.png") then
    mn.micrographs.write(path, { each = study.quick and 5 or MOST_EXAMPLES })
  end
  -- The quickest encoder finds the images that cannot be read.
  local images = sets.has_images(path)
  local set = sets.open(path, { most = MOST_EXAMPLES, encoder = images and "shape" or nil, group = study.group })
  local spare = #set.classes - Split.least_seen()
  if spare < 2 or set.truth:counts(#set.classes):min() < 3 then
    fail("the study needs six classes or more, with three examples each; %s has %d classes", path, #set.classes)
  end
  local content = { ontology:text(), set.features:sum(2):totable(), set.truth:totable(), study.group }
  study:depend_on { data = files.digest(json.encode(content)) }

  local data = { set = set, ontology = ontology, encoders = {}, noisy = {}, rounds = study.quick and 8 or 40 }
  data.most_unseen, data.unseen = math.min(spare, 5), math.min(spare, 3)
  data.expert = Genome.new(ontology, { classes = set.classes })
  data.embed = embedding(data.expert, study.settings.embedding)
  data.names = study.settings.embedding == "attributes" and mn.tensor.identity(#set.classes)
    or embedding(data.expert, study.settings.embedding, tostring)(data.expert)
  if images then
    load_features(study, data)
  else
    data.encoders[1] = { name = "the given features", set = seen_through(set, sets.condense(set.features)) }
  end
  data.set = data.encoders[1].set
  return data
end

------------------------------------------------------------------------------------------------------------------------
-- The methods. Each takes a case: a split, a scenario and whether the classes' descriptions are shuffled.

local function result_of(test, scores)
  local accuracy, predicted = Split.accuracy(test, scores)
  return { accuracy = accuracy, truth = test.truth:totable(), predicted = predicted:totable() }
end

local function once(case, vectors, method)
  local test = case.split:test("strict", case.mixed)
  vectors = vectors:take(case.order)
  local scores = Split.scores(test, vectors, method, case.split.seed)
  if case.mixed and method == "ridge" then
    scores = scores - (1 - case.split.unseen) * mn.zsl.calibrate(test.training, test.labels, vectors)
  end
  return result_of(test, scores)
end

local methods = {}

for _, protocol in ipairs(PROTOCOLS) do
  methods[protocol] = function(case, data)
    local best, rounds = search({
      expert = data.expert,
      embed = function(genome)
        return (case.vectors or data.embed(genome)):take(case.order)
      end,
      judge = Split.judge(case.split:trials(protocol, case.mixed), "hinge"),
      threshold = case.threshold or PAPER_TH0,
      pull = 0,
      rounds = data.rounds,
    }, mn.random(case.split.seed))
    local test = case.split:test(protocol, case.mixed)
    local result = result_of(test, Split.scores(test, best.vectors, "hinge", best.seed))
    result.explored, result.exploited = rounds.explored, rounds.exploited
    result.dropped = (data.expert.selected - best.genome.selected):nonzero():totable()
    return result
  end
end

function methods.untuned(case, data)
  return once(case, data.embed(data.expert), "hinge")
end

function methods.ale(case, data)
  return once(case, data.names, "ale")
end

local function ridge_from(relations)
  return function(case, data)
    local attributes = data.ontology:matrix { classes = data.expert.classes, relations = relations }.values
    return once(case, attributes:size() > 0 and attributes or data.embed(data.expert), "ridge")
  end
end
methods.ridge = ridge_from(nil)
methods["ridge-no-material"] = ridge_from { "morphology", "cause", "other" }
methods["ridge-morphology"] = ridge_from "morphology"

function methods.siglip(case, data)
  return once(case, data.siglip.vectors, "match")
end

---Section 3.3.5. Every class has only its shots to learn from. Transfer learning fits a last layer to them, by
---least squares: that is ESZSL with an attribute for each class.
local function few_shots(case, data)
  local test = case.split:few_shots(case.shots)
  local vectors = case.transfer and mn.tensor.identity(#data.set.classes) or data.embed(data.expert)
  return result_of(test, Split.scores(test, vectors, case.transfer and "eszsl" or "hinge", case.split.seed))
end

------------------------------------------------------------------------------------------------------------------------
-- What is run

local function name_of(...)
  return table.concat({ ... }, " / ")
end

---A benchmark's own class vectors and unseen classes, in the order of the set's classes.
local function as_published(set)
  local places, rows = {}, {}
  for row, class in ipairs(set.benchmark.classes) do
    places[class] = row
  end
  for index, class in ipairs(set.classes) do
    rows[index] = places[class]
  end
  return set.benchmark.vectors:take(rows), 1 - set.benchmark.seen:take(rows)
end

local function plan(study, data, chosen)
  local trials, cases = {}, {}
  local function add(case, ...)
    trials[#trials + 1], cases[name_of(...)] = name_of(...), case
  end
  for _, scenario in ipairs(SCENARIOS) do
    local mixed = scenario == "mixed"
    for _, method in ipairs(chosen) do
      local plain, shuffled = method:gsub("^shuffled%-", "")
      for unseen = mixed and 1 or 2, data.most_unseen do
        local set = method == "siglip" and data.siglip.set or nil
        local case = { run = methods[plain], mixed = mixed, unseen = unseen, shuffled = shuffled > 0, set = set }
        add(case, method, scenario, unseen)
      end
    end
    for _, protocol in ipairs(data.set.benchmark and not study.methods and PROTOCOLS or {}) do
      local vectors, unseen = as_published(data.set)
      local case = { run = methods[protocol], mixed = mixed, unseen = unseen, vectors = vectors, threshold = 0 }
      add(case, protocol, scenario, "as published")
    end
    for _, level in ipairs(study.methods and {} or data.noisy) do
      for _, method in ipairs { "tuned", "ridge" } do
        add({ run = methods[method], mixed = mixed, set = level.set }, method, scenario, "noise", level.variance)
      end
    end
  end
  for _, threshold in ipairs(study.methods and {} or THRESHOLDS) do
    for _, protocol in ipairs(PROTOCOLS) do
      add({ run = methods[protocol], threshold = threshold }, protocol, "Th0", threshold)
    end
  end
  for shots = 1, study.methods and 0 or 2 do
    add({ run = few_shots, shots = shots }, "attribute learning", "shots", shots)
    for _, encoder in ipairs(data.encoders) do
      add({ run = few_shots, shots = shots, transfer = true, set = encoder.set }, encoder.name, "shots", shots)
    end
  end
  return trials, cases
end

------------------------------------------------------------------------------------------------------------------------
-- The report. `accuracy` gives a trial's accuracy in each replication, or nothing if it was not run.

local function report_claims(report, data, accuracy)
  local rows = { { "The paper's claim", "Here", "Closest call" } }
  local function claim(words, ...)
    local differences = {}
    for _, pair in ipairs { ... } do
      local better, worse = accuracy(pair[1]), tonumber(pair[2]) or accuracy(pair[2])
      local name = ("(%s) − (%s)"):format(pair[1], pair[2])
      differences[#differences + 1] = better and worse and { name = name, values = better - worse } or nil
    end
    rows[#rows + 1] = { words, evidence.judge(differences) }
  end
  local function at(method, scenario)
    return name_of(method, scenario or "unseen", data.unseen)
  end
  for _, protocol in ipairs(PROTOCOLS) do
    local words = ("Accuracy is above 0.72, unseen and mixed, under the protocol %s."):format(protocol)
    claim(words, { at(protocol), 0.72 }, { at(protocol, "mixed"), 0.72 })
  end
  claim("The ontology matters: it beats a shuffled one.", { at("strict"), at("shuffled-strict") })
  claim("Tuning helps with no label of an unseen class.", { at("strict"), at("untuned") })
  claim("Tuning helps with labels of the unseen classes.", { at("tuned"), at("untuned") })
  claim("The method beats ALE on the classes' names.", { at("strict"), at("ale") })
  claim("A higher Th0 is better.", { name_of("tuned", "Th0", PAPER_TH0), name_of("tuned", "Th0", THRESHOLDS[1]) })
  claim("Noise lowers accuracy.", { name_of("tuned", "mixed", "noise", 0), name_of("tuned", "mixed", "noise", 1.2) })
  local rivals = {}
  for shots = 1, 2 do
    for _, encoder in ipairs(data.encoders) do
      rivals[#rivals + 1] = { name_of("attribute learning", "shots", shots), name_of(encoder.name, "shots", shots) }
    end
  end
  claim("With one or two shots it beats transfer learning.", table.unpack(rivals))
  report:heading("The paper's claims"):table(rows, "lvl"):paragraph(
    "Numbers are paired differences in accuracy with %d unseen classes, and 95%% intervals. A claim held if the whole "
      .. "interval is above 0, and did not hold if it is below. The replications split the same examples again, so "
      .. "the intervals speak for these examples alone.",
    data.unseen
  )
end

local function report_table(report, data, accuracy, chosen, scenario)
  local first = scenario == "mixed" and 1 or 2
  local rows = { { "Unseen classes" }, { "printed in the paper, for its data" }, { "chance" } }
  for index, method in ipairs(chosen) do
    rows[index + 3] = { method }
  end
  for unseen = first, data.most_unseen do
    table.insert(rows[1], unseen)
    table.insert(rows[2], ("%.2f"):format(PRINTED[scenario][unseen]))
    table.insert(rows[3], ("%.2f"):format(1 / (first == 1 and #data.set.classes or unseen)))
    for index, method in ipairs(chosen) do
      table.insert(rows[index + 3], describe(accuracy(name_of(method, scenario, unseen)), "%.2f"))
    end
  end
  report:heading(first == 1 and "Table 2: seen and unseen classes mixed" or "Table 2: unseen classes only")
  report:table(rows, "lr")
end

local function report_mixed(report, data, results, chosen)
  local rows = { { ("With %d unseen"):format(data.unseen), "Seen", "Unseen", "Harmonic mean" } }
  for index, method in ipairs(chosen) do
    rows[index + 1] = { method }
    for column, field in ipairs { "seen", "unseen", "harmonic" } do
      rows[index + 1][column + 1] = describe(values(results[name_of(method, "mixed", data.unseen)], field), "%.2f")
    end
  end
  report:paragraph(
    "That is plain accuracy, as in the paper, which the seen classes can carry. They weigh most under the protocol "
      .. "tuned, which leaves fewer unseen examples to test. Class by class:"
  )
  report:table(rows, "lr"):paragraph("Ridge is calibrated on held-out seen classes. The paper's method is not.")
end

local function report_published(report, accuracy)
  local rows = { { "Protocol", "Unseen only", "Mixed" } }
  for index, protocol in ipairs(PROTOCOLS) do
    rows[index + 1] = { protocol }
    for column, scenario in ipairs(SCENARIOS) do
      rows[index + 1][column + 1] = describe(accuracy(name_of(protocol, scenario, "as published")), "%.2f")
    end
  end
  report:heading("With the files' own class vectors"):table(rows, "lr")
  report:paragraph("The unseen classes and the vectors are those of att_splits.mat, so only row swaps can tune them.")
end

local function report_genome(report, data, results)
  local expert, runs = data.expert, results[name_of("tuned", "unseen", data.unseen)]
  local names, kept = lists.field(expert.branches, "name"), expert.selected:reshape(-1)
  for _, result in ipairs(runs) do
    kept = kept - mn.indices(result.dropped):counts(#kept) / #runs
  end
  local shares = (kept:reshape(#expert.classes, -1) / expert.selected):transpose()
  local options = { rows = names, columns = expert.classes, range = { 0, 1 }, label = "Kept", width = 800 }
  options.height = math.min(180 + 17 * #names, 2000)
  report:heading("The tuned ontology"):figures(
    { mn.plot.heat_map(shares, options) },
    "Figure 8. The share of replications in which each gene was kept under the protocol tuned. White is no candidate. "
      .. "Of the rounds, %.1f on average changed the genome and %.1f the embedding.",
    values(runs, "explored"):mean(),
    values(runs, "exploited"):mean()
  )
end

local function report_confusion(report, data, results)
  local classes, panels, rows = data.expert.classes, {}, { { "F1", "strict", "best-of-rounds", "ridge" } }
  for column = 2, #rows[1] do
    local method, truth, predicted = rows[1][column], {}, {}
    for index, result in ipairs(results[name_of(method, "unseen", data.unseen)]) do
      truth[index], predicted[index] = result.truth, result.predicted
    end
    local scores = mn.statistics.scores(mn.indices.concat(truth), mn.indices.concat(predicted), #classes)
    local options = { title = method, rows = classes, columns = classes, values = true, width = 500, height = 460 }
    options.x_label, options.y_label = "Predicted", "True"
    panels[column - 1] = mn.plot.heat_map(scores.confusion, options)
    for class, name in ipairs(classes) do
      rows[class + 1] = rows[class + 1] or { name }
      rows[class + 1][column] = scores.confusion[class]:any() and ("%.2f"):format(scores.f1[class]) or "–"
    end
  end
  report:heading("Confusion"):figures(panels, "Figure 9. Among %d unseen classes, over all replications.", data.unseen)
  report:table(rows, "lr")
end

---A line for each method, over the trials that `named(method, x)` names.
local function curves(accuracy, names, xs, named, options)
  local series = {}
  for index, name in ipairs(names) do
    local runs = {}
    for place, x in ipairs(xs) do
      runs[place] = accuracy(named(name, x))
    end
    series[index] = evidence.band(name, xs, mn.tensor.stack(runs, 2))
  end
  options.y_label, options.y_range, options.height = "Accuracy", { 0, 1 }, 320
  return mn.plot.lines(series, options)
end

local function report_sweeps(report, data, accuracy)
  local sweep = curves(accuracy, PROTOCOLS, THRESHOLDS, function(protocol, threshold)
    return name_of(protocol, "Th0", threshold)
  end, { x_label = "Th0" })
  report:heading("The exploration rate"):figures({ sweep }, "Figure 10. Among %d unseen classes.", data.unseen)

  local variances, panels = lists.field(data.noisy, "variance"), {}
  for index, scenario in ipairs(data.noisy[1] and SCENARIOS or {}) do
    panels[index] = curves(accuracy, { "tuned", "ridge" }, variances, function(method, variance)
      return name_of(method, scenario, "noise", variance)
    end, { title = scenario, x_label = "Variance of the noise", width = 500 })
  end
  report:heading("Noise")
  if panels[1] then
    report:figures(panels, "Figure 11. Gaussian noise on all images, whose values run from 0 to 1.")
  else
    report:paragraph("Figure 11 needs images, and so do the other encoders of figure 12. These data are features.")
  end

  panels = {}
  for shots, title in ipairs { "One shot", "Two shots" } do
    local boxes = { { name = "attribute learning", y = accuracy(name_of("attribute learning", "shots", shots)) } }
    for index, encoder in ipairs(data.encoders) do
      boxes[index + 1] = { name = encoder.name, y = accuracy(name_of(encoder.name, "shots", shots)) }
    end
    local options = { title = title, y_label = "Accuracy", horizontal = true, width = 500, height = 120 + 35 * #boxes }
    panels[shots] = mn.plot.box(boxes, options)
  end
  report:heading("One and two shots")
  report:figures(panels, "Figure 12. Among all classes, against a last layer trained on each frozen encoder.")
end

local function write_report(study, data, results, chosen)
  local function accuracy(name)
    return results[name] and values(results[name], "accuracy")
  end
  local report = study:report("Ontology-guided attribute learning"):paragraph(
    'The paper\'s case study, repeated on %s: %d examples in %d classes, with the ontology "%s", %s, and class '
      .. "vectors from %s. Replications: %d, each with unseen classes drawn afresh, from seed %d.%s",
    study.data or "simulated micrographs, which are drawn to fit the built-in ontology and so flatter it",
    #data.set.truth,
    #data.set.classes,
    study.settings.ontology,
    data.noisy[1] and "features from " .. data.encoders[1].name or data.encoders[1].name,
    study.settings.embedding,
    study.replications,
    study.seed,
    study.quick and " This is the quick form, which shows that the study runs and little more." or ""
  )
  report:table({
    { "Method", "What it is" },
    { "strict", ("The paper's method, %d rounds, tuned on seen classes. Only this is zero-shot."):format(data.rounds) },
    { "tuned", "The same as its text has it: two in five labelled images of the unseen classes tune, the rest test." },
    { "best-of-rounds", "The same as its notebook has it: the highest test accuracy of any round. Not an estimate." },
    { "shuffled-", "A control: the descriptions are dealt to the classes at random." },
    { "untuned, ale", "The hinge loss on the expert's sentences, and ALE on the classes' names, with no tuning." },
    { "ridge", "Our default for features: from attributes, or sentences if none. Materials can give away the source." },
    { "siglip", "For images: SigLIP's own match with the sentences on morphology. It uses no label." },
  }, "l")
  report_claims(report, data, accuracy)
  report_table(report, data, accuracy, chosen, "unseen")
  report_table(report, data, accuracy, chosen, "mixed")
  report_mixed(report, data, results, chosen)
  if not study.methods then
    if data.set.benchmark then
      report_published(report, accuracy)
    end
    report_genome(report, data, results)
    report_confusion(report, data, results)
    report_sweeps(report, data, accuracy)
  end
  report:save()
end

------------------------------------------------------------------------------------------------------------------------

local function run(study)
  local data, chosen = load_data(study), {}
  for _, method in ipairs(study.methods or METHODS) do
    chosen[#chosen + 1] = (method ~= "siglip" or data.siglip) and method or nil
  end
  if not chosen[1] then
    fail("the method siglip needs images, and siglip among the encoders")
  end
  local trials, cases = plan(study, data, chosen)
  local results = study:replicate(trials, function(random)
    local seed, classes = random:integer(1 << 30), #data.set.classes
    local others = random:permutation(classes)
    return function(name)
      local case = setmetatable({}, { __index = cases[name] })
      case.split = Split.new(case.set or data.set, case.unseen or data.unseen, mn.random(seed))
      case.order = case.shuffled and others or mn.indices.range(classes)
      local result = case.run(case, data)
      if case.mixed then
        local mixed = mn.zsl.mixed(mn.indices(result.predicted):one_hot(classes), result.truth, 1 - case.split.unseen)
        result.seen, result.unseen, result.harmonic = mixed.seen, mixed.unseen, mixed.harmonic
      end
      return result
    end
  end)
  local columns = { "accuracy", "seen", "unseen", "harmonic", "explored", "exploited" }
  study:save_table("results.csv", results, trials, columns)
  write_report(study, data, results, chosen)
end

---@type mn.StudyScript
return {
  summary = "Recognising defects from an ontology, with no example",
  methods = METHODS,
  replications = { full = 20, quick = 3 },
  settings = { ontology = "printing", encoder = "resnet-50", embedding = "bert", others = "dinov2-small,siglip" },
  run = run,
}
