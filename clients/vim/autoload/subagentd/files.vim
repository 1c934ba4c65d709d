vim9script
# Keeps the editor's buffers and the agents' edits out of each other's way.

import './daemon.vim'

const RELOAD_DELAY_MS = 100

var reported: list<string> = []
var reload_is_due = false

export def IsFile(buffer: number): bool
  return getbufvar(buffer, '&buftype') == '' && getbufinfo(buffer)[0].name =~ '^/'
enddef

# Tells the daemon which files have unsaved changes, if that has changed. It will not write those.
export def ReportUnsaved()
  final paths = getbufinfo({bufmodified: true})->filter((_, info) => IsFile(info.bufnr))->mapnew((_, info) => info.name)
  if daemon.IsConnected() && paths != reported
    reported = paths
    daemon.Request('editor/unsaved', {paths: paths}, daemon.Ignore, daemon.ReportRefusal)
  endif
enddef

# Reads again each file that has changed on disk and has nothing to lose here.
export def Reload()
  reload_is_due = false
  const autoread = &g:autoread
  noautocmd &g:autoread = true
  for info in getbufinfo({bufloaded: true})
    if !info.changed && IsFile(info.bufnr)
      silent! execute 'checktime' info.bufnr
    endif
  endfor
  noautocmd &g:autoread = autoread
enddef

def OnConnected(_: dict<any>)
  reported = []
  ReportUnsaved()
enddef

# Commands and merges change files too, and do not say which.
def OnEvent(event: dict<any>)
  if !reload_is_due && (event.type == 'tool.finished' || event.type == 'turn.finished')
    reload_is_due = true
    timer_start(RELOAD_DELAY_MS, (_) => Reload())
  endif
enddef

daemon.On('connected', OnConnected)
daemon.On('session/event', OnEvent)

# Unlike TextChanged, this also follows changes to other buffers than the current one.
augroup subagentd_files
  autocmd!
  autocmd SafeState * ReportUnsaved()
augroup END
