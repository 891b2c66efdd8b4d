---One of the paper's query processes: from the seeds' labels until the budget is spent.
local lazy = require "meniscus.learning.lazy"
local random = require "meniscus.random"

---Gives an image's class, from 1. It may label another open image instead, and then returns that too.
---@alias mn.Expert fun(image: integer, observation: mn.Observation): integer, integer?

---One answer and what it changed. It is what a reward is given.
---@class mn.Step: mn.Transition
---@field before mn.Observation
---@field after mn.Observation
---@field action integer the image that was asked about
---@field class integer its class
---@field number integer the step's place in its episode, from 1
---@field episode integer from 1
---@field random mn.Random the seeded source of any chance that a reward needs
---@field rewards number[] the terms of its reward, once they are known

---@class mn.mcral.Episode
---@field private problem mn.Problem
---@field private expert mn.Expert
---@field private number integer
---@field private budget integer
---@field private spent integer
---@field private now mn.Observation
---@field private columns mn.Tensor
---@field private random mn.Random
local Episode = {}
Episode.__index = Episode

local STEP = { __name = "mn.Step", __index = lazy("a step", {}, {}) }

---@param problem mn.Problem
---@param expert mn.Expert
---@param number integer
---@param budget integer
---@return mn.mcral.Episode
function Episode.new(problem, expert, number, budget)
  local self = { problem = problem, expert = expert, number = number, budget = budget, spent = 0, now = problem.start }
  self.columns, self.random = problem:state(problem.start), random(problem.seed + 1, number)
  return setmetatable(self, Episode)
end

---@return boolean
function Episode:over()
  return self.spent == self.budget or not self.now.open:any()
end

---@return mn.Tensor state a row for each image
---@return mn.Tensor open
function Episode:state()
  return self.columns, self.now.open
end

---What one more label changes.
---@param before mn.Observation
---@param image integer
---@param class integer
---@param place { number: integer, episode: integer, random: mn.Random }
---@return mn.Step
function Episode.step(before, image, class, place)
  local step = { before = before, after = before:with(image, class), action = image, class = class, rewards = {} }
  step.number, step.episode, step.random = place.number, place.episode, place.random
  return setmetatable(step, STEP)
end

---Gets an image's label from the expert, and trains the classifier again.
---@param image integer
---@return mn.Step
function Episode:ask(image)
  local class, instead = self.expert(image, self.now)
  local place = { number = self.spent + 1, episode = self.number, random = self.random }
  local step = Episode.step(self.now, instead or image, class, place)
  step.state, self.columns = self.columns, self.problem:state(step.after)
  self.now, self.spent = step.after, step.number
  step.next_state, step.next_allowed = not self:over() and self.columns, self.now.open
  return step
end

return Episode
