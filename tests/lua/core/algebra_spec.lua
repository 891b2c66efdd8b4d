local mn = require "meniscus"
local support = require "support"

local T, refuses = mn.tensor, support.refuses

local function close(expected, actual, within)
  assert(actual:allclose(expected, 0, within or 1e-4), tostring(actual))
end

describe("products", function()
  local a, b = T { { 1, 2, 3 }, { 4, 5, 6 } }, T { { 1, 0 }, { 2, 1 }, { 0, 3 } }

  it("take matrices and vectors", function()
    close({ { 5, 11 }, { 14, 23 } }, a:matmul(b))
    close({ -2, -2 }, a:matmul { 1, 0, -1 })
    close({ 9, 12, 15 }, T { 1, 2 }:matmul(a))
    close({ { 3, 4 }, { 6, 8 } }, T { 1, 2 }:outer { 3, 4 })
    assert.same({ 11, 91 }, { T { 1, 2 }:matmul { 3, 4 }, a:dot(a) })
    close(T.zeros(2, 3), T.zeros(2, 0):matmul(T.zeros(0, 3)))
    refuses("cannot multiply 2 x 3 by 2 x 3", a.matmul, a, a)
    refuses("there are: neither, left, right, both", a.matmul, a, a, { transpose = "yes" })
  end)

  it("use either operand transposed, at every shape", function()
    local random = mn.random(1)
    for _, size in ipairs { { 1, 4, 3 }, { 3, 4, 1 }, { 3, 1, 4 }, { 1, 1, 1 }, { 70, 9, 40 } } do
      local x, y = random:normal(size[1], size[2]), random:normal(size[2], size[3])
      local expected = (x:reshape(size[1], size[2], 1) * y):sum(2)
      close(expected, x:matmul(y))
      close(expected, x:transpose():matmul(y, { transpose = "left" }))
      close(expected, x:matmul(y:transpose(), { transpose = "right" }))
      close(expected, x:transpose():matmul(y:transpose(), { transpose = "both" }))
      close(x:matmul(x:transpose()), x:matmul(x, { transpose = "right" }))
      close(y:transpose():matmul(y), y:matmul(y, { transpose = "left" }))
    end
  end)

  it("are exact on whole numbers when one factor is long and narrow", function()
    local random = mn.random(1)
    local x, y = (3 * random:normal(19, 1100)):round(), (3 * random:normal(1100, 7)):round()
    local expected = (x:reshape(19, 1100, 1) * y):sum(2)
    assert.equal(expected, x:matmul(y))
    assert.equal(expected, x:transpose():matmul(y, { transpose = "left" }))
  end)

  it("give squared distances, also far from the origin", function()
    local points = T { { 0, 0 }, { 3, 4 }, { 0, 1 } } + 1e5
    close({ { 0, 25, 1 }, { 25, 0, 18 }, { 1, 18, 0 } }, points:squared_distances())
    close({ { 25, 0, 18 } }, points[{ 2 }]:squared_distances(points))
    local x = mn.random(1):normal(50, 30)
    assert.is_true(x:squared_distances(x:copy()):min() >= 0)
  end)
end)

describe("factorisations", function()
  local x = mn.random(1):normal(90, 70)
  local positive = x:matmul(x, { transpose = "left" }) / 90 + T.identity(70)

  it("solve and invert each structure", function()
    close({ 2, 1 }, T { { 0, 1 }, { 2, 3 } }:solve { 1, 7 })
    close({ { 2, 0 }, { 1, 3 } }, T { { 4, 2 }, { 2, 10 } }:cholesky())
    local lower, right = positive:cholesky(), mn.random(2):normal(70, 3)
    local matrices = { general = positive + lower, positive = positive, lower = lower, upper = lower:transpose() }
    for assume, matrix in pairs(matrices) do
      close(right, matrix:matmul(matrix:solve(right, { assume = assume })))
      close(T.identity(70), matrix:matmul(matrix:inverse { assume = assume }))
    end
  end)

  it("find the largest eigenvalues, with fixed signs", function()
    local values, vectors = T { { 5, -2 }, { -2, 2 } }:eigen()
    close({ 6, 1 }, values)
    close(T { { 2, 1 }, { -1, 2 } } / math.sqrt(5), vectors)
    values, vectors = positive:eigen(9)
    close(vectors * values, positive:matmul(vectors))
    close(T.identity(9), vectors:transpose():matmul(vectors))
    assert.equal(vectors:abs():max(1), vectors:max(1))
    close({ 0, 0 }, (T.zeros(40, 40):eigen(2)))
  end)

  it("say what is wrong with a matrix", function()
    local inverse, eigen = positive.inverse, positive.eigen
    refuses("singular", inverse, T.range(9):reshape(3, 3))
    refuses("singular", inverse, { { 1, 0 }, { 1, 0 } }, { assume = "lower" })
    refuses("not positive definite", inverse, { { 1, 2 }, { 2, 1 } }, { assume = "positive" })
    refuses("not symmetric", eigen, { { 1, 2 }, { 0, 1 } })
    refuses("NaN or infinity in the matrix", eigen, { { 0 / 0 } })
    refuses("must be square", inverse, x)
  end)

  it("keep BLAS and LAPACK from printing about empty matrices", function()
    local script = support.write(support.folder() .. "/empty.lua", [[
      local mn = require "meniscus"
      local none, flat, thin = mn.tensor.zeros(0, 0), mn.tensor.zeros(3, 0), mn.tensor.zeros(0, 3)
      none:eigen() none:cholesky() none:inverse() none:inverse { assume = "positive" } none:solve(thin)
      mn.tensor.identity(3):solve(flat) flat:matmul(thin) thin:matmul(flat) flat:squared_distances()
      flat:kmeans(2) mn.graph.nearest(flat) mn.graph.nearest(thin)]])
    assert.same({ status = 0, out = "", err = "" }, support.shell("%s run %s", support.program, script))
  end)
end)

describe("kmeans", function()
  it("finds separate clusters, and their means", function()
    local truth = mn.indices.concat { mn.indices.range(3), mn.indices.range(3) }
    local points = T { { 0, 0 }, { 100, 0 }, { 0, 100 } }[truth] + T { { 1 }, { 1 }, { 1 }, { -1 }, { -1 }, { -1 } }
    local centres, assignment = points:kmeans(3, { random = mn.random(5) })
    close({ { 0, 0 }, { 100, 0 }, { 0, 100 } }, centres[assignment:slice(1, 3)])
    assert.equal(assignment:slice(1, 3), assignment:slice(4))
  end)

  it("gives each point its nearest centre, even when stopped early", function()
    local points = mn.random(1):normal(1500, 3)
    local centres, assignment = points:kmeans(7, { iterations = 2 })
    assert.equal(((points:reshape(1500, 1, 3) - centres) ^ 2):sum(3):argmin(2), assignment)
  end)

  it("copes with copies, but not with too few rows", function()
    close(T.ones(3, 2), (T.ones(5, 2):kmeans(3)))
    refuses("cannot make 6 clusters", T.ones(1).kmeans, T.ones(5, 2), 6)
  end)
end)
