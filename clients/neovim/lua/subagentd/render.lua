---How each part of a tree looks.
local Lines = require("subagentd.lines")
local text = require("subagentd.text")

local NO_MODEL = 1006

---@type table<string, subagentd.Chunk>
local MARKS = {
  idle = { "○ ", "Dim" },
  pending = { "○ ", "Dim" },
  running = { "● ", "Running" },
  in_progress = { "● ", "Running" },
  asking = { "? ", "Warning" },
  completed = { "✓ ", "Done" },
  cancelled = { "■ ", "Warning" },
}
local FAILED = { "✗ ", "Error" }

local M = {}

---@param result table
---@return string
local function ending(result)
  local word = result.status == "completed" and " in " or " after "
  return result.status:gsub("_", " ") .. word .. text.duration(result.durationMs)
end

---@param node subagentd.Node
---@return string
local function activity(node)
  if node.result then
    return node.status == "completed" and text.duration(node.result.durationMs) or ending(node.result)
  elseif node.asking > 0 then
    return "waits for you"
  elseif node.draft then
    return vim.trim(text.tail(node.draft.text, 120)):match("[^\n]*$")
  end
  for _, call in pairs(node.calls) do
    if not call.child then
      return call.title
    end
  end
  return node.activity
end

---@param lines subagentd.Lines
---@param node subagentd.Node
local function plans(lines, node)
  for _, entry in ipairs(node.status == "running" and node.todo or {}) do
    lines:paragraph(entry.text, entry.status == "completed" and "Dim" or nil, MARKS[entry.status])
  end
  for _, queued in ipairs(node.queued) do
    lines:paragraph(queued .. " (queued)", "Dim", { "❯ ", "Dim" })
  end
end

---@type table<string, fun(lines: subagentd.Lines, item: subagentd.Item, width: integer)>
local draw = {}

function draw.user(lines, item)
  lines:paragraph(item.text, "User", { "❯ ", "User" })
  for _, attachment in ipairs(item.event.attachments or {}) do
    lines:add({ "  + " .. text.one_line(attachment.path), "Dim" })
  end
end

function draw.assistant(lines, item)
  if item.title then
    lines:add({ text.one_line(item.title) .. ":", "Agent" })
  end
  lines:markdown(item.text)
end

