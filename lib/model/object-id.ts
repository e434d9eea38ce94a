export interface ObjectName {
  readonly tenant?: string;
  readonly kind?: string;
  /** The provider's own id. */
  readonly id: string;
}

/** The id that operators see: `id`, `kind:id` or `tenant:kind:id`. */
export function formatObjectId({ tenant, kind, id }: ObjectName): string {
  const parts = tenant ? [tenant, kind ?? '', id] : kind ? [kind, id] : [id];
  return parts.map((part) => part.replaceAll('%', '%25').replaceAll(':', '%3A')).join(':');
}

export function parseObjectId(objectId: string): ObjectName {
  const [id = '', kind, tenant] = objectId
    .split(':')
    .map((part) => part.replaceAll('%3A', ':').replaceAll('%25', '%'))
    .reverse();
  return { id, kind: kind || undefined, tenant: tenant || undefined };
}

/** Whether what an operator typed is this `objectId`, that without its tenant, or the provider's own id. */
export function namesObject(typed: string, objectId: string): boolean {
  const { kind, id } = parseObjectId(objectId);
  return [objectId, id, ...(kind ? [formatObjectId({ kind, id }), `${kind}:${id}`] : [])].includes(typed);
}

/** The provider's ids that a name without a tenant may hold. One can look like an `objectId`, as "zen:ticket:7" does. */
export function ownIdsIn(typed: string): string[] {
  const afterKind = typed.slice(typed.indexOf(':') + 1);
  return [...new Set([typed, afterKind, ...(afterKind.includes(':') ? [] : [parseObjectId(afterKind).id])])];
}
