local json = require "meniscus.host.json"
local mn = require "meniscus"
local support = require "support"

describe("meniscus map", function()
  local folder
  before_each(function()
    folder = support.folder()
  end)

  local function run(words)
    return support.shell("cd %s && MENISCUS_CACHE=cache %s map " .. words, folder, support.program)
  end

  local function summary_of(words)
    local result = run(words .. " --json")
    assert.equal(0, result.status, result.err)
    local summary = json.decode(result.out)
    return summary, table.concat(summary.notes, "\n")
  end

  local function read(lines)
    local path = support.write(folder .. "/runs.csv", table.concat(lines, "\n"))
    return mn.map.read(path, { class = "n", settings = { "v" } })
  end

  it("reads a table as a spreadsheet saved it, and advises", function()
    local lines = { "Trial 7", "", "Drive Voltage [V];width;N", "n/a;3;1" }
    for run_number = 1, 12 do
      lines[#lines + 1] = ("%d,5;%d;%s"):format(run_number, run_number, run_number > 6 and "2,0" or "1")
    end
    support.write(folder .. "/runs.csv", table.concat(lines, "\r\n"))
    local summary, notes = summary_of(
      "runs.csv --class n --settings drive_voltage --from drive_voltage=2 --want 2 --step drive_voltage=8 --out a/b.svg"
    )
    assert.same({ { name = "Drive Voltage", unit = "V", low = 1.5, high = 12.5, influence = 1 } }, summary.settings)
    assert.same({ ["Drive Voltage"] = 10 }, summary.advice.to)
    assert.matches("runs.csv line 4 has no Drive Voltage", notes, 1, true)
    assert.matches("<svg", support.read(folder .. "/a/b.svg"))
    assert.matches("^.PNG", support.read(folder .. "/a/b.png"))
  end)

  it("will not guess a plain table's settings", function()
    support.write(folder .. "/runs.csv", "volts,n,size\n1,1,3\n")
    local result = run "runs.csv --class n"
    assert.equal(1, result.status)
    assert.matches("are: volts, n, size", result.err, 1, true)
    assert.equal(2, run("runs.csv --class n --settings volts --want 1").status)
    assert.matches("do not apply", run("runs.csv --class n --settings volts --group size").err)
    assert.matches("is for a plain table", run(". --class n --settings volts").err)
    assert.equal(2, run("runs.csv --class n --settings volts --want 1 --from volts=1,5").status)
  end)

  it("draws no slice of a setting that never varied", function()
    support.write(folder .. "/runs.csv", "v,gap,n\n1,7,a\n2,7,a\n3,7,a\n4,7,b\n5,7,b\n")
    assert.matches("gap is 7 in every row", run("runs.csv --class n --settings v,gap --slice gap=9").err)
  end)

  it("names a cell that it could misread", function()
    support.refuses('line 5, column v: "4O" is not a plain number', read, { "v,n", "1,a", "2,a", "3,b", "4O,b" })
    support.refuses('line 5, column v: "4 mV"', read, { "v,n", "1 V,a", "2 V,a", "3 V,b", "4 mV,b" })
    support.refuses("set off thousands", read, { "v,n", "900,a", '"1,200",b' })
    support.refuses('"1,200.5" is not', read, { "v,n", "900,a", '"1,200.5",b' })
    assert.equal(1200000, read({ "v,n", "1,a", "2,a", "3,a", "1 200,b", "1'200'000,b" }).settings[1].high)
    support.refuses("different decimal marks", read, { "v;n", "1,5;a", "2.5;b" })
    assert.equal(5, #read({ "v,n", "-,a", "--,a", "+,b", "++,b", "+-,b" }).settings[1].levels)
    support.refuses("line 3 has more cells", read, { "v,n", "1,a", "1,5,b" })
    support.refuses('two columns "v"', read, { "v,V,n", "1,2,a" })
    support.refuses("two classes or more", read, { "v,n", "1,a", "2,A " })
  end)

  it("joins a project's labels and predictions with a table, and names what does not match", function()
    local frames = mn.droplets.write(folder .. "/drops", { count = 16 })
    local labels, lines = { "file,label", frames[2].file .. ",bad image" }, { "file,volts,basis", "lost.png,1,1" }
    for index, frame in ipairs(frames) do
      labels[#labels + 1] = index > 6 and frame.file .. "," .. frame.class or nil
      local line = ("%s,%g,%d"):format(frame.file:match("[^/]*$"), frame.settings.dwell_voltage, index % 2)
      lines[#lines + 1] = index > 1 and line or nil
    end
    local project = mn.open(folder .. "/drops", { encoder = "shape" })
    project:teach(support.write(folder .. "/labels.csv", table.concat(labels, "\n")))
    support.write(folder .. "/settings.csv", table.concat(lines, "\n"))
    local summary, notes = summary_of "drops settings.csv"
    assert.same({ 14, 1 }, { summary.rows, #summary.settings })
    for _, words in ipairs { "lost.png", "without settings: " .. frames[1].file, "10 outcomes are labels and 4" } do
      assert.matches(words, notes, 1, true)
    end
  end)

  it("takes settings from paths, with their minus signs", function()
    for index = 1, 8 do
      local class = mn.folders.make(folder .. (index > 4 and "/pool/one" or "/pool/two"))
      mn.image.from_tensor(mn.tensor.full({ 2, 2 }, index), "u8"):save(("%s/V1--9%d_w1-2.5.png"):format(class, index))
    end
    mn.open(folder .. "/pool"):teach_from_folders()
    local summary, notes = summary_of "pool --pattern 'V1-{V1}_w1-{w1}'"
    assert.same({ -98, -91 }, { summary.settings[1].low, summary.settings[1].high })
    assert.matches("w1 = 2.5", notes, 1, true)
  end)
end)
