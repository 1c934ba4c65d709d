---Offers @agents, /prompts and #files as they are typed. The daemon decides what fits.
local api = vim.api
local daemon = require("subagentd.daemon")
local session = require("subagentd.session")
local text = require("subagentd.text")

local M = {}

local asked ---@type string?

---@return string
local function before_cursor()
  local row, column = unpack(api.nvim_win_get_cursor(0))
  return table.concat(api.nvim_buf_get_text(0, 0, 0, row - 1, column, {}), "\n")
end

local function suggest()
  local typed, buffer = before_cursor(), api.nvim_get_current_buf()
  local previous = asked
  asked = typed
  if typed == previous or not daemon.is_connected() or vim.fn.complete_info({ "selected" }).selected >= 0 then
    return
  end
  daemon.request("prompt/complete", { workspace = session.workspace(), text = typed }, function(reply)
    local is_current = api.nvim_get_current_buf() == buffer and vim.fn.mode() == "i" and before_cursor() == typed
    if not is_current or (#reply.items == 0 and vim.fn.pumvisible() == 0) then
      return
    end
    local matches = vim.tbl_map(function(item)
      return { word = item.text, menu = text.fit(item.description or "", 40), equal = 1 }
    end, reply.items)
    vim.fn.complete(vim.fn.col(".") - #reply.typed, matches)
  end, function() end)
end

---@return integer
function M.omnifunc()
  asked = nil
  suggest()
  return -3 -- The menu comes with the reply.
end

---@param buffer integer
function M.enable(buffer)
  vim.bo[buffer].omnifunc = "v:lua.require'subagentd.completion'.omnifunc"
  vim.bo[buffer].completeopt = "menuone,noselect"
  api.nvim_create_autocmd({ "TextChangedI", "TextChangedP" }, { buffer = buffer, callback = suggest })
end

return M
