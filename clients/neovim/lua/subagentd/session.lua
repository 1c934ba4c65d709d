---The session that the panel shows. A new one is made in the daemon only when its first prompt is sent.
local Tree = require("subagentd.tree")
local daemon = require("subagentd.daemon")

---@alias subagentd.Choices { agent?: string, model?: string, mode?: string }

local M = {
  tree = Tree.new(),
  choices = {}, ---@type subagentd.Choices For the session that is still to be made.
  problem = nil, ---@type subagentd.Error? Why the last prompt was not taken.
  on_change = function() end,
}

local stored_seq = 0
local creating ---@type { on_made: fun(id: string), on_error: fun(error: subagentd.Error) }[]?

local function subscribe()
  local tree = M.tree
  if not tree.id then
    return
  end
  daemon.request("session/subscribe", { sessionId = tree.id, afterSeq = tree.last_seq }, function(reply)
    if tree == M.tree then
      stored_seq = reply.lastSeq
      M.on_change()
    end
  end, daemon.report_refusal)
end

daemon.on("connected", subscribe)
daemon.on("session/lagged", subscribe)
daemon.on("session/event", function(event)
  M.tree:apply(event)
  M.on_change()
end)

---Leaves the present session, which goes on in the daemon.
---@param id? string The root to show instead.
function M.switch(id)
  if M.tree.id and daemon.is_connected() then
    daemon.request("session/unsubscribe", { sessionId = M.tree.id }, nil, function() end)
  end
  M.tree, M.problem, stored_seq, creating = Tree.new(id), nil, 0, nil
  subscribe()
  M.on_change()
end

---@param on_made fun(id: string)
---@param on_error fun(error: subagentd.Error)
local function with_session(on_made, on_error)
  if M.tree.id then
    return on_made(M.tree.id)
  elseif creating then
    return table.insert(creating, { on_made = on_made, on_error = on_error })
  end
  local waiting = { { on_made = on_made, on_error = on_error } }
  creating = waiting
  daemon.request("session/create", vim.tbl_extend("error", M.choices, { workspace = M.workspace() }), function(made)
    if creating == waiting then
      M.choices = {}
      M.switch(made.sessionId)
    end
    for _, each in ipairs(waiting) do
      each.on_made(made.sessionId)
    end
  end, function(error)
    creating = nil
    for _, each in ipairs(waiting) do
      each.on_error(error)
    end
  end)
end

---@param prompt string
---@param attachments table[]
---@param on_refused fun()
function M.prompt(prompt, attachments, on_refused)
  local function on_error(error)
    M.problem = error
    on_refused()
    M.on_change()
  end
  M.problem = nil
  with_session(function(id)
    daemon.request("session/prompt", { sessionId = id, prompt = prompt, attachments = attachments }, nil, on_error)
  end, on_error)
end

---@param choices subagentd.Choices
---@param on_done? fun()
function M.choose(choices, on_done)
  if M.tree.id or creating then
    with_session(function(id)
      daemon.request("session/update", vim.tbl_extend("error", choices, { sessionId = id }), on_done)
    end, daemon.report)
  else
    M.choices = vim.tbl_extend("force", M.choices, choices)
    M.on_change()
  end
end

---@return string
function M.workspace()
  return M.tree.root and M.tree.root.started.workspace or vim.fn.getcwd()
end

---@return table[] # None while history is replayed: those were mostly answered long ago.
function M.requests()
  return M.tree.last_seq >= stored_seq and M.tree.requests or {}
end

---@return string
function M.status()
  if M.tree.id and not daemon.is_connected() then
    return "disconnected"
  end
  local running, waiting = M.tree.running, #M.requests()
  return (running > 0 and running .. " running" or "") .. (waiting > 0 and (", %d waiting"):format(waiting) or "")
end

return M
