---The column of windows: the transcript, a request if one waits, and the prompt. It is drawn a frame at a time.
local api = vim.api
local chat = require("subagentd.chat")
local config = require("subagentd.config")
local daemon = require("subagentd.daemon")
local inbox = require("subagentd.inbox")
local prompt = require("subagentd.prompt")
local scratch = require("subagentd.scratch")
local session = require("subagentd.session")
local text = require("subagentd.text")

local FRAME_MS = 50
local PROMPT_ROWS = 4
-- What %{} gives is shown as it is, and is not read for further items.
local CHAT_WINBAR = " %{get(b:, 'subagentd_title', '')}%<%= %{get(b:, 'subagentd_status', '')} "
local PROMPT_WINBAR = " Prompt  %<%{get(b:, 'subagentd_attached', '')}"

local M = {}

local frame_is_due = false

---@return integer?
local function chat_window()
  return scratch.window_of(chat.buffer())
end

---@return string
local function title()
  local chosen = session.tree.root or session.choices
  local parts = { chosen.agent or "main" }
  table.insert(parts, chosen.mode)
  table.insert(parts, chosen.model)
  return text.one_line(table.concat(parts, " · "))
end

local function draw()
  frame_is_due = false
  if vim.fn.getcmdwintype() ~= "" then
    return -- No window may open or close now. Leaving it brings a frame.
  end
  local window = chat_window()
  local height = window and api.nvim_win_get_height(window)
  inbox.draw(window)
  chat.draw()
  if window and height ~= api.nvim_win_get_height(window) and vim.fn.line(".", window) == vim.fn.line("$", window) then
    chat.follow(window)
  end
  local variables, heading, status = vim.b[chat.buffer()], title(), session.status()
  if variables.subagentd_title ~= heading or variables.subagentd_status ~= status then
    variables.subagentd_title, variables.subagentd_status = heading, status
    vim.cmd("redrawstatus!")
  end
end

local function draw_soon()
  if not frame_is_due then
    frame_is_due = true
    vim.defer_fn(draw, FRAME_MS)
  end
end

---Opens whatever part of it is missing, and leaves the cursor where it is.
function M.show()
  local options = config.get()
  local window, below = chat_window(), scratch.window_of(prompt.buffer())
  if not window then
    local width = math.min(options.width, math.floor(vim.o.columns / 2))
    local place = below and { win = below, split = "above" } or { win = -1, split = options.side, width = width }
    window = scratch.split(chat.buffer(), place, CHAT_WINBAR)
    chat.follow(window)
  end
  if not below then
    scratch.split(prompt.buffer(), { win = window, split = "below", height = PROMPT_ROWS }, PROMPT_WINBAR)
  end
  local problem = daemon.connect()
  session.problem = problem and { message = problem } or session.problem
  draw()
end

---Puts the cursor in the prompt: in Insert mode, unless there is something to answer.
function M.open()
  M.show()
  api.nvim_set_current_win(assert(scratch.window_of(prompt.buffer())))
  if not inbox.shown() then
    vim.cmd("startinsert!")
  end
end

function M.close()
  for _, part in ipairs({ inbox, prompt, chat }) do
    local window = scratch.window_of(part.buffer())
    if window and not pcall(api.nvim_win_close, window, true) then
      vim.cmd.enew() -- It is the last window.
    end
  end
end

function M.toggle()
  if chat_window() then
    M.close()
  else
    M.open()
  end
end

function prompt.on_send()
  M.show()
  chat.follow(assert(chat_window()))
end

session.on_change = draw_soon
daemon.on("disconnected", draw_soon)
api.nvim_create_autocmd({ "WinResized", "TabEnter", "CmdwinLeave" }, {
  group = api.nvim_create_augroup("subagentd.panel", {}),
  callback = draw_soon,
})

return M
