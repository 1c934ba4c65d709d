---The subcommands of :Subagentd.
local changes = require("subagentd.changes")
local chat = require("subagentd.chat")
local config = require("subagentd.config")
local daemon = require("subagentd.daemon")
local inbox = require("subagentd.inbox")
local panel = require("subagentd.panel")
local pickers = require("subagentd.pickers")
local prompt = require("subagentd.prompt")
local session = require("subagentd.session")
local text = require("subagentd.text")

---@alias subagentd.Command fun(argument: string, range?: [integer, integer])

---@param action fun(node: subagentd.Node, argument: string)
---@return subagentd.Command
local function on_target(action)
  return function(argument)
    local node = chat.target()
    if not node then
      return text.notify("There is no session yet.", vim.log.levels.WARN)
    end
    action(node, argument)
  end
end

---Nothing is answered unseen: a request that is out of view is shown instead.
---@param action fun(request: table, argument: string)
---@return subagentd.Command
local function on_request(action)
  return function(argument)
    local request = inbox.shown()
    if not request then
      text.notify("Nothing waits for an answer.")
    elseif inbox.is_in_view() then
      action(request, argument)
    else
      panel.open()
    end
  end
end

---@param name string One of the program's own interactive commands.
---@return subagentd.Command
local function in_terminal(name)
  return function()
    vim.cmd("botright new")
    vim.fn.jobstart(config.command(name), { term = true, cwd = session.workspace() })
    vim.cmd.startinsert()
  end
end

---@param node subagentd.Node
---@param message string
local function steer(node, message)
  local function send(written)
    if written and written ~= "" then
      daemon.request("session/prompt", { sessionId = node.id, prompt = written })
    end
  end
  if message ~= "" then
    return send(message)
  end
  vim.ui.input({ prompt = text.one_line(("To %s: "):format(node.agent)) }, send)
end

---@type table<string, subagentd.Command>
local commands = {
  open = panel.open,
  close = panel.close,
  toggle = panel.toggle,
  ask = function(argument, range)
    if range then
      prompt.attach(range)
    end
    if argument == "" then
      return panel.open()
    end
    prompt.send(argument)
  end,
  add = function(_, range)
    prompt.attach(range)
    panel.open()
  end,
  new = function()
    session.switch()
    panel.open()
  end,
  attach = pickers.attach,
  agent = pickers.agent,
  model = pickers.model,
  mode = pickers.mode,
  handoff = pickers.handoff,
  stop = on_target(function(node, argument)
    daemon.request("session/cancel", { sessionId = argument == "all" and session.tree.id or node.id })
  end),
  message = on_target(steer),
  diff = on_target(changes.diff),
  undo = on_target(changes.undo),
  redo = on_target(changes.redo),
  allow = on_request(inbox.allow),
  always = on_request(inbox.always),
  deny = on_request(inbox.deny),
  answer = on_request(inbox.answer),
  preview = on_request(inbox.preview),
  setup = in_terminal("setup"),
  trust = in_terminal("trust"),
}

---The only arguments that these subcommands take.
local WORDS = {
  allow = { "session", "workspace" },
  stop = { "all" },
  mode = vim.tbl_map(function(mode)
    return mode[1]
  end, pickers.MODES),
}

local M = {}

---@param command vim.api.keyset.create_user_command.command_args
function M.run(command)
  local name, argument = command.args:match("^(%S*)%s*(.-)%s*$")
  local range = command.range > 0 and { command.line1, command.line2 } or nil
  name = name ~= "" and name or range and "add" or "open"
  local problem = config.check()
  if not commands[name] then
    problem = ("There is no command %q. See :help :Subagentd"):format(name)
  elseif WORDS[name] and argument ~= "" and not vim.list_contains(WORDS[name], argument) then
    problem = ("%s takes %s, or nothing."):format(name, table.concat(WORDS[name], ", "))
  end
  if problem then
    return text.notify(problem, vim.log.levels.ERROR)
  end
  commands[name](argument, range)
end

---@param line string The command line, up to the cursor.
---@return string[]
function M.complete(line)
  local words = vim.split(line:match("Sub%a*%s+(.*)") or "", "%s+")
  local known = #words == 1 and vim.tbl_keys(commands) or #words == 2 and WORDS[words[1]] or {}
  local matches = vim.tbl_filter(function(word)
    return vim.startswith(word, words[#words])
  end, known)
  table.sort(matches)
  return matches
end

---Attaches exactly what is selected, which a range of lines cannot say.
function M.add_selection()
  local from, to = vim.fn.getpos("v"), vim.fn.getpos(".")
  local lines = vim.fn.getregion(from, to, { type = vim.fn.mode() })
  prompt.attach({ math.min(from[2], to[2]), math.max(from[2], to[2]) }, lines)
  vim.cmd("normal! \27")
  vim.cmd.Subagentd("open")
end

return M
