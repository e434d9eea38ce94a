import { fieldsOf } from '../../template/template';
import type { ApiCall, ApiDefinition, ApiObject, ValueTemplate } from './api-definition';
import type { ProviderSettings } from './settings';

// What a description of an API says, for config and for the engine.

export type Kind = readonly [name: string, description: ApiObject];

/** Empty for a provider without one. */
export function apiOf({ api }: Pick<ProviderSettings, 'api'>): ApiDefinition {
  return api || {};
}

export function callFieldsOf({ path, query = {}, headers = {}, form = {}, json = null }: ApiCall): string[] {
  return fieldsIn([path, query, headers, form, json]);
}

export function fieldsIn(template: ValueTemplate): string[] {
  if (typeof template === 'string') return fieldsOf(template);
  return typeof template === 'object' && template !== null ? Object.values(template).flatMap(fieldsIn) : [];
}

export function listedKinds({ objects = {} }: ApiDefinition): Kind[] {
  return Object.entries(objects).filter(([, { list }]) => list);
}

export function polledKinds(api: ApiDefinition): Kind[] {
  return api.events ? [] : listedKinds(api).filter(([, { polled }]) => polled);
}
