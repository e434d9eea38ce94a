import { statSync } from 'node:fs';
import { billOfEvents, printBills, totalOf } from './support/bill';
import { CONFIG } from './support/configs';
import type { Lab } from './support/lab';
import { format, printTable } from './support/report';
import { type PipelineTiming, timePipelines } from './support/timing';
import { type EventUsage, type Pipeline, usageBeforeReply, usageToDone } from './support/usage';

export interface Comparison {
  readonly headline: Readonly<Record<string, number>>;
  /** The inbox's own, with the CPU time of functions that have warmed up. */
  readonly plain: EventUsage;
}

const TITLES = { ours: 'webhook-inbox', baseline: 'Baseline', lean: 'Lean baseline', floor: 'Floor' } as const;
type Name = keyof typeof TITLES;
const NAMES = Object.keys(TITLES) as Name[];

/** The inbox against two stacks written by hand, and against the least that the SDK allows. */
export async function compare(lab: Lab): Promise<Comparison> {
  const { bundles, memoryMb } = lab.ours(CONFIG);
  const processor = lab.contender('baseline-processor');
  const pipelines: Record<Name, Pipeline> = {
    ours: bundles,
    baseline: { ingest: lab.contender('baseline-ingest'), processor },
    lean: { ingest: lab.contender('lean-ingest'), processor },
    floor: { ingest: lab.contender('floor-ingest'), processor: lab.contender('floor-processor') },
  };
  const { own, hostCpuMs } = await timePipelines(lab, pipelines);
  const warmOf = ({ ingest, processor }: PipelineTiming): number => ingest.warmCpuMs + processor.warmCpuMs;
  const replies = await eachInTurn((name) => usageBeforeReply(lab, pipelines[name].ingest));
  const usages = await eachInTurn(async (name) => ({
    ...(await usageToDone(lab, pipelines[name])),
    cpuMs: warmOf(own[name]) + 2 * hostCpuMs,
  }));
  const bills = await eachInTurn(async (name) => billOfEvents(usages[name], memoryMb.processor));

  const ratio = (read: (timing: PipelineTiming) => number, name: Name = 'ours'): number =>
    read(own[name]) / read(own.baseline);
  const timed = (label: string, unit: string, read: (timing: PipelineTiming) => number): string[] => [
    label,
    ...NAMES.map((name) => `${ratio(read, name).toFixed(2)} (${format(read(own[name]))} ${unit})`),
  ];
  const row = (label: string, read: (name: Name) => string | number) => [label, ...NAMES.map(read)];
  const head = (title: string): string[] => [title, ...Object.values(TITLES)];
  const rowsOf = (part: keyof Pipeline) => [
    timed('Cold CPU', 'ms', (timing) => timing[part].coldCpuMs),
    timed('Warm CPU', 'ms', (timing) => timing[part].warmCpuMs),
    timed('Peak memory', 'MiB', (timing) => timing[part].peakMiB),
    row('Bundle', (name) => `${format(statSync(pipelines[name][part]).size / 1024)} KiB`),
  ];

  printTable('From request to done, with one handler', head('From request to done'), [
    timed('CPU', 'ms', warmOf),
    row('Calls', (name) => usages[name].calls),
    row('Write units', (name) => usages[name].writeUnits),
    row('Of those, for indexes', (name) => usages[name].indexWriteUnits),
    row('Estimated dollars for a million events', (name) => totalOf(bills[name]).toFixed(2)),
  ]);
  printTable('Ingest', head('Ingest'), [
    row('Calls before the reply: new, duplicate, forged', (name) =>
      Object.values(replies[name])
        .map(({ calls }) => format(calls))
        .join(', '),
    ),
    ...rowsOf('ingest'),
  ]);
  printTable('Processor', head('Processor'), rowsOf('processor'));
  printBills(
    'Estimated dollars for a million events of 2 KB',
    Object.fromEntries(NAMES.map((name) => [TITLES[name], bills[name]])),
  );

  const headline = {
    endToEndCpuRatio: ratio(warmOf),
    coldCpuRatio: ratio(({ ingest }) => ingest.coldCpuMs),
    warmCpuRatio: ratio(({ ingest }) => ingest.warmCpuMs),
    peakMemoryRatio: ratio(({ ingest }) => ingest.peakMiB),
    processorMemoryRatio: ratio(({ processor }) => processor.peakMiB),
    callsBeforeReply: replies.ours.fresh.calls,
    calls: usages.ours.calls,
    writeUnits: usages.ours.writeUnits,
    dollarsPerMillion: totalOf(bills.ours),
    baselineDollarsPerMillion: totalOf(bills.baseline),
  };
  return { headline, plain: usages.ours };
}

async function eachInTurn<Value>(measure: (name: Name) => Promise<Value>): Promise<Record<Name, Value>> {
  const values: Partial<Record<Name, Value>> = {};
  for (const name of NAMES) values[name] = await measure(name);
  return values as Record<Name, Value>;
}
