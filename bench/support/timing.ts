import type { Deployed, FunctionProcess } from './function-process';
import { type Lab, type Site, withFunctions } from './lab';
import { gatewayEvent } from './requests';
import type { Pipeline } from './usage';

export interface Timing {
  readonly coldCpuMs: number;
  readonly warmCpuMs: number;
  readonly peakMiB: number;
}

export type PipelineTiming = Readonly<Record<keyof Pipeline, Timing>>;

export interface Timings<Name extends string> {
  /** Less what the host takes. */
  readonly own: Readonly<Record<Name, PipelineTiming>>;
  /** What a function that does nothing takes for a warm invocation. */
  readonly hostCpuMs: number;
}

const COLD_STARTS = 15;
const WARM_UP_EVENTS = 100;
const WARM_EVENTS = 500;
const EVENTS_PER_TURN = 20;

/** Times pipelines in turns, so that a busy moment on the machine falls on all of them alike. */
export async function timePipelines<Name extends string>(
  lab: Lab,
  pipelines: Readonly<Record<Name, Pipeline>>,
): Promise<Timings<Name>> {
  const sites = await Promise.all(Object.values(pipelines).map(() => lab.newSite()));
  const pairs = Object.values<Pipeline>(pipelines).flatMap(({ ingest, processor }, position) =>
    [ingest, processor].map((bundle) => (sites[position] as Site).deployed(bundle)),
  );
  const list = [{ bundle: lab.contender('empty'), environment: {} }, ...pairs];
  // After the empty one, each ingest comes just before the processor that takes what it has queued.
  const step = (running: FunctionProcess, position: number): Promise<unknown> =>
    position > 0 && position % 2 === 0
      ? (sites[position / 2 - 1] as Site).processOne(running)
      : running.request(gatewayEvent());

  const cold = await coldCpuMs(list, step);
  const [warm, peaks] = await withFunctions(list, async (started) => [
    await warmCpuMs(started, step),
    started.map(({ peakMiB }) => peakMiB),
  ]);
  const lessHost = (figures: readonly number[] = [], position: number): number =>
    Number(figures[position]) - Number(figures[0]);
  const timingAt = (position: number): Timing => ({
    coldCpuMs: lessHost(cold, position),
    warmCpuMs: lessHost(warm, position),
    peakMiB: Number(peaks?.[position]),
  });
  const own = Object.keys(pipelines).map((name, index) => [
    name,
    { ingest: timingAt(2 * index + 1), processor: timingAt(2 * index + 2) },
  ]);
  return { own: Object.fromEntries(own), hostCpuMs: Number(warm?.[0]) };
}

type Step = (running: FunctionProcess, position: number) => Promise<unknown>;

/** The mean for one event, with the compiling and garbage collection that happen between events. */
export async function warmCpuMs(started: readonly FunctionProcess[], step: Step): Promise<number[]> {
  const run = async (events: number): Promise<void> => {
    for (let done = 0; done < events; done += EVENTS_PER_TURN) {
      for (const [position, running] of started.entries()) {
        for (let turn = 0; turn < EVENTS_PER_TURN; turn++) await step(running, position);
      }
    }
  };
  await run(WARM_UP_EVENTS);
  const beforeMs = started.map(({ cpuMs }) => cpuMs);
  await run(WARM_EVENTS);
  return started.map(({ cpuMs }, position) => (cpuMs - Number(beforeMs[position])) / WARM_EVENTS);
}

export function median(numbers: readonly number[]): number {
  return Number(numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)]);
}

async function coldCpuMs(list: readonly Deployed[], step: Step): Promise<number[]> {
  const samples = list.map((): number[] => []);
  for (let round = 0; round < COLD_STARTS; round++) {
    for (const [position, deployed] of list.entries()) {
      const cpuMs = await withFunctions([deployed], ([running]) => running.cpuMsOf(() => step(running, position)));
      samples[position]?.push(cpuMs);
    }
  }
  return samples.map(median);
}
