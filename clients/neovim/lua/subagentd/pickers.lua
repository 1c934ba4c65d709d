---Choosing the agent, the model, the mode, the session and a hand-off. Each takes a name, or asks if that is empty.
local daemon = require("subagentd.daemon")
local panel = require("subagentd.panel")
local prompt = require("subagentd.prompt")
local session = require("subagentd.session")
local text = require("subagentd.text")

local LISTED_SESSIONS = 200

local M = {}

M.MODES = {
  { "read-only", "changes nothing" },
  { "ask", "asks before edits and commands" },
  { "edit", "edits freely, and asks before commands" },
  { "auto", "edits, and runs commands in the sandbox" },
}

---@param what string
---@param rows [string, string?][] A name and a description.
---@param on_picked fun(index: integer)
local function pick(what, rows, on_picked)
  if #rows == 0 then
    return text.notify(("There is no %s to choose."):format(what:lower()))
  end
  local widest = 0
  for _, row in ipairs(rows) do
    widest = math.max(widest, vim.fn.strwidth(text.one_line(row[1])))
  end
  local function format(row)
    local name = text.one_line(row[1])
    return text.fit(name .. (" "):rep(widest - vim.fn.strwidth(name) + 2) .. (row[2] or ""), vim.o.columns - 8)
  end
  vim.ui.select(rows, { prompt = what, kind = "subagentd", format_item = format }, function(_, index)
    if index then
      on_picked(index)
    end
  end)
end

---@param field "agent"|"model"|"mode"
---@param list fun(offer: fun(rows: [string, string?][]))
---@return fun(name: string)
local function chooser(field, list)
  return function(name)
    if name ~= "" then
      return session.choose({ [field] = name })
    end
    list(function(rows)
      pick((field:gsub("^.", string.upper)), rows, function(index)
        session.choose({ [field] = rows[index][1] })
      end)
    end)
  end
end

M.mode = chooser("mode", function(offer)
  offer(M.MODES)
end)

M.agent = chooser("agent", function(offer)
  daemon.request("agent/list", { workspace = session.workspace() }, function(reply)
    local rows = {}
    for _, agent in ipairs(reply.agents) do
      if agent.userInvocable and agent.mode ~= "subagent" then
        table.insert(rows, { agent.name, agent.description })
      end
    end
    offer(rows)
  end)
end)

M.model = chooser("model", function(offer)
  daemon.request("model/list", { workspace = session.workspace() }, function(reply)
    offer(vim.tbl_map(function(model)
      return { model, model == reply.default and "the default" or nil }
    end, reply.models))
  end)
end)

---@param found table A session, or any of its subagents.
local function attach(found)
  session.switch(found.rootId)
  panel.show()
end

---@param id string
function M.attach(id)
  if id ~= "" then
    return daemon.request("session/get", { sessionId = id }, attach)
  end
  daemon.request("session/list", { workspace = vim.fn.getcwd(), limit = LISTED_SESSIONS }, function(reply)
    local rows = vim.tbl_map(function(each)
      return { os.date("%b %d %H:%M  ", math.floor(each.updatedMs / 1000)) .. each.status, each.title }
    end, reply.sessions)
    pick("Session", rows, function(index)
      attach(reply.sessions[index])
    end)
  end)
end

function M.handoff()
  local handoffs = vim.tbl_get(session.tree, "root", "result", "handoffs") or {}
  local rows = vim.tbl_map(function(handoff)
    return { handoff.label, handoff.agent .. ": " .. handoff.prompt }
  end, handoffs)
  pick("Hand-off", rows, function(index)
    local handoff = handoffs[index]
    session.choose({ agent = handoff.agent, model = handoff.model }, function()
      if handoff.send then
        return prompt.send(handoff.prompt)
      end
      prompt.prefill(handoff.prompt)
      panel.open()
    end)
  end)
end

return M
