#!lua
-- With that first line, a Redis that is full refuses the script before any of it has run.
-- It stores a lecture's rows and its record, all or none. streams.py says what each key holds.
local change = cjson.decode(ARGV[1])
local code = change.code
local own = "simulect:lecture:" .. code .. ":"
local function call(command, key, ...) return redis.call(command, "simulect:" .. key, ...) end

local function index(command, record)
  call(command, "owned:" .. record.owner, code)
  call(command, "in-course:" .. record.course, code)
end

if change.afresh or change.expected then
  -- A copy replaces the streams only if nothing was written since it was read.
  if change.expected and change.expected ~= (redis.call("GET", own .. "cursor") or "0") then return "changed" end
  for _, channel in ipairs(call("SMEMBERS", "channels:" .. code)) do
    redis.call("DEL", own .. "finals:" .. channel, own .. "drafts:" .. channel)
  end
  redis.call("DEL", own .. "places")
  call(change.put_away and "SADD" or "SREM", "put-away", code)
elseif call("SISMEMBER", "put-away", code) == 1 then
  return "put-away"
end
if change.afresh then
  local before = call("HGET", "records", code)
  if before then
    before = cjson.decode(before)
    index("SREM", before)
    call("HDEL", "tokens", before.token_hash)
  end
  call("HDEL", "records", code)
  call("SREM", "running", code)
  call("DEL", "channels:" .. code)
end

local cursor = tonumber(redis.call("GET", own .. "cursor") or 0)
for _, row in ipairs(change.rows) do
  local least, channel, number, final, event = unpack(row)
  cursor = math.max(cursor, least) + 1
  local place, kind = channel .. ":" .. number, final and "finals:" or "drafts:"
  local id = string.format("%d-0", change.expected and least or cursor)
  local before = redis.call("HGET", own .. "places", place)
  if before then redis.call("XDEL", own .. string.sub(before, 1, 7) .. channel, string.sub(before, 8)) end
  redis.call("XADD", own .. kind .. channel, id, "number", number, "event", event)
  redis.call("HSET", own .. "places", place, kind .. id)
  call("SADD", "channels:" .. code, channel)
end
if not change.expected then redis.call("SET", own .. "cursor", string.format("%d", cursor)) end

if change.record then
  local record = cjson.decode(change.record)
  call("HSET", "records", code, change.record)
  call("HSET", "tokens", record.token_hash, code)
  call(record.ended and "SREM" or "SADD", "running", code)
  index("SADD", record)
end
if change.put_away or call("SISMEMBER", "running", code) == 1 then
  call("ZREM", "resting", code)
else
  call("ZADD", "resting", change.now, code)
end
call("XADD", "changes", "MAXLEN", "~", 20000, "*", "code", code)
return "stored"
