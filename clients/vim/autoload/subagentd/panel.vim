vim9script
# The column of windows: the transcript, a request if one waits, and the prompt. It is drawn a frame at a time.

import './chat.vim'
import './config.vim'
import './daemon.vim'
import './inbox.vim'
import './prompt.vim'
import './scratch.vim'
import './session.vim'
import './text.vim'

const FRAME_MS = 50
const PROMPT_ROWS = 3

var frame_is_due = false

def ChatWindow(): number
  return bufwinid(chat.Buffer())
enddef

def Title(): string
  final chosen: dict<any> = session.tree.root ?? session.choices
  const parts = [chosen->get('agent', 'main'), chosen->get('mode', ''), chosen->get('model', '')]
  return text.OneLine(parts->copy()->filter((_, part) => part != '')->join(' · '))
enddef

def Draw()
  frame_is_due = false
  if getcmdwintype() != ''
    return  # No window may open or close now. Leaving it brings a frame.
  endif
  const window = ChatWindow()
  const height = winheight(window)
  inbox.Draw(window)
  chat.Draw()
  if height != winheight(window) && line('.', window) == line('$', window)
    chat.Follow(window)
  endif
  final variables = getbufvar(chat.Buffer(), '')
  const heading = {subagentd_title: Title(), subagentd_status: session.Status()}
  if heading->items()->filter((_, each) => variables->get(each[0], '') != each[1]) != []
    variables->extend(heading)
    redrawstatus!
  endif
enddef

def DrawSoon()
  if !frame_is_due
    frame_is_due = true
    timer_start(FRAME_MS, (_) => Draw())
  endif
enddef

# Opens whatever part of it is missing, and leaves the cursor where it is.
export def Show()
  const below = bufwinid(prompt.Buffer())
  if ChatWindow() < 0
    const side = config.Side() == 'left' ? 'topleft' : 'botright'
    const place = below >= 0 ? 'aboveleft' : $'vertical {side} :{min([config.Width(), &columns / 2])}'
    chat.Follow(scratch.Split(below >= 0 ? below : win_getid(), place, chat.Buffer(), chat.Furnish))
  endif
  if below < 0
    scratch.Split(ChatWindow(), $'belowright :{PROMPT_ROWS}', prompt.Buffer(), prompt.Furnish)
  endif
  session.Connect()
  Draw()
enddef

# Puts the cursor in the prompt: in Insert mode, unless there is something to answer.
export def Open()
  Show()
  win_gotoid(bufwinid(prompt.Buffer()))
  if empty(inbox.shown)
    startinsert!
  endif
enddef

export def Close()
  for buffer in [inbox.Buffer(), prompt.Buffer(), chat.Buffer()]
    if bufwinnr(buffer) > 0
      execute winnr('$') == 1 ? 'enew' : $':{bufwinnr(buffer)}close'
    endif
  endfor
enddef

export def Toggle()
  if ChatWindow() >= 0
    Close()
  else
    Open()
  endif
enddef

prompt.OnSend(() => {
  Show()
  chat.Follow(ChatWindow())
})
session.OnChange(DrawSoon)
daemon.On('disconnected', (_) => DrawSoon())

augroup subagentd_panel
  autocmd!
  autocmd VimResized,TabEnter,CmdwinLeave * DrawSoon()
  execute 'autocmd' exists('##WinResized') ? 'WinResized' : 'WinScrolled' '* DrawSoon()'
augroup END
