import { navigate, useSearch } from 'wouter-preact/use-browser-location';
import type { Entry } from './place';

export type Params = Readonly<Record<string, string | undefined>>;

export function link(path: string, params: object = {}): string {
  const given = Object.entries(params).filter(([, value]) => value !== undefined && value !== '');
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

export const eventLink = (source: string, id: string): string => link('/event', { source, id });
export const objectLink = (source: string, id: string): string => link('/object', { source, id });

export interface ViewParams {
  readonly params: Params;
  /** Back undoes it. */
  change(changes: Params): void;
  /** For how the same thing is shown, which Back passes over. */
  adjust(changes: Params): void;
}

/** A view keeps its state in the query string, so that its address can be shared, and Back finds it as it was. */
export function useParams(): ViewParams {
  // The router's own hook decodes twice, which spoils ids that hold "%".
  const params = Object.fromEntries(new URLSearchParams(useSearch()));
  const linkWith = (changes: Params): string => link(location.pathname, { ...params, ...changes });
  return {
    params,
    change(changes) {
      if (linkWith(changes) !== linkWith({}))
        navigate(linkWith(changes), { state: { staysPut: true } satisfies Entry });
    },
    adjust: (changes) => navigate(linkWith(changes), { replace: true, state: history.state }),
  };
}

/** Where a search leads. A colleague's link has their port in it, so pasting it opens the same view here. */
export function searchLink(typed: string): string {
  const q = typed.trim();
  return /^http:\/\/(?:127\.0\.0\.1|localhost)(?::\d+)?(\/\w*(?:\?[^#]*)?)/.exec(q)?.[1] ?? link('/events', { q });
}
