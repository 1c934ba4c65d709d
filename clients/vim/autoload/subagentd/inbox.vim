vim9script
# Shows the oldest approval or question, and answers it. It never takes the focus, so typing cannot answer it.

import './compare.vim'
import './daemon.vim'
import './files.vim'
import './menu.vim'
import './render.vim'
import './scratch.vim'
import './session.vim'
import './text.vim'

const STATUSLINE = " %{line('w$') < line('$') ? '↓ more · ' : ''}%{b:subagentd_keys}%<%= %{b:subagentd_place} "
export const SCOPES = ['session', 'workspace']

export var shown: dict<any> = {}  # What the user is looking at.
var painted = -1  # The buffer that holds it.
var previews: list<number> = []

export def Buffer(): number
  return scratch.Lasting('request')
enddef

def Furnish()
  setlocal winfixheight
  scratch.Furnish('request', {q: '<Plug>(subagentd-close)'}, STATUSLINE)
enddef

def IsQuestion(request: dict<any>): bool
  return request->has_key('questionId')
enddef

def KeysFor(request: dict<any>): string
  if IsQuestion(request)
    return 'ga answer · gr decline'
  endif
  return 'ga allow · ' .. (request.canRemember ? 'gA always · ' : '') .. 'gr deny'
enddef

def Fit(window: number)
  const width = max([1, winwidth(window) - 4])  # Less what 'linebreak' and 'breakindent' leave empty.
  const most = &lines / 2
  const rows = getbufline(Buffer(), 1, most)->reduce((sum, line) => sum + 1 + strdisplaywidth(line) / width, 0)
  win_execute(window, [$'resize {min([rows, most])}', 'keepjumps normal! gg'])
enddef

# `chat` is the transcript's window, or -1 if the panel is not open in this tab page.
export def Draw(chat: number)
  const buffer = Buffer()
  final requests = session.Requests()
  if requests->get(0, {}) != shown
    shown = requests->get(0, {})
    painted = -1
    compare.Close(previews)
    if !empty(shown) && chat < 0
      const message = render.Asker(shown) .. ' asks: ' .. shown->get('title', shown->get('question', ''))
      text.Warn(text.Fit(message, v:echospace - 26) .. ' (:Subagentd)')
    endif
  endif
  if empty(shown)
    for window in win_findbuf(buffer)
      win_execute(window, 'silent! close')  # The last window stays.
    endfor
    return
  endif
  setbufvar(buffer, 'subagentd_keys', KeysFor(shown) .. (shown->has_key('diff') ? ' · gd diff' : ''))
  setbufvar(buffer, 'subagentd_place', len(requests) > 1 ? $'1 of {len(requests)}' : '')
  const is_new = painted != buffer
  if is_new
    scratch.Paint(buffer, 0, scratch.LineCount(buffer), render.Request(shown))
    painted = buffer
  endif
  if chat >= 0 && bufwinid(buffer) < 0
    Fit(scratch.Split(chat, 'belowright :1', buffer, Furnish))
  elseif chat >= 0 && is_new
    Fit(bufwinid(buffer))
  endif
enddef

export def IsInView(): bool
  return bufwinid(Buffer()) >= 0 || index(previews, bufnr()) >= 0
enddef

# If the answer is empty, the user is asked for it.
export def Answer(request: dict<any>, answer: string)
  if !IsQuestion(request)
    text.Warn('This is an approval: allow it or deny it.')
    return
  endif
  const Respond = (written: string) => {
    daemon.Request('question/respond', {questionId: request.questionId, answer: written})
  }
  if answer != ''
    Respond(answer)
  elseif empty(request.options)
    menu.Input('Answer: ', Respond)
  else
    menu.Pick(request.question, request.options->mapnew((_, option) => [option]) + [['Something else…']], (index) => {
      if index == len(request.options)
        menu.Input('Answer: ', Respond)
      else
        Respond(request.options[index])
      endif
    })
  endif
enddef

# The scope is empty for this once.
export def Allow(request: dict<any>, scope: string)
  if IsQuestion(request)
    Answer(request, '')
    return
  endif
  files.ReportUnsaved()
  daemon.Request('approval/respond', {approvalId: request.approvalId, decision: 'allow', remember: scope ?? v:null})
enddef

export def Always(request: dict<any>, _: string)
  if request->get('canRemember', false)
    const rows = SCOPES->mapnew((_, scope) => [scope])
    menu.Pick('Always allow it in this', rows, (index) => Allow(request, SCOPES[index]))
  else
    text.Warn('This is asked every time.')
  endif
enddef

export def Deny(request: dict<any>, why: string)
  if IsQuestion(request)
    daemon.Request('question/respond', {questionId: request.questionId})
  else
    daemon.Request('approval/respond', {approvalId: request.approvalId, decision: 'deny', message: why ?? v:null})
  endif
enddef

export def Preview(request: dict<any>, _: string)
  if !request->has_key('diff')
    text.Warn('This changes no file.')
    return
  endif
  daemon.Request('approval/preview', {approvalId: request.approvalId}, (file) => {
    if request == shown
      compare.Close(previews)
      previews = compare.Versions(file, scratch.ANSWER_KEYS, KeysFor(request) .. ' · q close')
    endif
  })
enddef
