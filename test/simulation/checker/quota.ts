import type { Cloud } from '../../../virtual-aws/cloud';
import { MINUTE } from '../../../virtual-aws/scheduler';
import { DELAY_QUEUE_URL, QUEUE_URL } from '../../../virtual-aws/sqs';
import type { World } from '../../../virtual-aws/world';

/** One sweep may find a trigger in the middle of a change, and the next then makes its own. */
const MAX_LOOKS = 6;

/** Holds the processor's triggers against the account's quota. Both checks are for when the faults have stopped. */
export class Quota {
  constructor(
    private readonly world: World,
    private readonly cloud: Cloud,
  ) {}

  changed(): void {
    const isOff = [QUEUE_URL, DELAY_QUEUE_URL].some((url) => this.cloud.triggers.all.get(url)?.isOff);
    this.world.require(!isOff, 'main-lane-never-rests', 'a trigger of the main lane was switched off');
  }

  async requireFit(): Promise<void> {
    const { quota, all } = this.cloud.triggers;
    const total = (): number => [...all.values()].reduce((sum, { workers, isOff }) => sum + (isOff ? 0 : workers), 0);
    const fits = await this.comesTrue(() => total() <= 0.6 * quota);
    this.world.count('fits compared with the quota');
    this.world.require(fits, 'workers-fit-quota', `${total()} workers leave ingest too little of a quota of ${quota}`);
  }

  async requireAsDeployed(): Promise<void> {
    const lowered = (): string | undefined =>
      [...this.cloud.triggers.all].find(([, { workers, deployed, isOff }]) => isOff || workers !== deployed)?.[0];
    const isBack = await this.comesTrue(() => lowered() === undefined);
    this.world.count('quotas raised');
    this.world.require(isBack, 'workers-come-back', `the workers of ${lowered()} did not come back with the quota`);
  }

  private async comesTrue(holds: () => boolean): Promise<boolean> {
    for (let looks = 0; looks < MAX_LOOKS && !holds(); looks++) await this.world.sleep(MINUTE / 2);
    return holds();
  }
}
