---What a tree's events add up to. It knows nothing of buffers or of the connection.
local text = require("subagentd.text")

local KEPT_OUTPUT_BYTES = 4000

---@class subagentd.Item One thing that happened in a session.
---@field kind "user"|"assistant"|"tool"|"note"|"agent"|"notice"|"result"
---@field slot integer The place among the root's items of this one, or of the subagent that holds it.
---@field text string A message, or what a tool or a note shows when it is open.
---@field title? string
---@field status? string
---@field path? string
---@field input? table
---@field diff? string
---@field event? table
---@field child? subagentd.Node
---@field open? boolean

---@class subagentd.Node A session.
---@field id string
---@field agent string
---@field started table Its session.started event.
---@field slot? integer As an item's. The root has none.
---@field items subagentd.Item[]
---@field calls table<string, subagentd.Item> Those that are running.
---@field queued string[]
---@field todo table[]
---@field status string
---@field activity string
---@field asking integer
---@field fold 0|1|2 How much shows: its line, its subagents too, or everything.
---@field model? string
---@field mode? string
---@field result? table
---@field draft? subagentd.Item
---@field thought? subagentd.Item

---@class subagentd.Tree
---@field id? string
---@field root? subagentd.Node
---@field nodes table<string, subagentd.Node>
---@field last_seq integer
---@field running integer
---@field requests table[] The approvals and questions that wait, the oldest first.
---@field dirty table<integer, true> The slots that have changed since they were drawn.
local Tree = {}
Tree.__index = Tree

---@param id? string The root's.
---@return subagentd.Tree
function Tree.new(id)
  return setmetatable({ id = id, nodes = {}, last_seq = 0, running = 0, requests = {}, dirty = {} }, Tree)
end

---@param changed subagentd.Item|subagentd.Node
function Tree:touch(changed)
  if changed.slot then
    self.dirty[changed.slot] = true
  end
end

---@param node subagentd.Node
---@param fields table
---@return subagentd.Item
function Tree:append(node, fields)
  fields.slot = node.slot or #node.items + 1
  fields.text = fields.text or ""
  table.insert(node.items, fields)
  self:touch(fields)
  return fields
end

---@param event table
function Tree:start(event)
  local parent = self.nodes[event.parentId]
  if not parent and event.sessionId ~= self.id then
    return
  end
  ---@type subagentd.Node
  local node = {
    id = event.sessionId,
    agent = event.agent,
    started = event,
    model = event.model,
    mode = event.mode,
    items = {},
    calls = {},
    queued = {},
    todo = {},
    status = "idle",
    activity = "",
    asking = 0,
    fold = 1,
  }
  self.nodes[node.id] = node
  if parent then
    -- It takes the place of the call that started it.
    local item = parent.calls[event.toolCallId] or self:append(parent, {})
    item.kind, item.child, node.slot = "agent", node, item.slot
  else
    self.root = node
  end
end

---@param tree subagentd.Tree
---@param item subagentd.Item
---@param delta table
local function extend(tree, item, delta)
  item.text = delta.restart and delta.text or item.text .. delta.text
  tree:touch(item)
end

---@type table<string, fun(tree: subagentd.Tree, node: subagentd.Node, event: table)>
local on = {}

on["session.updated"] = function(_, node, event)
  node.agent, node.model, node.mode = event.agent or node.agent, event.model or node.model, event.mode or node.mode
end

on["turn.started"] = function(tree, node, event)
  tree.running = tree.running + 1
  node.status, node.model, node.activity, node.result = "running", event.model, "", nil
end

on["turn.finished"] = function(tree, node, event)
  tree.running = tree.running - 1
  node.status, node.result, node.draft, node.thought = event.result.status, event.result, nil, nil
  tree:append(node, { kind = "result", event = event })
end

on["message.delta"] = function(tree, node, event)
  node.draft = node.draft or tree:append(node, { kind = "assistant" })
  extend(tree, node.draft, event)
end

on["reasoning.delta"] = function(tree, node, event)
  node.thought = node.thought or tree:append(node, { kind = "note", title = "Thinking" })
  node.activity = "thinking"
  extend(tree, node.thought, event)
end

on["message.queued"] = function(_, node, event)
  if event.role == "user" then
    table.insert(node.queued, event.text)
  end
end

on["message.completed"] = function(tree, node, event)
  if event.role == "user" then
    if node.queued[1] == event.text then
      table.remove(node.queued, 1)
    end
    tree:append(node, { kind = "user", text = event.text, event = event })
  elseif event.role == "daemon" then
    tree:append(node, { kind = "note", title = event.text:match("[^\n]*"), text = event.text })
  else
    if event.reasoning then
      on["reasoning.delta"](tree, node, { text = event.reasoning, restart = true })
    end
    if event.text ~= "" or node.draft then
      on["message.delta"](tree, node, { text = event.text, restart = true })
      node.draft.title = event.answeredBy
    end
    node.draft, node.thought, node.activity = nil, nil, ""
  end
end

on["tool.started"] = function(tree, node, event)
  local call = { kind = "tool", title = event.title, status = "running", path = event.path, input = event.input }
  node.calls[event.toolCallId] = tree:append(node, call)
end

on["tool.output"] = function(tree, node, event)
  local call = node.calls[event.toolCallId]
  if call then
    call.text = text.tail(call.text .. event.text, KEPT_OUTPUT_BYTES)
    tree:touch(call)
  end
end

on["tool.finished"] = function(tree, node, event)
  local call = node.calls[event.toolCallId] or tree:append(node, { kind = "tool" })
  node.calls[event.toolCallId] = nil
  call.title, call.status, call.text, call.diff = event.title, event.status, event.output, event.diff
  tree:touch(call)
end

on["approval.requested"] = function(tree, node, event)
  node.asking = node.asking + 1
  event.input = vim.tbl_get(node.calls, event.toolCallId, "input")
  table.insert(tree.requests, event)
end
on["question.asked"] = on["approval.requested"]

on["approval.resolved"] = function(tree, node, event)
  for index, request in ipairs(tree.requests) do
    if request.approvalId == event.approvalId and request.questionId == event.questionId then
      node.asking = node.asking - 1
      table.remove(tree.requests, index)
      return
    end
  end
end
on["question.answered"] = on["approval.resolved"]

on["request.waiting"] = function(_, node, event)
  node.activity = event.state == "sending" and "" or event.state
end

on["todo.updated"] = function(_, node, event)
  node.todo = event.items
end

on["history.compacted"] = function(tree, node, event)
  tree:append(node, { kind = "note", title = "Earlier messages were summed up", text = event.summary })
end

on["notice"] = function(tree, node, event)
  tree:append(node, { kind = "notice", text = event.text, event = event })
end

---Events that are out of order or of another tree are the end of an earlier subscription, and are dropped.
---@param event table
function Tree:apply(event)
  if event.seq and event.seq ~= self.last_seq + 1 then
    return
  end
  if event.type == "session.started" then
    self:start(event)
  end
  local node = self.nodes[event.sessionId]
  if not node then
    return
  end
  self.last_seq = event.seq or self.last_seq
  if on[event.type] then
    on[event.type](self, node, event)
  end
  self:touch(node)
end

return Tree
