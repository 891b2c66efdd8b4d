local csv = require "meniscus.host.csv"
local fixtures = require "fixtures"
local mn = require "meniscus"
local read_features = require "meniscus.tables.features"
local read_labels = require "meniscus.tables.labels"

local function labels_in(bytes)
  local pairs_found = {}
  for index, row in ipairs(read_labels(fixtures.file("labels.csv", bytes))) do
    pairs_found[index] = { row.file, row.label }
  end
  return pairs_found
end

local function features_in(bytes)
  return read_features(fixtures.file("features.csv", bytes))
end

describe("a table of labels", function()
  local expected = { { "a 1.png", "crack" }, { "b,é.png", "pore" } }
  for _, case in ipairs {
    { "plain", 'file,label\na 1.png,crack\n"b,é.png",pore\n' },
    { "with a byte order mark and CRLF", '\u{FEFF}file,label\r\na 1.png,crack\r\n"b,é.png",pore\r\n' },
    { "with carriage returns alone", 'file,label\ra 1.png,crack\r"b,é.png",pore' },
    { "with semicolons", "file;label\na 1.png;crack\nb,é.png;pore\n" },
    { "with tabs", "file\tlabel\na 1.png\tcrack\nb,é.png\tpore\n" },
    { "under a title, with empty rows", "Run 4, day 2;\n;\nfile;label\n\na 1.png;crack\n;\nb,é.png;pore\n" },
    { "with spaces and capitals", ' File , LABEL \n a 1.png , crack \n "b,é.png" , pore\n' },
    { "with other columns", 'note,label,file\nx,crack,a 1.png\n"y\nz",pore,"b,é.png"\n' },
    { "without a header", 'a 1.png,crack\n"b,é.png",pore\n' },
  } do
    it("reads the same " .. case[1], function()
      assert.same(expected, labels_in(case[2]))
    end)
  end

  it("names the line of a fault", function()
    fixtures.refused("line 3 is not UTF-8", labels_in, "file,label\na.png,x\nb.png,d\xE9faut\n")
    fixtures.refused("line 1 is not UTF-8", labels_in, "f\0i\0l\0e\0")
    fixtures.refused("line 3: a quote", labels_in, 'file,label\n\n"a.png,x\nb.png,y\n')
    fixtures.refused("line 2 has more cells", labels_in, "file,label\na,b.png,x\n")
    fixtures.refused('"file" and "label"', labels_in, "image,class\na.png,x\n")
    fixtures.refused('two columns "label"', labels_in, "file,label,Label\na.png,x,y\n")
  end)

  it("keeps a formula as text, and reads it back as itself", function()
    local names = { "=1+1", "@sum", "-x", "'=quoted", "'plain", "-1.5" }
    local written = csv.format(1, names, names)
    assert.equal("'=1+1,'=1+1", written:match("[^\n]*"))
    for index, row in ipairs(labels_in("file,label\n" .. written)) do
      assert.same({ names[index], names[index] }, row)
    end
  end)
end)

describe("a table of features", function()
  for _, case in ipairs {
    { "plain", "x,y\n1.5,2\n3,-4e-1\n" },
    { "without a header", "1.5,2\n3,-0.4\n" },
    { "with decimal commas", "x;y\n1,5;2\n3;-0,4\n" },
    { "with decimal commas and no header", "1,5;2\n3;-0,4\n" },
    { "under a title", "Trial 7\n\nx,y\n1.5,2\n3,-0.4\n" },
    { "with row numbers from pandas", ",x,y\n0,1.5,2\n1,3,-0.4\n" },
    { "with names and labels", "Label,x,file,y\n1,1.5,a,2\n,3,b,-0.4\n" },
    { "with notes and a total", "file,x,y,note\na,1.5,2,checked\nb,3,-0.4,\nTotal:,4.5,1.6,\n" },
    { "with numbered columns", "file,0,1\na,1.5,2\nb,3,-0.4\n" },
  } do
    it("reads the same " .. case[1], function()
      assert.equal(mn.tensor { { 1.5, 2 }, { 3, -0.4 } }, features_in(case[2]).rows)
    end)
  end

  it("as a pool, keeps row numbers and wavelengths out of the features", function()
    for _, bytes in ipairs {
      "Unnamed: 0,class,a,b,c,d\n0,1,5,3,2,2\n1,2,1,0,4,2\n",
      "400,410,420,430\n5,3,2,2\n1,0,4,2\n",
      "sample,400,410,420,430\np,5,3,2,2\nq,1,0,4,2\n",
    } do
      local _, pool = fixtures.notices(mn.pool.open, fixtures.file("t.csv", bytes))
      assert.equal(mn.tensor { { 5, 3, 2, 2 }, { 1, 0, 4, 2 } }, pool.table.rows)
    end
  end)

  it("sets names and labels aside", function()
    local read = features_in("Label,x,file,y\n1,1.5,a,2\n,3,b,-0.4\n")
    assert.same({ { "x", "y" }, { "a", "b" }, { "1", "" } }, { read.columns, read.names, read.labels })
  end)

  it("names the cell that is not a number", function()
    fixtures.refused('line 3, column y: "high" is not a plain number', features_in, "x,y\n1,2\n3,high\n")
    fixtures.refused("line 3, column y: the cell is empty", features_in, "x,y\n1,2\n3,\n")
    fixtures.refused("decimal mark", features_in, "x;y\n1,5;2\n1.234;4\n")
    fixtures.refused('line 3, column x: the decimal mark of "1,000"', features_in, "x\ty\n990\t2\n1,000\t4\n")
    fixtures.refused("more cells", features_in, "x,y\n1,2\n3,4,5\n")
    fixtures.refused("line 3: a feature is NaN", mn.pool.open, fixtures.file("rows.csv", "x,y\n1,2\n3,nan\n"))
  end)

  it("saves a tensor so that it reads back to the bit", function()
    local path, numbers = fixtures.file("t.csv", ""), mn.random(1):normal(7, 3) * 1e-3
    numbers:save(path)
    assert.equal(numbers, mn.tensor.load(path))
  end)
end)
