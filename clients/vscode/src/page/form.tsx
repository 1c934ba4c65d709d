// The page that makes a new agent. The daemon judges each value as it is typed.
import { effect, signal } from '@preact/signals';
import { type ComponentChildren, render } from 'preact';
import type { FormHost, FormOptions, NewAgent } from '../shared/pages';
import { messageOf } from '../shared/words';
import { Bridge } from './bridge';
import { Button, Icon } from './controls';

const settleMs = 150;

const host = new Bridge<FormHost>();
const options = signal<FormOptions>({ tools: [], models: [] });
const agent = signal<NewAgent>({ name: '', description: '', prompt: '', scope: 'project', mode: 'subagent' });
/** Absent until the daemon has judged. */
const verdict = signal<{ fault?: string }>();

function change(fields: Partial<NewAgent>): void {
  agent.value = { ...agent.value, ...fields };
}

async function submit(action: keyof FormHost): Promise<void> {
  const judged = agent.value;
  const fault = await host.call(action, judged).then(() => undefined, messageOf);
  if (judged === agent.value) verdict.value = { fault };
}

function Field({ name, help, children }: { name: string; help: string; children: ComponentChildren }) {
  return (
    <label class="field">
      <strong>{name}</strong>
      <span class="dim">{help}</span>
      {children}
    </label>
  );
}

function bound(name: 'name' | 'description' | 'prompt' | 'model' | 'scope' | 'mode') {
  return {
    name,
    value: agent.value[name] ?? '',
    onInput: (input: { currentTarget: { value: string } }) => change({ [name]: input.currentTarget.value }),
  };
}

function Tools() {
  const { tools } = agent.value;
  const toggle = (tool: string) => () =>
    change({ tools: tools?.includes(tool) ? tools.filter((each) => each !== tool) : [...(tools ?? []), tool] });
  return (
    <fieldset class="field">
      <legend>
        <strong>Tools</strong>
      </legend>
      <span class="dim">What it can call. The mode and your rules still decide what needs your approval.</span>
      <label>
        <input type="checkbox" checked={!tools} onChange={() => change({ tools: tools ? undefined : [] })} />
        All tools
      </label>
      <div class="choices">
        {options.value.tools.map((tool) => (
          <label key={tool}>
            <input type="checkbox" disabled={!tools} checked={tools?.includes(tool) ?? true} onChange={toggle(tool)} />
            {tool}
          </label>
        ))}
      </div>
    </fieldset>
  );
}

function Form() {
  const fault = verdict.value?.fault;
  return (
    <>
      <main>
        <h1>Create new subagent</h1>
        <p class="dim">
          It works in a context of its own, and gives back only its result. This makes a Markdown file that you can edit
          later.
        </p>
        <Field name="Name" help="You call it with @name.">
          <input type="text" autofocus placeholder="security-reviewer" spellcheck={false} {...bound('name')} />
        </Field>
        <Field name="Description" help="When to use it. The main agent chooses by this.">
          <input
            type="text"
            placeholder="Reviews a change for security faults. Use it before a commit."
            {...bound('description')}
          />
        </Field>
        <Field name="Prompt" help="Its job, how to go about it, and what to report.">
          <textarea rows={6} {...bound('prompt')} />
        </Field>
        <Tools />
        <Field name="Model" help="Leave it empty to use its caller's.">
          <input type="text" list="models" spellcheck={false} {...bound('model')} />
          <datalist id="models">
            {options.value.models.map((model) => (
              <option key={model} value={model} />
            ))}
          </datalist>
        </Field>
        <Field name="Role" help="Whether it takes tasks from other agents, leads a chat, or both.">
          <select {...bound('mode')}>
            <option value="subagent">Subagent</option>
            <option value="primary">Main agent</option>
            <option value="all">Both</option>
          </select>
        </Field>
        <Field name="Scope" help="Where it is available.">
          <select {...bound('scope')}>
            <option value="project">This project</option>
            <option value="user">All my projects</option>
          </select>
        </Field>
      </main>
      <footer>
        <Button kind="primary" disabled={!verdict.value || fault !== undefined} onClick={() => void submit('create')}>
          Create
        </Button>
        <div class="note warning" role="status">
          {fault && <Icon name="warning" />}
          <span class="text">{fault}</span>
        </div>
      </footer>
    </>
  );
}

render(<Form />, document.body);
host.listen((given: FormOptions) => (options.value = given));
effect(() => {
  if (!agent.value.name && !verdict.peek()) return; // An empty form is not yet a mistake.
  const timer = setTimeout(() => void submit('check'), settleMs);
  return () => clearTimeout(timer);
});
