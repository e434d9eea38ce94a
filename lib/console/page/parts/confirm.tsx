import { useMutation } from '@tanstack/preact-query';
import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Preview } from '../../../operations/preview';
import { begin, type Request, WORDS } from '../actions';
import { write } from '../client';
import { counted, figure } from '../format';
import { Code, Facts } from './basics';
import { Dialog } from './dialog';
import { Failure } from './states';

interface Question {
  readonly request: Request;
  /** Called once it is confirmed, or has turned out to have nothing to change. */
  onSettled?(): void;
}

let ask: (question: Question) => void;

/** Opens a preview. Nothing changes until that is confirmed. */
export function Action(props: Question & { isPrimary?: boolean; children: ComponentChildren }): JSX.Element {
  return (
    <button type="button" class={props.isPrimary ? 'primary' : undefined} onClick={() => ask(props)}>
      {props.children}
    </button>
  );
}

/** The dialog lives outside the views, whose rows come and go while it is open. */
export function ConfirmHost(): JSX.Element | null {
  const [question, setQuestion] = useState<Question>();
  ask = setQuestion;
  return question ? <Confirm question={question} onClose={() => setQuestion(undefined)} /> : null;
}

function Confirm({ question, onClose }: { question: Question; onClose(): void }): JSX.Element {
  const { request, onSettled } = question;
  const { action, ...filter } = request;
  const { verb, effect } = WORDS[action];
  const preview = useMutation({
    mutationFn: () => write('preview', request),
    onSuccess: ({ count }) => count === 0 && onSettled?.(),
  });
  useEffect(() => preview.mutate(), []);

  const plan = preview.data;
  const subject = plan?.count ? counted(plan.count, 'event') : undefined;
  const title = subject ? `${verb} ${subject}?` : plan ? `Nothing to ${verb.toLowerCase()}` : verb;
  const confirm = (close: () => void): void => {
    if (plan) begin(plan.id, request, plan.count);
    onSettled?.();
    close();
  };
  return (
    <Dialog title={preview.isPending ? 'Counting events…' : title} onClose={onClose}>
      {(close) => (
        <>
          <p class="muted">{plan?.count === 0 ? 'No run that matches can be changed.' : effect}</p>
          <Facts
            facts={Object.fromEntries(
              Object.entries(filter).map(([name, text]) => [name, text && <Code text={text} />]),
            )}
          />
          {plan && <ByDestination preview={plan} />}
          {preview.error && <Failure error={preview.error} onRetry={() => preview.mutate()} />}
          <div class="actions">
            <button type="button" onClick={close}>
              {subject ? 'Cancel' : 'Close'}
            </button>
            {subject && (
              <button type="button" class={action === 'discard' ? 'danger' : 'primary'} onClick={() => confirm(close)}>
                {verb} {subject}
              </button>
            )}
          </div>
        </>
      )}
    </Dialog>
  );
}

function ByDestination({ preview }: { preview: Preview }): JSX.Element {
  return (
    <ul class="concerns" aria-label="By destination">
      {Object.entries(preview.destinations).map(([name, count]) => (
        <li key={name}>
          <b>
            {name}: {counted(count, 'run')}
          </b>
        </li>
      ))}
      {preview.notRunning.map(({ destination, reason, count, detail }) => (
        <li key={`${destination} ${reason}`} class="warn">
          <b>
            {destination}: {figure(count)} will not run now
          </b>
          <div>{detail}</div>
        </li>
      ))}
    </ul>
  );
}
