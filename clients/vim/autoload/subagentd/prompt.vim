vim9script
# The buffer in which a prompt is written, and what is attached to it.

import './completion.vim'
import './files.vim'
import './scratch.vim'
import './session.vim'
import './text.vim'

var attachments: list<dict<string>> = []
var Sent: func = () => 0

export def OnSend(Listener: func)
  Sent = Listener
enddef

export def Buffer(): number
  const buffer = scratch.Lasting('prompt')
  setbufvar(buffer, '&modifiable', 1)
  return buffer
enddef

def SetAttachments(list: list<dict<string>>)
  attachments = list
  const names = list->mapnew((_, attachment) => '+ ' .. text.OneLine(fnamemodify(attachment.path, ':t')))
  setbufvar(Buffer(), 'subagentd_attached', names->join())
  redrawstatus!
enddef

def Written(): string
  return getbufline(Buffer(), 1, '$')->join("\n")
enddef

# Puts text before whatever is written already.
export def Prefill(prompt: string)
  if Written() == ''
    setbufline(Buffer(), 1, text.Lines(prompt))
  else
    appendbufline(Buffer(), 0, text.Lines(prompt))
  endif
enddef

# Sends it with the attachments. If the daemon does not take it, both come back to the prompt buffer.
export def Send(prompt: string)
  final sent = attachments
  SetAttachments([])
  files.ReportUnsaved()
  session.Prompt(prompt, sent, () => {
    Prefill(prompt)
    SetAttachments(sent + attachments)
  })
  Sent()
enddef

def Submit()
  const prompt = Written()
  if trim(prompt) != '' || !empty(attachments)
    silent deletebufline(Buffer(), 1, '$')
    Send(prompt)
  endif
enddef

export def Furnish()
  setlocal winfixheight
  if &filetype == ''
    setlocal textwidth=0 undolevels=1000
    completion.Enable()
    inoremap <buffer> <SID>(submit) <ScriptCmd>Submit()<CR>
    inoremap <buffer> <script> <expr> <CR> complete_info(['selected']).selected >= 0 ? '<C-y>' : '<C-g>u<SID>(submit)'
  endif
  scratch.Furnish('prompt', {'<CR>': Submit, gx: () => SetAttachments([])},
    " Prompt  %<%{get(b:, 'subagentd_attached', '')}")
enddef

# Attaches part or all of the current buffer, as it is in the editor. The range is its first and last line, or empty.
export def Attach(range: list<number>, selected = '')
  const name = expand('%:p')
  const folder = session.Workspace() .. '/'
  final attachment = {path: stridx(name, folder) == 0 ? name->strpart(len(folder)) : name ?? 'unnamed'}
  if !empty(range)
    attachment.path ..= printf(':%d-%d', range[0], range[1])
    attachment.text = selected ?? getline(range[0], range[1])->join("\n")
  elseif &modified || !files.IsFile(bufnr())
    attachment.text = getline(1, '$')->join("\n")
  endif
  SetAttachments(attachments + [attachment])
enddef
