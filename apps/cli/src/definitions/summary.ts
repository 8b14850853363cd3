import type { DefinitionKind } from '@forge/domain';

export interface DefinitionSummary {
  kind: DefinitionKind;
  name: string;
  version: number;
  trusted: boolean;
  trustedVersion: number | null;
  title: string | null;
  description: string | null;
  visibility: string;
  updatedAt: string;
}

export const SUMMARY_FIELDS =
  'kind name version trusted trustedVersion title description visibility updatedAt';
