vim9script
# JSON-RPC with a job, a message to a line.
#
# Not Vim's "lsp" channel mode, which in 9.0 and 9.2 throws away a message whose second half comes late, and those
# that follow it, and is slow to get through a backlog. This reads raw bytes, and works in short slices.

const SLICE_SECONDS = 0.015

def Work(wire: dict<any>, seconds: float)
  const started = reltime()
  while !empty(wire.lines) && reltime(started)->reltimefloat() < seconds
    wire.on_message(wire.lines->remove(0)->json_decode())
  endwhile
enddef

def WorkInSlices(wire: dict<any>)
  try
    Work(wire, SLICE_SECONDS)
  finally
    wire.is_behind = !empty(wire.lines)
    if wire.is_behind
      timer_start(1, (_) => WorkInSlices(wire))
    endif
  endtry
enddef

def Receive(wire: dict<any>, bytes: string)
  wire.pieces->add(bytes)
  if stridx(bytes, "\n") < 0
    return
  endif
  final lines = wire.pieces->join('')->split("\n", true)
  wire.pieces = [lines->remove(-1)]
  wire.lines->extend(lines)
  if !wire.is_behind
    WorkInSlices(wire)
  endif
enddef

# OnClose gets the last line of the job's standard error.
export def Open(command: list<string>, OnMessage: func, OnClose: func): dict<any>
  final lines: list<string> = []  # Declared, for the reason given in tree.vim.
  final wire: dict<any> = {pieces: [], lines: lines, is_behind: false, complaint: '', on_message: OnMessage}
  wire.job = job_start(command, {
    mode: 'raw',
    err_mode: 'nl',
    noblock: true,
    out_cb: (_, bytes) => Receive(wire, bytes),
    err_cb: (_, line) => wire->extend({complaint: line}),
    close_cb: (_) => {
      Work(wire, 1.0e9)
      OnClose(wire.complaint)
    },
  })
  return wire
enddef

# If the job has just died, nothing is sent, and OnClose is about to be called.
export def Send(wire: dict<any>, message: dict<any>)
  silent! ch_sendraw(wire.job, message->extendnew({jsonrpc: '2.0'})->json_encode() .. "\n")
enddef
