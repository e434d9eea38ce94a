import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useId, useRef } from 'preact/hooks';
import { navigate } from 'wouter-preact/use-browser-location';
import type { Entry } from '../place';

/** A question that has an entry in the browser's history. Every way to close it goes Back. */
export function Dialog(props: {
  title: string;
  onClose(): void;
  children: (close: () => void) => ComponentChildren;
}): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const isClosing = useRef(false);
  const titleId = useId();
  const close = (): void => {
    if (!isClosing.current) history.back();
    isClosing.current = true;
  };

  useEffect(() => {
    const onBack = (): void => {
      isClosing.current = true;
      dialog.current?.close();
      props.onClose();
    };
    dialog.current?.showModal();
    navigate(location.href, { state: { staysPut: true, isDialog: true } satisfies Entry });
    addEventListener('popstate', onBack);
    return () => removeEventListener('popstate', onBack);
  }, []);

  const onEscape = (event: Event): void => {
    event.preventDefault();
    close();
  };
  return (
    <dialog ref={dialog} aria-labelledby={titleId} onCancel={onEscape} onClose={close}>
      <h2 id={titleId}>{props.title}</h2>
      {props.children(close)}
    </dialog>
  );
}
