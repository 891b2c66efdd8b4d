---A project's database: its settings, its classes, and a log of every answer.
local Answers = require "meniscus.learning.answers"
local database = require "meniscus.host.database"
local fail = require "meniscus.fail"
local folders = require "meniscus.folders"
local job = require "meniscus.shards.job"
local lfs = require "lfs"
local lists = require "meniscus.lists"
local location = require "meniscus.project.location"
local notify = require "meniscus.notify"
local text = require "meniscus.text"

---@class mn.Store
---@field folder string
---@field database mn.host.Database
---@field private move? fun(): string
local Store = {}
Store.__index = Store

---@alias mn.AnswerKind "training"|"audit"|"cant_tell"|"bad_image"|"withdrawn"

---@class mn.StoredAnswer
---@field id integer rises with each answer
---@field item string the image's hash
---@field file string its name when the answer was given
---@field kind mn.AnswerKind
---@field class? string
---@field author string
---@field time string in UTC

-- Entry n takes the format from version n - 1 to n. Released entries never change.
local MIGRATIONS = {
  [[
    CREATE TABLE setting (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE class (
      id INTEGER PRIMARY KEY,
      name TEXT NOT NULL, -- its present one, which after a merge is the other class's
      key TEXT UNIQUE,
      merged_into INTEGER REFERENCES class CHECK ((merged_into IS NULL) = (key IS NOT NULL))
    );
    CREATE TABLE class_change (
      id INTEGER PRIMARY KEY,
      class INTEGER NOT NULL REFERENCES class,
      old_name TEXT NOT NULL,
      old_key TEXT NOT NULL,
      new_name TEXT NOT NULL,
      author TEXT NOT NULL,
      time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ'))
    );
    CREATE TABLE answer (
      id INTEGER PRIMARY KEY,
      item TEXT NOT NULL,
      file TEXT NOT NULL,
      kind TEXT NOT NULL CHECK (kind IN ('training', 'audit', 'cant_tell', 'bad_image', 'withdrawn')),
      class INTEGER REFERENCES class CHECK ((class IS NOT NULL) = (kind IN ('training', 'audit'))),
      author TEXT NOT NULL,
      time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ'))
    );
    CREATE INDEX answer_by_item ON answer (item);
    CREATE TRIGGER answer_is_never_changed BEFORE UPDATE ON answer
      BEGIN SELECT RAISE(ABORT, 'answers are only ever added'); END;
    CREATE TRIGGER answer_is_never_deleted BEFORE DELETE ON answer
      BEGIN SELECT RAISE(ABORT, 'answers are only ever added'); END;
    CREATE VIEW named_answer AS
      SELECT answer.id, item, file, kind, class.name AS class, author, time
      FROM answer LEFT JOIN class ON class.id = answer.class;
    CREATE VIEW current_answer AS SELECT * FROM named_answer
      WHERE NOT EXISTS (SELECT 1 FROM answer WHERE answer.item = named_answer.item AND answer.id > named_answer.id);
    CREATE TABLE action (
      name TEXT NOT NULL,
      item TEXT NOT NULL,
      found INTEGER REFERENCES answer, -- the item's latest answer before the action, and after it
      given INTEGER REFERENCES answer,
      undone INTEGER NOT NULL DEFAULT 0,
      PRIMARY KEY (name, item)
    ) WITHOUT ROWID;
    CREATE TABLE audit (
      id INTEGER PRIMARY KEY,
      model TEXT NOT NULL,
      source TEXT,
      contents TEXT NOT NULL,
      classes TEXT NOT NULL,
      author TEXT NOT NULL,
      time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ'))
    );
    CREATE TABLE drawn (
      audit INTEGER NOT NULL REFERENCES audit,
      item TEXT NOT NULL,
      file TEXT NOT NULL,
      stratum INTEGER NOT NULL,
      population INTEGER NOT NULL,
      predicted INTEGER NOT NULL REFERENCES class,
      group_name TEXT,
      familiar INTEGER NOT NULL,
      UNIQUE (item, audit)
    );
  ]],
}

local LAST_ANSWER = [[
  SELECT kind, coalesce(merged_into, class) AS class FROM answer LEFT JOIN class ON class.id = answer.class
  WHERE item = ? ORDER BY answer.id DESC LIMIT 1]]

---@param connection mn.host.Database
---@param folder string
---@return integer
function Store.version(connection, folder)
  local version = connection:query("PRAGMA user_version")[1].user_version
  if version > #MIGRATIONS then
    fail("the project in %s has format %d, which needs a newer Meniscus. Nothing was changed.", folder, version)
  end
  return version
end

---@param folder string made if need be
---@param move? fun(): string gives another folder with the same project, before the first change
---@return mn.Store
function Store.open(folder, move)
  local place = job.role and job.role.copy_project and job.role.copy_project(folder) or folders.make(folder)
  local path = place .. location.DATABASE
  local size = lfs.attributes(path, "size")
  if size == 0 then
    notify("%s is empty, so the project starts with no labels", path)
  elseif not size then
    local _ <close> = io.open(path, "a") -- SQLite would keep the group from writing to it, whatever the umask
  end
  local connection = database.open(path)
  connection:execute("PRAGMA synchronous = EXTRA; PRAGMA foreign_keys = ON")
  if Store.version(connection, folder) < #MIGRATIONS then
    connection:transaction(function()
      for version = Store.version(connection, folder) + 1, #MIGRATIONS do
        connection:execute(("%s PRAGMA user_version = %d"):format(MIGRATIONS[version], version))
      end
    end)
  end
  return setmetatable({ folder = folder, database = connection, move = move }, Store)
end

---SQLite sees damage only in the pages that it reads, and would go on adding labels to such a file.
function Store:check()
  if self.database:query("PRAGMA integrity_check(1)")[1].integrity_check ~= "ok" then
    fail("the project in %s is damaged; `meniscus repair POOL` keeps what can still be read", self.folder)
  end
end

---@return mn.host.Database
function Store:for_writing()
  if self.move then
    local moved = Store.open(self.move())
    self.folder, self.database, self.move = moved.folder, moved.database, nil
  end
  return self.database
end

---@param name string
---@return string?
function Store:setting(name)
  local row = self.database:query("SELECT value FROM setting WHERE name = ?", name)[1]
  return row and row.value
end

---@param name string
---@param value string
function Store:set(name, value)
  if self:setting(name) ~= value then
    self:for_writing():query("REPLACE INTO setting VALUES (?, ?)", name, value)
  end
end

---The last answer for each item that has one, oldest first.
---@param after? integer leaves out the answers up to this id
---@return mn.StoredAnswer[]
function Store:answers(after)
  return self.database:query("SELECT * FROM current_answer WHERE id > ? ORDER BY id", after or 0)
end

---Every answer after an id, overruled or not, without its file, author and time.
---@param after integer
---@return mn.StoredAnswer[]
function Store:log(after)
  return self.database:query("SELECT id, item, kind, class FROM named_answer WHERE id > ? ORDER BY id", after)
end

---The images that any audit has drawn. No answer about one of them counts as training, whatever its kind.
---@return { item: string, file: string, of_pool: integer }[] images `of_pool` is 0 if it came from elsewhere
function Store:drawn()
  return self.database:query("SELECT item, file, source IS NULL AS of_pool FROM drawn JOIN audit ON audit.id = audit")
end

---Changes whenever an answer is added.
---@return integer
function Store:revision()
  return self.database:query("SELECT coalesce(max(id), 0) AS id FROM answer")[1].id
end

---Rises with each answer, each change to the classes, and each image that an audit draws.
---@return integer changes
---@return integer others those that are not answers
function Store:changes()
  local row = self.database:query([[
    SELECT (SELECT coalesce(max(id), 0) FROM answer) AS answers,
      (SELECT count(*) FROM class) + (SELECT count(*) FROM class_change) + (SELECT count(*) FROM drawn) AS others]])[1]
  return row.answers + row.others, row.others
end

---@return string[] names in the order in which they were made, whether or not they have labels
function Store:class_names()
  return lists.field(self.database:query("SELECT name FROM class WHERE merged_into IS NULL ORDER BY id"), "name")
end

---What has become of each name that was given up in a rename or a merge.
---@return table<string, { id: integer, name: string }> classes by the key of the former name
function Store:successors()
  local successors = {}
  for _, row in ipairs(self.database:query([[
    SELECT old_key, coalesce(merged_into, class.id) AS id, name
    FROM class_change JOIN class ON class.id = class_change.class ORDER BY class_change.id DESC]])) do
    successors[row.old_key] = row
  end
  return successors
end

---The class that has this name, or else had it, or else a new one.
---@param name string
---@return integer
function Store:class_id(name)
  local key = text.key(name)
  local class = self.database:query("SELECT id FROM class WHERE key = ?", key)[1]
    or self:successors()[key]
    or self.database:query("INSERT INTO class (name, key) VALUES (?, ?) RETURNING id", text.tidy(name), key)[1]
  return class.id
end

---Adds all of the answers or none. One that repeats an item's present answer is passed over.
---@param answers { item: string, file: string, kind: mn.AnswerKind, class: string? }[]
---@param author string
---@return { new: integer, changed: integer, unchanged: integer }
function Store:record(answers, author)
  local connection, counts, class_ids = self:for_writing(), { new = 0, changed = 0, unchanged = 0 }, {}
  local used, classes_used = {}, 0
  connection:transaction(function()
    for _, answer in ipairs(answers) do
      local class = answer.class and (class_ids[answer.class] or self:class_id(answer.class))
      class_ids[answer.class or ""] = class
      if class and not used[class] then
        used[class], classes_used = true, classes_used + 1
      end
      if classes_used > Answers.MOST_CLASSES then
        fail("these labels have too many classes: the limit is %d", Answers.MOST_CLASSES)
      end
      local last = connection:query(LAST_ANSWER, answer.item)[1] or {}
      local outcome = last.kind == answer.kind and last.class == class and "unchanged"
        or (last.kind or "withdrawn") == "withdrawn" and answer.kind ~= "withdrawn" and "new"
        or "changed"
      counts[outcome] = counts[outcome] + 1
      if outcome ~= "unchanged" then
        local sql = "INSERT INTO answer (item, file, kind, class, author) VALUES (?, ?, ?, ?, ?)"
        connection:query(sql, answer.item, answer.file, answer.kind, class, author)
      end
    end
    local classes = connection:query("SELECT count(*) AS count FROM class")[1].count
    if classes > Answers.MOST_CLASSES then -- some may have no labels left, but that takes the whole log to find out
      classes = connection:query("SELECT count(DISTINCT class) AS count FROM current_answer")[1].count
    end
    if classes > Answers.MOST_CLASSES then
      fail("that would make %d classes, and the limit is %d", classes, Answers.MOST_CLASSES)
    end
  end)
  return counts
end

return Store
