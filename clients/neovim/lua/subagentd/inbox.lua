---Shows the oldest approval or question, and answers it. It never takes the focus, so typing cannot answer it.
local api = vim.api
local compare = require("subagentd.compare")
local daemon = require("subagentd.daemon")
local files = require("subagentd.files")
local render = require("subagentd.render")
local scratch = require("subagentd.scratch")
local session = require("subagentd.session")
local text = require("subagentd.text")

local WINBAR = " %{line('w$') < line('$') ? '↓ more · ' : ''}%{b:subagentd_keys}%<%= %{b:subagentd_place} "

local M = { buffer = scratch.lasting("request", { q = "<Plug>(subagentd-close)" }) }

local shown ---@type table?
local painted ---@type integer? The buffer that holds it.
local previews = {} ---@type integer[]

---@param request table
---@return string
local function keys_for(request)
  if request.questionId then
    return "ga answer · gr decline"
  end
  return "ga allow · " .. (request.canRemember and "gA always · " or "") .. "gr deny"
end

---@param chat? integer The transcript's window, if the panel is open in this tab page.
function M.draw(chat)
  local requests, buffer = session.requests(), M.buffer()
  if requests[1] ~= shown then
    shown, painted = requests[1], nil
    compare.close(previews)
    if shown and not chat then
      local message = ("%s asks: %s"):format(render.asker(shown), shown.title or shown.question)
      text.notify(text.fit(message, vim.v.echospace - 26) .. " (:Subagentd)", vim.log.levels.WARN)
    end
  end
  if not shown then
    for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
      pcall(api.nvim_win_close, window, true) -- The last window stays.
    end
    return
  end
  vim.b[buffer].subagentd_keys = keys_for(shown) .. (shown.diff and " · gd diff" or "")
  vim.b[buffer].subagentd_place = #requests > 1 and ("1 of %d"):format(#requests) or ""
  local window, is_new = scratch.window_of(buffer), painted ~= buffer
  if is_new then
    scratch.paint(buffer, 0, -1, render.request(shown))
    painted = buffer
  end
  if chat and (is_new or not window) then
    window = window or scratch.split(buffer, { win = chat, split = "below", height = 2 }, WINBAR)
    local rows = api.nvim_win_text_height(window, {}).all + 1
    api.nvim_win_set_height(window, math.min(rows, math.floor(vim.o.lines / 2)))
    api.nvim_win_set_cursor(window, { 1, 0 })
  end
end

---@return boolean
function M.is_in_view()
  return scratch.window_of(M.buffer()) ~= nil or vim.list_contains(previews, api.nvim_get_current_buf())
end

---@return table? # What the user is looking at.
function M.shown()
  return shown
end

---@param request table
---@param answer? string
local function answer_question(request, answer)
  daemon.request("question/respond", { questionId = request.questionId, answer = answer })
end

---@param request table
---@param answer string If it is empty, the user is asked for it.
function M.answer(request, answer)
  if not request.questionId then
    return text.notify("This is an approval: allow it or deny it.", vim.log.levels.WARN)
  elseif answer ~= "" then
    return answer_question(request, answer)
  end
  local function write_own()
    vim.ui.input({ prompt = "Answer: " }, function(own)
      if own and own ~= "" then
        answer_question(request, own)
      end
    end)
  end
  if #request.options == 0 then
    return write_own()
  end
  local choices = vim.list_extend(vim.list_slice(request.options), { "Something else…" })
  vim.ui.select(choices, { prompt = text.one_line(request.question), format_item = text.one_line }, function(_, index)
    if index == #choices then
      write_own()
    elseif index then
      answer_question(request, choices[index])
    end
  end)
end

---@param request table
---@param remember string "session", "workspace", or empty for this once.
function M.allow(request, remember)
  if request.questionId then
    return M.answer(request, "")
  end
  files.report_unsaved()
  local response =
    { approvalId = request.approvalId, decision = "allow", remember = remember ~= "" and remember or nil }
  daemon.request("approval/respond", response)
end

---@param request table
function M.always(request)
  if not request.canRemember then
    return text.notify("This is asked every time.", vim.log.levels.WARN)
  end
  vim.ui.select({ "session", "workspace" }, { prompt = "Always allow it in this" }, function(remember)
    if remember then
      M.allow(request, remember)
    end
  end)
end

---@param request table
---@param why string For the model; may be empty.
function M.deny(request, why)
  if request.questionId then
    return answer_question(request, nil)
  end
  daemon.request(
    "approval/respond",
    { approvalId = request.approvalId, decision = "deny", message = why ~= "" and why or nil }
  )
end

---@param request table
function M.preview(request)
  if not request.diff then
    return text.notify("This changes no file.", vim.log.levels.WARN)
  end
  daemon.request("approval/preview", { approvalId = request.approvalId }, function(file)
    if request == shown then
      compare.close(previews)
      previews = compare.versions(file, scratch.ANSWER_KEYS, keys_for(request) .. " · q close")
    end
  end)
end

return M
