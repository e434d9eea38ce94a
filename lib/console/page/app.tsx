import { QueryClientProvider } from '@tanstack/preact-query';
import { KeyRound, Signpost } from 'lucide-preact';
import { type JSX, render } from 'preact';
import { useEffect } from 'preact/hooks';
import { Link, Route, Switch } from 'wouter-preact';
import { LockedError, queryClient, refresh, useOwn } from './client';
import { ConfirmHost } from './parts/confirm';
import { Shell } from './parts/shell';
import { Empty, Failure, Loading } from './parts/states';
import { Underway } from './parts/underway';
import { takeToken } from './token';
import { DeadView } from './views/dead';
import { EventView } from './views/event';
import { EventsView } from './views/events';
import { ObjectView } from './views/object';
import { Overview } from './views/overview';
import { RefusalsView } from './views/refusals';

const ABOUT_INTERVAL_MS = 5_000;

function App(): JSX.Element {
  const { data: about, error } = useOwn('about', {}, ABOUT_INTERVAL_MS);
  // Once the console is back, so is every read that failed meanwhile.
  useEffect(() => (error ? () => void refresh() : undefined), [Boolean(error)]);
  if (error instanceof LockedError) {
    return (
      <main class="alone">
        <Empty icon={KeyRound} title="Open the console from its own link">
          <code>webhook-inbox console</code> and <code>webhook-inbox dev</code> print a link with a token, which is new
          at each start. Once you have opened it, in any tab, this one goes on from where it was.
        </Empty>
      </main>
    );
  }
  if (!about) return <main class="alone">{error ? <Failure error={error} /> : <Loading />}</main>;
  return (
    <Shell about={about}>
      {error && <Failure error={error} />}
      <Switch>
        <Route path="/" component={Overview} />
        <Route path="/events">
          <EventsView about={about} />
        </Route>
        <Route path="/event" component={EventView} />
        <Route path="/object" component={ObjectView} />
        <Route path="/dead" component={DeadView} />
        <Route path="/refusals">
          <RefusalsView about={about} />
        </Route>
        <Route>
          <Empty icon={Signpost} title="There is no such page">
            Go to the <Link href="/">overview</Link>.
          </Empty>
        </Route>
      </Switch>
      <ConfirmHost />
      <Underway />
    </Shell>
  );
}

/** The second click of a double click would land on whatever the first has put there. */
function dropSecondClick(event: MouseEvent): void {
  if (event.detail < 2 || !(event.target as Element).closest('a, button')) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

addEventListener('click', dropSecondClick, true);
// A new link pasted over an open console changes only the fragment, which loads nothing.
addEventListener('hashchange', () => takeToken().then(refresh));
addEventListener('storage', () => queryClient.invalidateQueries({ queryKey: ['about'] }));
await takeToken();
render(
  <QueryClientProvider client={queryClient}>
    <App />
  </QueryClientProvider>,
  document.body,
);
