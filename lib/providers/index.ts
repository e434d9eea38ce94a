export type { ApiDefinition } from './definition/api-definition';
export type { PollModule, PollPage, RefetchModule } from './definition/api-modules';
export type { Handshake, ProviderDefinition } from './definition/definition';
export type { InboundRequest, Reply } from './definition/http';
export type { ObjectRule } from './definition/object-rule';
export { defineProvider, type Proof, type ProviderModule } from './definition/provider-module';
export type { Signature } from './definition/signature';
export type { PresetName } from './presets/types';
export { type VerifiedEvent, type VerifyOptions, type VerifyResult, verify } from './verify';
