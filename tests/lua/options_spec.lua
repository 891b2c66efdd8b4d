local options = require "meniscus.options"

describe("options", function()
  it("names the nearest key to a misspelt one", function()
    assert.has_error(function()
      options.check({ bugdet = 1 }, { "batch", "budget" })
    end, 'unknown option "bugdet" (did you mean "budget"?)')
  end)

  it("lists the keys when none is near", function()
    assert.has_error(function()
      options.check({ colour = 1 }, { "batch", "budget" })
    end, 'unknown option "colour" (there are: batch, budget)')
  end)
end)
