---The transcript's buffer. It is a block of lines for each of the root's items, and only what changed is redrawn.
local api = vim.api
local render = require("subagentd.render")
local scratch = require("subagentd.scratch")
local session = require("subagentd.session")

local M = {}

local blocks = {} ---@type subagentd.Line[][]
local footer = {} ---@type subagentd.Line[]
local drawn = {} ---@type { buffer?: integer, tree?: subagentd.Tree, width?: integer }

---@return subagentd.Line? # If the cursor is in the transcript.
local function line_at_cursor()
  if api.nvim_get_current_buf() ~= drawn.buffer then
    return
  end
  local row = vim.fn.line(".")
  for _, block in ipairs(blocks) do
    if row <= #block then
      return block[row]
    end
    row = row - #block
  end
end

---@param item subagentd.Item
local function go_to(item)
  local row = 0
  for slot = 1, item.slot do
    for _, line in ipairs(blocks[slot]) do
      row = row + 1
      if line.item == item or (item.child and line.node == item.child) then
        return api.nvim_win_set_cursor(0, { row, 0 })
      end
    end
  end
end

---Opens or closes the tool call under the cursor, or else the subagent that the cursor is in.
---@param open? boolean By default, the other way.
local function fold(open)
  local line = line_at_cursor() or { chunks = {} }
  local item, node = line.item, line.node
  if item and (item.kind == "tool" or item.kind == "note") and (open ~= false or item.open) then
    item.open = open or (open == nil and not item.open)
  elseif item and node then
    local toggled = node.fold == 2 and 1 or 2
    node.fold = open == nil and toggled or math.max(0, math.min(2, node.fold + (open and 1 or -1)))
    item = { kind = "agent", text = "", slot = item.slot, child = node }
  else
    return
  end
  session.tree:touch(item)
  M.draw()
  go_to(item)
end

---@param level 0|1|2
local function fold_all(level)
  for _, node in pairs(session.tree.nodes) do
    node.fold = level
    session.tree:touch(node)
  end
  M.draw()
end

local function edit_file()
  local path = vim.tbl_get(line_at_cursor() or {}, "item", "path")
  if not path then
    return vim.cmd("normal! \23F")
  end
  local buffer = vim.fn.bufadd(path)
  vim.bo[buffer].buflisted = true
  for _, window in ipairs(api.nvim_tabpage_list_wins(0)) do
    if vim.bo[api.nvim_win_get_buf(window)].buftype == "" then
      api.nvim_set_current_win(window)
      return api.nvim_set_current_buf(buffer)
    end
  end
  api.nvim_open_win(buffer, true, { split = "left", win = -1 })
end

---@generic T
---@param action fun(argument: T)
---@param argument T
---@return function
local function bind(action, argument)
  return function()
    action(argument)
  end
end

M.buffer = scratch.lasting("chat", {
  ["<CR>"] = fold,
  za = fold,
  zo = bind(fold, true),
  zc = bind(fold, false),
  zR = bind(fold_all, 2),
  zM = bind(fold_all, 0),
  gf = edit_file,
  i = "<Plug>(subagentd-open)",
  q = "<Plug>(subagentd-close)",
  s = "<Plug>(subagentd-stop)",
  r = "<Plug>(subagentd-message)",
  D = "<Plug>(subagentd-diff)",
  u = "<Plug>(subagentd-undo)",
  ["<C-r>"] = "<Plug>(subagentd-redo)",
})

---@return subagentd.Node? # The subagent under the cursor, or else the root.
function M.target()
  local line = line_at_cursor()
  return line and line.node or session.tree.root
end

---Lines that are the same are left alone, so that the cursor, marks and a selection stay where they are.
---@param row integer
---@param old subagentd.Line[]
---@param new subagentd.Line[]
local function replace(row, old, new)
  local head, tail, most = 0, 0, math.min(#old, #new)
  while head < most and vim.deep_equal(old[head + 1].chunks, new[head + 1].chunks) do
    head = head + 1
  end
  while head + tail < most and vim.deep_equal(old[#old - tail].chunks, new[#new - tail].chunks) do
    tail = tail + 1
  end
  if #old ~= #new or head < most then
    scratch.paint(drawn.buffer, row + head, row + #old - tail, vim.list_slice(new, head + 1, #new - tail))
  end
end

---@param window integer
function M.follow(window)
  api.nvim_win_call(window, function()
    vim.fn.cursor(vim.fn.line("$"), 1)
    vim.cmd("normal! zb")
  end)
end

---A window whose cursor is on the last line follows the text.
function M.draw()
  local buffer, tree = M.buffer(), session.tree
  local window = scratch.window_of(buffer)
  if not window then
    return
  end
  if drawn.buffer ~= buffer or drawn.tree ~= tree then
    scratch.paint(buffer, 0, -1, {})
    blocks, footer, drawn = {}, { { chunks = {} } }, { buffer = buffer, tree = tree }
  end
  local last, changes = api.nvim_buf_line_count(buffer), api.nvim_buf_get_changedtick(buffer)
  local follows = api.nvim_win_get_cursor(window)[1] == last
  local width, row = api.nvim_win_get_width(window), 0
  for slot = 1, tree.root and #tree.root.items or 0 do
    if tree.dirty[slot] or width ~= drawn.width then
      local block = render.item(tree.root, slot, width)
      replace(row, blocks[slot] or {}, block)
      blocks[slot] = block
    end
    row = row + #blocks[slot]
  end
  local ending = render.footer(tree.root, session.problem)
  replace(row, footer, ending)
  footer, tree.dirty, drawn.width = ending, {}, width
  if follows and changes ~= api.nvim_buf_get_changedtick(buffer) then
    M.follow(window)
  end
end

return M
