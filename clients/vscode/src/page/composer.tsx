import { useComputed } from '@preact/signals';
import { modes } from '../shared/words';
import { completion, CompletionList } from './completion';
import { Button, Icon, isComposing, isSubmit } from './controls';
import { draft } from './draft';
import { doing, state } from './host';
import { AttachmentChip } from './messages';
import { tree } from './tree';

function press(key: KeyboardEvent): void {
  if (isComposing(key)) return;
  if (completion.press(key)) {
    key.preventDefault();
  } else if (isSubmit(key)) {
    key.preventDefault();
    void draft.send();
  } else if (key.key === 'Escape') {
    draft.address(undefined);
  }
}

let imagesPasted = 0;

function pasteImages(paste: ClipboardEvent): void {
  for (const file of paste.clipboardData?.files ?? []) {
    if (!file.type.startsWith('image/')) continue;
    const reader = new FileReader();
    reader.onload = () => {
      const [, data = ''] = (reader.result as string).split(',');
      const path = `Pasted image ${++imagesPasted}`;
      draft.attach({ path, image: { mediaType: file.type, data } });
    };
    reader.readAsDataURL(file);
  }
}

function Box() {
  const addressee = draft.addressee.value;
  const isSteering = (addressee ?? tree.shownRoot.value)?.isRunning;
  const hint = addressee ? `Write to ${addressee.started.agent}` : 'Ask, or use @agent, /prompt, #file';
  const isListed = completion.offer.value !== undefined;
  return (
    <textarea
      ref={draft.box}
      rows={1}
      aria-label="Prompt"
      aria-autocomplete="list"
      aria-controls={isListed ? 'completions' : undefined}
      aria-activedescendant={isListed ? `completion-${completion.chosen.value}` : undefined}
      placeholder={isSteering ? 'Steer it while it works' : hint}
      value={draft.text.value}
      onInput={(input) => {
        draft.text.value = input.currentTarget.value;
        void completion.update();
      }}
      onKeyDown={press}
      onPaste={pasteImages}
      onBlur={() => completion.close()}
      onClick={() => completion.close()}
    />
  );
}

function Chips() {
  const addressee = draft.addressee.value;
  return (
    <div class="chips">
      {addressee && (
        <span class="chip">
          <Icon name="hubot" />
          <span class="line">To {addressee.started.agent}</span>
          <Button icon="close" title="Write to the main agent instead" onClick={() => draft.address(undefined)} />
        </span>
      )}
      {draft.attachments.value.map((attachment) => (
        <AttachmentChip key={attachment.path} attachment={attachment} onRemove={() => draft.detach(attachment)} />
      ))}
    </div>
  );
}

function Pickers() {
  const { choices, defaults, folder } = state.value;
  const { model = defaults?.model, mode = defaults?.mode } = choices;
  return (
    <div class="pickers">
      {folder !== undefined && (
        <Button icon="folder" title="Choose the folder" onClick={doing('run', 'pickFolder')}>
          {folder}
        </Button>
      )}
      <Button icon="comment-discussion" title="Choose the agent" onClick={doing('run', 'pickAgent')}>
        {choices.agent ?? 'main'}
      </Button>
      <Button icon="shield" title="Choose the mode" onClick={doing('run', 'pickMode')}>
        {mode ? modes[mode].label : 'Mode'}
      </Button>
      <Button icon="chip" title="Choose the model" onClick={doing('run', 'pickModel')}>
        {model?.slice(model.indexOf('/') + 1) ?? 'Model'}
      </Button>
    </div>
  );
}

export function Composer() {
  const root = tree.shownRoot.value;
  const cannotSend = useComputed(() => draft.isEmpty || draft.isSending.value).value;
  const send = () => {
    draft.focus();
    void draft.send();
  };
  return (
    <>
      <div class="composer">
        <CompletionList />
        <Chips />
        <Box />
        <div class="tools">
          <Button icon="add" title="Send this to a subagent" onClick={doing('run', 'addSubagent')}>
            Add Subagent
          </Button>
          <Button
            icon="attach"
            title="Attach the selection, or the open file"
            onClick={doing('run', 'attachSelection')}
          />
          <span class="gap" />
          {root?.isRunning && <Button icon="debug-stop" title="Stop everything" onClick={doing('cancel', root.id)} />}
          <Button icon="send" title="Send" disabled={cannotSend} onClick={send} />
        </div>
      </div>
      <Pickers />
    </>
  );
}
