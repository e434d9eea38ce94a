import { SECOND } from '../../virtual-aws/scheduler';
import { OVERLAP_MS, type Settings } from './config';
import { addAndRemoveTenant } from './episodes';
import { LONG_RETENTION } from './single-event';
import { deliverApart, type Story, story } from './story';
import type { Fact } from './truth';

const WITH_TENANTS: Settings = { ...LONG_RETENTION, tenants: true };

export const TENANT_STORIES: Record<string, Story> = {
  'tenants-send-the-same': story(WITH_TENANTS, async (stage) => {
    const first = stage.history.bill('in_1', 'invoice.paid', 0, { shop: 'shop-a', occurrence: 'payment' });
    await deliverApart(stage, [first, stage.history.twinOf(first, 'shop-b') as Fact]);
    await stage.providers.impersonate('shop-b', 'shop-a');
  }),

  'tenant-comes-and-goes': story(WITH_TENANTS, addAndRemoveTenant),

  'tenant-rotates': story(WITH_TENANTS, async (stage) => {
    await stage.operator.setSecret('shop-a');
    await deliverApart(stage, [stage.history.bill('in_1', 'invoice.paid', 0, { shop: 'shop-a' })], OVERLAP_MS + SECOND);
    await stage.providers.useExpiredKeys('shop-a');
  }),
};
