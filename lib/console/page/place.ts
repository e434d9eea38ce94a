import { queryClient } from './client';

/** What an entry of the browser's history holds beside its address. */
export interface Entry {
  /** Going to it neither scrolls nor moves the focus. */
  readonly staysPut?: boolean;
  /** It stands for an open dialog, so that Back closes that. */
  readonly isDialog?: boolean;
  readonly place?: Place;
}

interface Place {
  readonly scrollY: number;
  /** The link that had the focus, and how far down the window it was. Rows may have come or gone above it since. */
  readonly link?: { readonly href: string; readonly nth: number; readonly top: number };
}

/** Whatever leads away from a view starts with one of these. */
const NOTED_AT = ['click', 'change', 'submit', 'scrollend'];

/**
 * Has Back, Forward and a reload return to where the reader was. The browser's own attempt comes before a view has its
 * rows. Returns a function that ends this.
 */
export function keepPlace(main: HTMLElement): () => void {
  const ending = new AbortController();
  const on = (name: string, listener: (event: Event) => void): void =>
    addEventListener(name, listener, { capture: true, signal: ending.signal });
  const linksTo = (href: string): HTMLElement[] =>
    [...main.querySelectorAll('a')].filter((one) => one.getAttribute('href') === href);
  let visits = 0;
  let isReturning = false;

  function note({ type, target }: Event): void {
    if (isReturning) return;
    const focused = (type === 'click' ? (target as Element) : document.activeElement)?.closest<HTMLElement>('main a');
    const href = focused?.getAttribute('href');
    const link = focused && href ? { href, nth: linksTo(href).indexOf(focused), top: topOf(focused) } : undefined;
    history.replaceState({ ...entry(), place: { scrollY, link } } satisfies Entry, '');
  }

  function arrive(): void {
    visits++;
    isReturning = false;
    if (entry().staysPut) return;
    scrollTo(0, 0);
    main.focus({ preventScroll: true });
  }

  async function goBack(): Promise<void> {
    // Its dialog has closed since.
    if (entry().isDialog) return history.back();
    const { scrollY = 0, link } = entry().place ?? {};
    const sought = (): HTMLElement | undefined => link && linksTo(link.href)[link.nth];
    const isUnfinished = (): boolean =>
      main.querySelector('.loading') !== null || (link !== undefined && queryClient.isFetching() > 0);
    const visit = ++visits;
    isReturning = true;
    do await new Promise(requestAnimationFrame);
    while (visit === visits && !sought() && isUnfinished());
    if (visit !== visits) return;

    const found = sought();
    if (found && link) scrollBy(0, topOf(found) - link.top);
    else scrollTo(0, scrollY);
    if (found || document.activeElement === document.body) (found ?? main).focus({ preventScroll: true });
    isReturning = false;
  }

  history.scrollRestoration = 'manual';
  for (const name of NOTED_AT) on(name, note);
  // The router's event.
  on('pushState', arrive);
  on('popstate', goBack);
  void goBack();
  return () => ending.abort();
}

function entry(): Entry {
  return history.state ?? {};
}

function topOf(element: Element): number {
  return element.getBoundingClientRect().top;
}
