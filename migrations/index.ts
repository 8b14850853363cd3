import { Access1798200000001 } from './1798200000001-access';
import { Definitions1798200000002 } from './1798200000002-definitions';
import { Runs1798200000003 } from './1798200000003-runs';
import { Operations1798200000004 } from './1798200000004-operations';
import { Building1798200000005 } from './1798200000005-building';
import { Triggers1798200000006 } from './1798200000006-triggers';
import { Runtimes1798200000007 } from './1798200000007-runtimes';
import { Issues1798200000008 } from './1798200000008-issues';
import { Knowledge1798200000009 } from './1798200000009-knowledge';
import { Embeds1798200000010 } from './1798200000010-embeds';
import { Copilot1798200000011 } from './1798200000011-copilot';
import { Operating1798200000012 } from './1798200000012-operating';
import { Providers1798200000013 } from './1798200000013-providers';
import { Effects1798200000014 } from './1798200000014-effects';
import { Ledger1798200000017 } from './1798200000017-ledger';
import { TypedCalls1798200000019 } from './1798200000019-typed-calls';
import { Documents1798200000020 } from './1798200000020-documents';
import { FormerAddresses1798200000021 } from './1798200000021-former-addresses';
import { Attention1798200000022 } from './1798200000022-attention';
import { Recovery1798200000023 } from './1798200000023-recovery';
import { QueuedRuns1798200000024 } from './1798200000024-queued-runs';
import { Stretches1798200000026 } from './1798200000026-stretches';
import { Parts1798200000027 } from './1798200000027-parts';
import { Code1798200000029 } from './1798200000029-code';
import { Inbox1798200000030 } from './1798200000030-inbox';
import { Apis1798200000033 } from './1798200000033-apis';
import { Files1798200000038 } from './1798200000038-files';
import { SecretKeys1798200000040 } from './1798200000040-secret-keys';
import { SignOn1798200000041 } from './1798200000041-sign-on';
import { ServiceAccounts1798200000044 } from './1798200000044-service-accounts';
import { Groups1798200000042 } from './1798200000042-groups';
import { Slack1798200000046 } from './1798200000046-slack';
import { KeyLimits1798200000048 } from './1798200000048-key-limits';
import { Credentials1798200000031 } from './1798200000031-credentials';
import { PendingCommits1798200000035 } from './1798200000035-pending-commits';
import { Approvers1798200000043 } from './1798200000043-approvers';
import { OperatorsServers1798200000032 } from './1798200000032-operators-servers';
import { Drafts1798200000054 } from './1798200000054-drafts';
import { Mail1798200000036 } from './1798200000036-mail';
import { Storms1798200000050 } from './1798200000050-storms';
import { FindingRuns1798200000049 } from './1798200000049-finding-runs';
import { Bulk1798200000052 } from './1798200000052-bulk';
import { Budgets1798200000058 } from './1798200000058-budgets';
import { SharedCaps1798200000059 } from './1798200000059-shared-caps';
import { Replays1798200000056 } from './1798200000056-replays';

/** Oldest first. A released migration never changes: add another. */
export const migrations = [
  Access1798200000001,
  Definitions1798200000002,
  Runs1798200000003,
  Operations1798200000004,
  Building1798200000005,
  Triggers1798200000006,
  Runtimes1798200000007,
  Issues1798200000008,
  Knowledge1798200000009,
  Embeds1798200000010,
  Copilot1798200000011,
  Operating1798200000012,
  Providers1798200000013,
  Effects1798200000014,
  Ledger1798200000017,
  TypedCalls1798200000019,
  Documents1798200000020,
  FormerAddresses1798200000021,
  Attention1798200000022,
  Recovery1798200000023,
  QueuedRuns1798200000024,
  Stretches1798200000026,
  Parts1798200000027,
  Code1798200000029,
  Inbox1798200000030,
  Apis1798200000033,
  Files1798200000038,
  SecretKeys1798200000040,
  SignOn1798200000041,
  ServiceAccounts1798200000044,
  Groups1798200000042,
  Slack1798200000046,
  KeyLimits1798200000048,
  FindingRuns1798200000049,
  Storms1798200000050,
  Credentials1798200000031,
  PendingCommits1798200000035,
  Approvers1798200000043,
  OperatorsServers1798200000032,
  Mail1798200000036,
  Drafts1798200000054,
  Bulk1798200000052,
  Replays1798200000056,
  Budgets1798200000058,
  SharedCaps1798200000059,
];
