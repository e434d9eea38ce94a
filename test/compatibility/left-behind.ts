import { describeRecorded } from './recorded';
import { expectSameShown, handledBy, shownBy } from './shown';
import { restore, takeSnapshot } from './snapshot';

/** What a rig holds and shows, for a fixture. */
export async function leftBehind(rig) {
  return { shown: await shownBy(rig), snapshot: await takeSnapshot(rig) };
}

export function testOpensWhole(start, { snapshot, shown }) {
  test('opens whole', async () => expectSameShown(await shownBy(await restore(await start(), snapshot)), shown));
}

/**
 * A fixture of what `play(rig)` leaves behind, and of what it returns. `check` gets the fixture, and `open`, which
 * loads it into a new rig. With `finish(rig)`, the fixture also holds what handlers get from the unfinished work.
 */
export function describeLeftBehind(subject, { start, play, finish = undefined, ...formats }, check) {
  async function record() {
    const rig = await start({ isRecording: true });
    const notes = await play(rig);
    const left = await leftBehind(rig);
    const reopened = await restore(await start({}), left.snapshot);
    await finish?.(reopened);
    return { ...left, ...notes, handled: handledBy(reopened) };
  }

  describeRecorded(subject, { record, ...formats }, (fixture) => {
    const open = async () => restore(await start({}), fixture.snapshot);

    test(
      finish ? 'opens whole, and handlers get its unfinished work as the release gave it' : 'opens whole',
      async () => {
        const rig = await open();
        expectSameShown(await shownBy(rig), fixture.shown);
        await finish?.(rig);
        expect(handledBy(rig)).toMatchObject(fixture.handled);
      },
    );

    check(open, fixture);
  });
}
