-- Stream operations. A user's function only lists them. Items are then pushed through a chain of stages, each
-- with `push(item)`, which gives true once it wants no more, and `finish()`.

local values = ...
local error, ipairs, setmetatable, lua_type = error, ipairs, setmetatable, type
local kind, clone = values.kind, values.shallow_clone
local new_map, merge, new_list, append, merge_lists = values.map.new, values.map.merge, values.list.new, values.list.append, values.list.merge

-- Aerospike passes on a numeric accumulator once it reaches this, and starts again.
local LARGEST_ACCUMULATOR = 1000

local stages = {}

function stages.filter(push, keeps)
  return function(item) return keeps(item) and push(item) end
end

function stages.map(push, transform)
  return function(item)
    local result = transform(item)
    return result == nil or push(result) -- nil ends the stream
  end
end

function stages.aggregate(push, fold, start)
  local total = clone(start)
  return function(item)
    total = fold(total, item)
    if lua_type(total) == "number" and total >= LARGEST_ACCUMULATOR then
      local full = total
      total = clone(start)
      return push(full)
    end
  end, function() return total end
end

function stages.reduce(_, fold)
  local total, has_begun
  return function(item)
    if has_begun then total = fold(total, item) else total, has_begun = item, true end
  end, function() return total end
end

local Stream = {}
Stream.__index = Stream

local function adding(name)
  return function(stream, first, second)
    local operation = name == "aggregate" and { name, second, first } or { name, first }
    if lua_type(operation[2]) ~= "function" then
      error(name .. " needs a function, but got a " .. kind(operation[2]) .. " value", 0)
    end
    stream[#stream + 1] = operation
    return stream
  end
end

for name in pairs(stages) do Stream[name] = adding(name) end

function Stream:groupby(key_of)
  local function add(groups, item)
    local key = key_of(item)
    if key ~= nil then
      groups[key] = groups[key] or new_list()
      append(groups[key], item)
    end
    return groups
  end
  return self:aggregate(new_map(), add):reduce(function(a, b) return merge(a, b, merge_lists) end)
end

-- Operations `first` to `last` as one stage, which leads to `output`.
local function chained(operations, first, last, output)
  local push, endings = output, {}
  for at = last, first, -1 do
    local name, f, start = operations[at][1], operations[at][2], operations[at][3]
    local following = push
    local own, held = stages[name](following, f, start)
    local has_ended = false
    push = function(item)
      has_ended = has_ended or own(item)
      return has_ended
    end
    endings[at] = function()
      local item = nil
      if held and not has_ended then item = held() end
      if item ~= nil then following(item) end
    end
  end
  return push, function()
    for at = first, last do endings[at]() end
  end
end

-- The operations that a user's function lists, and the place of the first `reduce`, or one past the last.
local function listed(name, stream_function, ...)
  local operations = stream_function(setmetatable({}, Stream), ...)
  if lua_type(operations) ~= "table" or operations.groupby ~= Stream.groupby then
    error(name .. " must return its stream, as in `return s : map(f)`, but gave a " .. kind(operations) .. " value", 0)
  end
  for at, operation in ipairs(operations) do
    if operation[1] == "reduce" then return operations, at end
  end
  return operations, #operations + 1
end

return { listed = listed, chained = chained }
