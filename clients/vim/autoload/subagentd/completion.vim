vim9script
# Offers @agents, /prompts and #files as they are typed. The daemon decides what fits.

import './daemon.vim'
import './session.vim'
import './text.vim'

var asked = ''
var borrowed: dict<string> = {}

def BeforeCursor(): string
  return (getline(1, line('.') - 1) + [getline('.')->strpart(0, col('.') - 1)])->join("\n")
enddef

def Offer(buffer: number, typed: string, reply: dict<any>)
  if bufnr() != buffer || mode() != 'i' || BeforeCursor() != typed || (empty(reply.items) && !pumvisible())
    return
  endif
  complete(col('.') - len(reply.typed),
    reply.items->mapnew((_, item) => ({word: item.text, menu: text.Fit(item->get('description', ''), 40), equal: 1})))
enddef

def Suggest()
  const typed = BeforeCursor()
  const buffer = bufnr()
  if typed != asked && daemon.IsConnected() && complete_info(['selected']).selected < 0
    const params = {workspace: session.Workspace(), text: typed}
    daemon.Request('prompt/complete', params, (reply) => Offer(buffer, typed, reply), daemon.Ignore)
  endif
  asked = typed
enddef

def Omni(_: number, _: string): number
  asked = ''
  Suggest()
  return -3  # The menu comes with the reply.
enddef

# 'completeopt' has no local value in Vim 9.0.
def Borrow()
  borrowed->extend({completeopt: &completeopt}, 'keep')
  set completeopt=menuone,noselect
enddef

def GiveBack()
  &completeopt = borrowed->get('completeopt', &completeopt)
  borrowed = {}
enddef

# In the current buffer.
export def Enable()
  &l:omnifunc = expand('<SID>') .. 'Omni'
  augroup subagentd_completion
    autocmd! * <buffer>
    autocmd TextChangedI,TextChangedP <buffer> Suggest()
    autocmd BufEnter <buffer> Borrow()
    autocmd BufLeave <buffer> GiveBack()
  augroup END
enddef
