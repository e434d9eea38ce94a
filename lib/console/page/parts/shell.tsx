import { LayoutDashboard, List, OctagonX, RefreshCw, Search, ShieldX } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { Link, useLocation } from 'wouter-preact';
import { type Read, refresh } from '../client';
import { searchLink } from '../links';
import { keepPlace } from '../place';

const SECTIONS = [
  { label: 'Overview', icon: LayoutDashboard, href: '/', paths: ['/'] },
  { label: 'Events', icon: List, href: '/events', paths: ['/events', '/event', '/object'] },
  { label: 'Dead events', icon: OctagonX, href: '/dead', paths: ['/dead'] },
  { label: 'Refused', icon: ShieldX, href: '/refusals', paths: ['/refusals'] },
];

export function Shell({ about, children }: { about: Read<'about'>; children: ComponentChildren }): JSX.Element {
  const [path, navigate] = useLocation();
  const search = useRef<HTMLInputElement>(null);
  const main = useRef<HTMLElement>(null);

  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      const isTyping = (event.target as Element).closest('input, select, dialog:modal');
      if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key === '/') search.current?.focus();
      else if (event.key === 'j' || event.key === 'k') focusRow(event.key === 'j' ? 1 : -1);
      else return;
      event.preventDefault();
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);

  useEffect(() => keepPlace(main.current as HTMLElement), []);

  const submit = (event: Event): void => {
    event.preventDefault();
    if (!search.current) return;
    navigate(searchLink(search.current.value));
    search.current.value = '';
  };

  return (
    <>
      <header class="top">
        <Link href="/" class="brand">
          <img src="/icon.svg" alt="" width="24" height="24" />
          webhook-inbox
        </Link>
        <span class={`badge ${about.isLocal ? 'plain' : 'accent'}`}>
          {about.isLocal ? 'local' : `${about.name} on AWS`}
        </span>
        <nav>
          {SECTIONS.map(({ label, icon: Icon, href, paths }) => (
            <Link key={href} href={href} aria-current={paths.includes(path) ? 'page' : undefined}>
              <Icon /> {label}
            </Link>
          ))}
        </nav>
        <search>
          <form onSubmit={submit}>
            <Search />
            <input
              ref={search}
              aria-label="Event, object or subject"
              placeholder="Event, object or subject"
              spellcheck={false}
            />
            <kbd>/</kbd>
          </form>
        </search>
        <button type="button" class="icon" title="Refresh" aria-label="Refresh" onClick={refresh}>
          <RefreshCw />
        </button>
      </header>
      <main ref={main} tabIndex={-1}>
        {children}
      </main>
    </>
  );
}

/** With none in focus, it starts from the top of the window. */
function focusRow(step: number): void {
  const rows = [...document.querySelectorAll<HTMLElement>('.row-link')];
  const index = rows.indexOf(document.activeElement as HTMLElement);
  const next = index < 0 ? rows.find((row) => row.getBoundingClientRect().top > 0) : rows[Math.max(0, index + step)];
  next?.focus();
}
