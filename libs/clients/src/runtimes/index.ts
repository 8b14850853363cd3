import type { RuntimeType } from '@forge/domain';
import { AcpLink } from './acp';
import { CodexLink } from './codex';
import { HermesLink } from './hermes';
import type { LinkHost, RuntimeLink, RuntimeTarget } from './link';

const links: Record<RuntimeType, new (target: RuntimeTarget, host: LinkHost) => RuntimeLink> = {
  hermes: HermesLink,
  codex: CodexLink,
  acp: AcpLink,
};

export function linkTo(target: RuntimeTarget, host: LinkHost): RuntimeLink {
  return new links[target.type](target, host);
}