function draw.tool(lines, item, width)
  local mark = item.status and (MARKS[item.status] or FAILED) or { "· ", "Dim" }
  local outcome = (mark == FAILED or item.status == "cancelled") and "  " .. item.status or ""
  local title = text.fit(item.title, item.open and math.huge or width - #lines.indent - #outcome - 4)
  lines:add({ "  " }, mark, { title, "Tool" }, { outcome, mark[2] })
  if item.open and item.diff then
    lines:diff(item.diff)
  elseif item.open then
    lines:arguments(item.input)
    lines:quote(item.text, "Dim")
  end
end
draw.note = draw.tool

function draw.notice(lines, item)
  local group = ({ warning = "Warning", error = "Error" })[item.event.severity] or "Dim"
  lines:paragraph(item.text, group, { "! ", group })
  if item.event.grants then
    lines:paragraph("To review them: :Subagentd trust", "Dim")
  end
end

function draw.result(lines, item)
  local result = item.event.result
  local usage = result.totalUsage
  local facts = (" · %d tokens"):format(usage.inputTokens + usage.outputTokens)
    .. (usage.costUsd and (" · $%.4f"):format(usage.costUsd) or "")
  lines:add(MARKS[result.status] or FAILED, { ending(result) .. facts, "Dim" })
  if result.error then
    lines:paragraph(result.error.message, "Error")
  end
  if #result.changedFiles > 0 then
    lines:paragraph("changed: " .. table.concat(result.changedFiles, ", "), "Dim")
  end
  for _, title in ipairs(result.denied) do
    lines:paragraph("denied: " .. title, "Warning")
  end
  if result.unmerged then
    local paths = table.concat(result.unmerged.paths, ", ")
    lines:paragraph(("not merged from %s: %s"):format(result.unmerged.worktree, paths), "Warning")
  end
end

---A subagent's line never wraps, so that the tree keeps still while it changes.
---@param lines subagentd.Lines
---@param node subagentd.Node
---@param width integer
local function headline(lines, node, width)
  local room = width - #lines.indent - 4
  local name = text.fit(node.agent, room)
  room = room - vim.api.nvim_strwidth(name)
  local doing = activity(node)
  local title_room = math.max(math.floor(room / 2), room - vim.api.nvim_strwidth(text.one_line(doing)) - 2)
  local title = text.fit(" " .. (node.started.title or ""), title_room)
  lines:add(
    { node.fold == 2 and "▾ " or "▸ ", "Dim" },
    MARKS[node.asking > 0 and "asking" or node.status] or FAILED,
    { name, "Agent" },
    { title },
    { text.fit("  " .. doing, room - vim.api.nvim_strwidth(title)), node.asking > 0 and "Warning" or "Dim" }
  )
end

function draw.agent(lines, item, width)
  local node, indent = assert(item.child), lines.indent
  lines.node = node
  headline(lines, node, width)
  lines.indent = indent .. (node.fold == 2 and "    " or "  ")
  if node.fold == 2 then
    local started = node.started
    local chooser = started.invocation == "manual" and "chosen by you" or "chosen by the model"
    local reason = started.reason and started.reason ~= started.title and ": " .. started.reason or ""
    lines:add({ text.one_line(chooser .. reason .. (node.model and " · " .. node.model or "")), "Dim" })
  end
  for _, each in ipairs(node.items) do
    if node.fold == 2 or (node.fold == 1 and each.child) then
      lines.node, lines.item = node, each
      draw[each.kind](lines, each, width)
    end
  end
  if node.fold == 2 then
    lines.node, lines.item = node, item
    plans(lines, node)
  end
  lines.indent = indent
end

---@param item subagentd.Item
---@return boolean
local function stands_apart(item)
  return item.kind == "user" or item.kind == "assistant" or item.kind == "result"
end

---@param root subagentd.Node
---@param slot integer
---@param width integer
---@return subagentd.Line[]
function M.item(root, slot, width)
  local lines, item = Lines.new(), root.items[slot]
  if slot > 1 and (stands_apart(item) or stands_apart(root.items[slot - 1])) then
    lines:add()
  end
  lines.item = item
  draw[item.kind](lines, item, width)
  return lines.list
end

---What follows the transcript. It always has a line.
---@param root? subagentd.Node
---@param problem? subagentd.Error
---@return subagentd.Line[]
function M.footer(root, problem)
  local lines = Lines.new()
  lines:add()
  if not root or #root.items == 0 then
    lines:paragraph("Write below, and press Enter.", "Dim")
    lines:paragraph("@ names an agent, / a prompt file and # a file.\ng? lists the keys.", "Dim")
    lines:add()
  elseif root.status == "running" and root.activity ~= "" then
    lines:paragraph(root.activity, "Dim", MARKS.running)
  end
  if root then
    plans(lines, root)
    for _, handoff in ipairs(root.result and root.result.handoffs or {}) do
      lines:add({ "→ ", "Agent" }, { text.one_line(handoff.label) }, { "  gh", "Key" })
    end
  end
  if problem then
    lines:paragraph(problem.message, "Error", FAILED)
    lines:paragraph(problem.code == NO_MODEL and "To set one up: :Subagentd setup" or "", "Dim")
  end
  return lines.list
end

---@param request table An approval.requested or a question.asked.
---@return string
function M.asker(request)
  return text.one_line(table.concat(request.agentPath, " › "))
end

---@param request table
---@return subagentd.Line[]
function M.request(request)
  local lines = Lines.new()
  lines:add({ M.asker(request), "Agent" }, { " asks: " }, { text.one_line(request.title or ""), "Heading" })
  lines:paragraph(request.reason or "", "Dim")
  if request.beyond then
    lines:paragraph(request.beyond == "network" and "It gets the network." or "It runs with no sandbox.", "Error")
  end
  if request.question or request.command or request.diff then
    lines:quote(request.question or request.command or "")
    lines:diff(request.diff or "")
  else
    lines:arguments(request.input) -- The title may be cut, and a host says nothing of what is sent to it.
  end
  for _, option in ipairs(request.options or {}) do
    lines:add({ "  - ", "Dim" }, { text.one_line(option) })
  end
  return lines.list
end

return M
